#include "global/daemon/stranded_jobs.hpp"

#include <algorithm>

namespace fedsched {
namespace {

/// `objection` returns why a job is stranded, if it is.
std::vector<StrandedJob> find_stranded(
    const JobStore& store, const std::function<std::optional<std::string>(const JobRecord&)>& objection) {
  std::vector<StrandedJob> stranded;
  for (const JobState state : {JobState::kQueued, JobState::kRunning}) {
    store.for_each(state, [&](const JobRecord& job) {
      if (job.cancelling || job.failing) return;
      if (std::optional<std::string> why = objection(job)) stranded.push_back({job.id, job.name, std::move(*why)});
    });
  }
  return stranded;
}

}  // namespace

std::vector<StrandedJob> stranded_by_rules(const JobStore& store, const JobTable& jobs, const Rules& present,
                                           const Rules& next) {
  const std::vector<ClusterView> no_clusters;
  QueueLedger old_queues(present, 0, {});
  QueueLedger new_queues(next, 0, {});
  const Admission before(no_clusters, old_queues, present.preemption);
  const Admission after(no_clusters, new_queues, next.preemption);
  return find_stranded(store, [&](const JobRecord& stored) -> std::optional<std::string> {
    const LiveJob* const live = jobs.find(stored.id);
    const JobRecord job = live != nullptr ? live->current_record() : stored;
    const bool is_as_before = !new_queues.objection_to(job.queue) &&
                              new_queues.spec_named(job.queue).quota == old_queues.spec_named(job.queue).quota;
    if (is_as_before || job.running + job.succeeded + job.failed >= job.instances) return std::nullopt;
    const JobSpecPtr spec = store.spec(job.id);
    return before.objection_of_queue(spec->job) ? std::nullopt : after.objection_of_queue(spec->job);
  });
}

std::vector<StrandedJob> stranded_by_removal(const JobStore& store, GlobalAgent& agent, const ClusterView& removed) {
  return find_stranded(store, [&](const JobRecord& record) -> std::optional<std::string> {
    // A job that is not split stays in the cluster that has it.
    const JobPtr job = job_of(store.spec(record.id));
    if (!job->split && !record.cluster.empty()) return std::nullopt;
    const auto can_hold = [&](const ClusterView& cluster) { return cluster.can_ever_hold(*job); };
    const auto fitted = [&](const Task& task) { return removed.ever_fitting(task, 1) > 0; };
    const bool had_use = job->split ? removed.is_allowed_by(*job) && std::ranges::any_of(job->tasks, fitted)
                                    : can_hold(removed);
    return had_use && std::ranges::none_of(agent.views(), can_hold) ? agent.refusal(job) : std::nullopt;
  });
}

}  // namespace fedsched
