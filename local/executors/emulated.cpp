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

  void start(const RunRequest& order) override {
    if (!runs_.emplace(order.id, order).second) return;
    ends_.emplace(end_of(order), order.id);
    if (order.spec->job.movable) leased_.insert(order.id);
  }

  void stop(const RunRequest& order) override {
    forget(order);
    stopped_.push_back(order.id);
  }

  void renew_lease(Time until) override { lease_ = until; }

  std::vector<RunEnd> collect(Time now) override {
    std::vector<RunEnd> ended;
    for (const RunId& id : std::exchange(stopped_, {})) ended.push_back({id, stopped_result(now)});
    while (!ends_.empty() && ends_.begin()->first <= now) {
      const RunRequest order = runs_.at(ends_.begin()->second);
      const Time limit = order.program().time_limit;
      ended.push_back({order.id, duration_of(order) > limit ? timed_out_result(end_of(order), limit)
                                                            : RunResult{RunResult::Kind::kSucceeded, 0,
                                                                        "was emulated", end_of(order)}});
      forget(order);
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
    for (const auto& [id, order] : runs_)
      usage_.add(order.node, NodeUsage::figures_of(order.task().demand, order.task().rates));
    usage_.record(now, monitor);
  }

 private:
  static Time duration_of(const RunRequest& order) {
    return order.program().duration != kNever ? order.program().duration : order.task().estimate;
  }
  static Time end_of(const RunRequest& order) {
    return order.start + std::min(duration_of(order), order.program().time_limit);
  }

  void forget(const RunRequest& order) {
    ends_.erase({end_of(order), order.id});
    leased_.erase(order.id);
    runs_.erase(order.id);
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
