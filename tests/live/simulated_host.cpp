#include "tests/live/simulated_host.hpp"

#include <set>

namespace fedsched {
namespace {

class HostExecutor final : public Executor {
 public:
  HostExecutor(SimulatedHost& host, const Time& now, Random& random, std::function<void()> may_crash)
      : host_(host), now_(now), random_(random), may_crash_(std::move(may_crash)) {}

  [[nodiscard]] const char* name() const override { return "simulated"; }

  void start(const RunRequest& request) override {
    may_crash_();
    if (host_.latest.contains(request.id) && host_.remembers_starts) {
      watched_.insert(request.id);
    } else if (request.spec->job.movable && host_.keeps_lease && now_ >= host_.lease) {
      end_unbegun(request, lapsed_result(now_));
    } else {
      const bool fails =
          is_set_to_fail(*request.spec, request.id.task, request.id.instance, request.id.tries);
      host_.unbegun.erase(request.id);
      host_.latest[request.id] = host_.runs.size();
      host_.runs.push_back({request,
                            now_,
                            {fails ? RunResult::Kind::kFailed : RunResult::Kind::kSucceeded, fails ? 1 : 0,
                             "ended", now_ + request.program().duration}});
      watched_.insert(request.id);
    }
  }

  void stop(const RunRequest& request) override {
    may_crash_();
    if (!host_.latest.contains(request.id)) {
      end_unbegun(request, stopped_result(now_));
      return;
    }
    watched_.insert(request.id);
    if (request.grace && !std::exchange(run(request.id).preempted, true)) host_.has_new_victim = true;
    const Time end = now_ + static_cast<Time>(
                                random_.below(static_cast<std::size_t>(request.grace.value_or(kSecond)) + 1));
    if (RunResult& result = run(request.id).result; end < result.end) result = stopped_result(end);
  }

  void renew_lease(Time until) override {
    may_crash_();
    host_.lease = until - host_.skew;
  }

  std::vector<RunEnd> collect(Time /*now*/) override {
    std::vector<RunEnd> ended = std::exchange(unstarted_, {});
    std::erase_if(watched_, [&](const RunId& id) {
      if (run(id).result.end > now_) return false;
      ended.emplace_back(RunEnd{id, run(id).result}).result.end += host_.skew;
      return true;
    });
    return ended;
  }

  [[nodiscard]] Time wake_time() const override {
    Time next = unstarted_.empty() ? kNever : 0;
    for (const RunId& id : watched_) next = std::min(next, run(id).result.end + host_.skew);
    return next;
  }

  void measure(Time /*now*/, Monitor& /*monitor*/) override {}

 private:
  void end_unbegun(const RunRequest& request, const RunResult& result) {
    host_.unbegun.insert_or_assign(request.id, SimulatedHost::Run{request, now_, result});
    unstarted_.emplace_back(RunEnd{request.id, result}).result.end += host_.skew;
  }

  [[nodiscard]] SimulatedHost::Run& run(const RunId& id) const { return host_.runs[host_.latest.at(id)]; }

  SimulatedHost& host_;
  const Time& now_;
  Random& random_;
  std::function<void()> may_crash_;
  std::set<RunId> watched_;
  std::vector<RunEnd> unstarted_;
};

}  // namespace

void SimulatedHost::advance(Time now) {
  if (now < lease) return;
  last_lapse = now;
  if (!keeps_lease) return;
  for (Run& run : runs) {
    if (run.request.spec->job.movable && run.result.end > lease && run.start < lease)
      run.result = lapsed_result(lease);
  }
}

void SimulatedHost::reboot(Time now) {
  for (Run& run : runs) {
    if (run.result.end > now) run.result = {RunResult::Kind::kFailed, -1, "was lost", now};
  }
  lease = std::min(lease, now);
}

bool is_set_to_fail(const JobSpec& spec, TaskIndex task, std::int32_t instance, std::int32_t tries) {
  const auto which = (static_cast<std::uint64_t>(instance) * 100) + static_cast<std::uint64_t>(tries);
  return derive_seed(static_cast<std::uint64_t>(spec.job.submit), spec.job.name,
                     (std::uint64_t{task} << 32) + which) %
             16 ==
         0;
}

std::unique_ptr<Executor> make_host_executor(SimulatedHost& host, const Time& now, Random& random,
                                             std::function<void()> may_crash) {
  return std::make_unique<HostExecutor>(host, now, random, std::move(may_crash));
}

}  // namespace fedsched
