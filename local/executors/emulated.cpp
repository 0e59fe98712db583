#include "local/executors/emulated.hpp"

#include <map>
#include <set>
#include <utility>

#include "local/executors/node_usage.hpp"

namespace fedsched {
namespace {

class EmulatedExecutor final : public Executor {
 public:
  explicit EmulatedExecutor(const Cluster& cluster) : usage_(cluster) {}

  [[nodiscard]] const char* name() const override { return "emulated"; }
  [[nodiscard]] bool runs_commands() const override { return false; }

  void start(const RunRequest& request) override {
    if (!runs_.emplace(request.id, request).second) return;
    ends_.emplace(end_of(request), request.id);
    if (request.spec->job.movable) leased_.insert(request.id);
  }

  void stop(const RunRequest& request) override {
    forget(request);
    stopped_.push_back(request.id);
  }

  void renew_lease(Time until) override { lease_ = until; }

  std::vector<RunEnd> collect(Time now) override {
    std::vector<RunEnd> ended;
    for (const RunId& id : std::exchange(stopped_, {})) ended.push_back({id, stopped_result(now)});
    while (!ends_.empty() && ends_.begin()->first <= now) {
      const RunRequest request = runs_.at(ends_.begin()->second);
      const Time limit = request.program().time_limit;
      ended.push_back(
          {request.id, duration_of(request) > limit
                           ? timed_out_result(end_of(request), limit)
                           : RunResult{RunResult::Kind::kSucceeded, 0, "was emulated", end_of(request)}});
      forget(request);
    }
    while (now >= lease_ && !leased_.empty()) {
      ended.push_back({*leased_.begin(), lapsed_result(now)});
      forget(RunRequest(runs_.at(*leased_.begin())));
    }
    return ended;
  }

  [[nodiscard]] Time wake_time() const override {
    if (!stopped_.empty()) return 0;
    return std::min(ends_.empty() ? kNever : ends_.begin()->first, leased_.empty() ? kNever : lease_);
  }

  void measure(Time now, Monitor& monitor) override {
    for (const auto& [id, request] : runs_)
      usage_.add(request.node, NodeUsage::figures_of(request.task().demand, request.task().rates));
    usage_.record(now, monitor);
  }

 private:
  static Time duration_of(const RunRequest& request) {
    return request.program().duration != kNever ? request.program().duration : request.task().estimate;
  }
  static Time end_of(const RunRequest& request) {
    return request.start + std::min(duration_of(request), request.program().time_limit);
  }

  void forget(const RunRequest& request) {
    ends_.erase({end_of(request), request.id});
    leased_.erase(request.id);
    runs_.erase(request.id);
  }

  NodeUsage usage_;
  std::map<RunId, RunRequest> runs_;
  std::set<std::pair<Time, RunId>> ends_;
  std::set<RunId> leased_;
  std::vector<RunId> stopped_;
  Time lease_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_emulated_executor(const Cluster& cluster) {
  return std::make_unique<EmulatedExecutor>(cluster);
}

}  // namespace fedsched
