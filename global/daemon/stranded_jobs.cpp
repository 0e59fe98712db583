#include "global/daemon/stranded_jobs.hpp"

#include <algorithm>

#include "global/refusal.hpp"

namespace fedsched {
namespace {

/// `objection` returns why a job is stranded, if it is.
std::vector<StrandedJob> find_stranded(
    const JobStore& store, const std::function<std::optional<std::string>(const JobRecord&)>& objection) {
  std::vector<StrandedJob> stranded;
  for (const JobState state : {JobState::kQueued, JobState::kRunning}) {
    store.for_each(state, [&](const JobRecord& job) {
      if (job.cancelling || job.failing) return;
      if (std::optional<std::string> why = objection(job))
        stranded.push_back({job.id, job.name, std::move(*why)});
    });
  }
  return stranded;
}

std::optional<std::string> objection_in(const QueueLedger& ledger, const Job& job) {
  if (std::optional<std::string> why = ledger.objection_to(job.queue)) return why;
  const QueueSpec& queue = ledger.spec_named(job.queue);
  if (std::optional<std::string> why = explain_excess(job, queue.quota)) return why;
  return job.preemptible.value_or(queue.preemptible) ? std::nullopt
                                                     : explain_firm_excess(job, ledger.firm_limit(queue));
}

}  // namespace

std::vector<StrandedJob> stranded_by_rules(const FederationView& federation, const Rules& next) {
  const QueueLedger& before = federation.agent.ledger();
  const QueueLedger after(next, 0, capacity_of(federation.agent.views()));
  return find_stranded(federation.store, [&](const JobRecord& stored) -> std::optional<std::string> {
    const LiveJob* const live = federation.jobs.find(stored.id);
    const JobRecord job = live != nullptr ? live->current_record() : stored;
    if (job.running + job.succeeded + job.failed >= job.instances) return std::nullopt;
    const JobSpecPtr spec = federation.store.spec(job.id);
    return objection_in(before, spec->job) ? std::nullopt : objection_in(after, spec->job);
  });
}

std::vector<StrandedJob> stranded_by_removal(const JobStore& store, GlobalAgent& agent,
                                             const ClusterView& removed) {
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
