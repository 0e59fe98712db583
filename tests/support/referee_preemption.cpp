#include "tests/support/referee_preemption.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/referee_limits.hpp"

namespace fedsched {
namespace {

bool ends_with_an_outage(const Case& input, const Run& run) {
  return std::ranges::any_of(input.outages, [&](const Outage& outage) {
    return outage.cluster == run.cluster && outage.start == run.end;
  });
}

std::int64_t earlier_preemptions(const ReplayLog& log, const Run& run) {
  return std::ranges::count_if(log.extra.preemptions, [&](const PreemptedRun& each) {
    const Run& other = each.run;
    return other.job == run.job && other.task == run.task && other.end <= run.start && other != run &&
           other.first_instance <= run.first_instance &&
           run.first_instance < other.first_instance + other.count;
  });
}

std::string check_right(const Case& input, const ReplayLog& log, const PreemptedRun& victim) {
  const Job& job = input.workload.jobs[victim.run.job].job;
  const Job& by = input.workload.jobs.at(victim.cause.by).job;
  if (!is_preemptible(input, job)) return "a job is stopped that is not preemptible";
  if (victim.cause.reclaims)
    return by.queue != job.queue && queue_of(input, by).guarantee != Resources()
               ? ""
               : "a job is stopped for a guarantee that does not exist";
  if (by.priority <= job.priority) return "a job is stopped for one of no higher priority";
  return earlier_preemptions(log, victim.run) < input.federation.rules.preemption.max_preemptions
             ? ""
             : "an instance is stopped too often";
}

std::string check_course(const Case& input, const ReplayLog& log, const PreemptedRun& victim) {
  const Run& run = victim.run;
  const PreemptionRules& rules = input.federation.rules.preemption;
  const Time signalled = run.end - rules.grace_period;
  if (signalled - run.start < rules.min_run_time) return "a victim is stopped too soon";

  const std::vector<TaskIndex> gang = gang_of(input.workload.jobs[run.job].job, run.task);
  const auto is_left_behind = [&](const Run& other) {
    return other.job == run.job && std::ranges::count(gang, other.task) > 0 && other.start < run.end &&
           run.end < other.end;
  };
  if (input.workload.jobs[run.job].job.tasks[run.task].gang && std::ranges::any_of(log.runs, is_left_behind))
    return "a part of a gang is stopped";

  // An outage may take the room that was made, and another cluster may hold the quota that the job needs.
  const Job& by = input.workload.jobs[victim.cause.by].job;
  const bool is_limited =
      queue_of(input, by).quota != kNoQuota || input.federation.rules.guaranteed() != Resources();
  if (!input.outages.empty() ||
      (is_limited && (input.message_delay > 0 || input.federation.clusters.size() > 1)))
    return "";
  // The job may also need a node that has to boot.
  Time boot = 0;
  for (const NodeGroup& group : input.federation.clusters[run.cluster].groups)
    boot = std::max(boot, group.min_count ? group.power().boot_delay : 0);
  const auto benefits = [&](const Run& other) {
    return other.job == victim.cause.by && other.cluster == run.cluster && signalled <= other.start &&
           other.start <= run.end + boot;
  };
  return std::ranges::any_of(log.runs, benefits) || std::ranges::any_of(log.extra.lost, benefits)
             ? ""
             : "a job is stopped in vain";
}

}  // namespace

std::string broken_preemption_rule(const Case& input, const ReplayLog& log) {
  const bool has_migrations = log.counts[Count::kMigrated] > 0;
  for (const Run& run : log.extra.lost) {
    if (!has_migrations && !ends_with_an_outage(input, run) &&
        std::ranges::count(log.extra.preemptions, run, &PreemptedRun::run) == 0)
      return fmt::format("a run is stopped for no reason: job {} at {} s", run.job, to_seconds(run.end));
  }
  for (const PreemptedRun& victim : log.extra.preemptions) {
    std::string rule = check_right(input, log, victim);
    if (rule.empty() && !ends_with_an_outage(input, victim.run)) rule = check_course(input, log, victim);
    if (!rule.empty())
      return fmt::format("{}: job {} at {} s", rule, victim.run.job, to_seconds(victim.run.end));
  }
  return "";
}

}  // namespace fedsched
