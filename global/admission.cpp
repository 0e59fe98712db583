#include "global/admission.hpp"

#include <algorithm>

#include "global/refusal.hpp"

namespace fedsched {

std::optional<std::string> Admission::refusal(RoutedJob& job) {
  if (std::optional<std::string> objection = ledger_.objection_to(job.job->queue)) return objection;
  classify(job);
  if (!find_eligible(job)) return explain_refusal(*job.job, clusters_);
  const QueueSpec& queue = ledger_.spec_named(job.job->queue);
  if (std::optional<std::string> excess = explain_excess(*job.job, queue.quota)) return excess;
  return job.firm ? explain_firm_excess(*job.job, ledger_.firm_limit(queue)) : std::nullopt;
}

std::optional<std::string> Admission::admit(RoutedJob& job) {
  if (std::optional<std::string> why = refusal(job)) return why;
  job.queue = ledger_.id_of(job.job->queue).value_or(0);
  if (job.resumes) review(job);
  return std::nullopt;
}

std::optional<std::string> Admission::objection_of_queue(const Job& job) const {
  if (std::optional<std::string> objection = ledger_.objection_to(job.queue)) return objection;
  return explain_excess(job, ledger_.spec_named(job.queue).quota);
}

// A job that has been preempted as often as it may be stops borrowing, if it can run without.
void Admission::classify(RoutedJob& job) const {
  const Job& own = *job.job;
  job.preemptible = own.preemptible.value_or(false);
  const auto is_guaranteed = [&](const Task& task) { return asks_for(task.demand, ledger_.guaranteed()); };
  const bool wants_guaranteed =
      ledger_.guaranteed() != Resources() && std::ranges::any_of(own.tasks, is_guaranteed);
  job.firm = wants_guaranteed && !job.preemptible;
  if (job.resumes && job.preemptible && wants_guaranteed && job.eligible != nullptr) {
    const auto first = static_cast<TaskIndex>(&job.first_task() - own.tasks.data());
    job.firm = !explain_firm_excess(own, ledger_.firm_limit(job.queue)) &&
               std::ranges::none_of(job.remaining, [&](const InstanceRange& range) {
                 return range.task == first && range.history.preemptions < max_preemptions_;
               });
  }
}

void Admission::admit_dispatched(RoutedJob& job, ClusterId cluster) {
  if (admit(job)) {
    if (job.eligible == nullptr) set_eligible(job, {cluster});
    job.queue = ledger_.id_of(job.job->queue).value_or(0);
    review(job);
  }
  job.stranded = false;  // it is reviewed if it comes back
}

void Admission::review(RoutedJob& job) {
  classify(job);
  if (!find_eligible(job)) job.stranded = true;
}

void Admission::set_bars(JobId id, std::vector<ClusterId> barred) {
  bars_.erase(id);
  if (!barred.empty()) bars_[id] = std::move(barred);
}

bool Admission::find_eligible(RoutedJob& job) {
  std::vector<ClusterId> eligible;
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    if (clusters_[id].can_ever_hold(*job.job)) eligible.push_back(id);
  }
  if (eligible.empty()) return false;
  // A gang competes for the same nodes as a single instance, so its size does not count.
  suited_.clear();
  for (const ClusterView& cluster : clusters_) {
    const bool is_allowed = cluster.is_allowed_by(*job.job) && cluster.inability(*job.job) == nullptr;
    for (const NodeKind& kind : cluster.hello().kinds)
      suited_.push_back(is_allowed && suits(kind, job.first_unit()));
  }
  suited_.push_back(job.firm);  // it has limits of its own, and must not hide other jobs behind it
  job.pool = pools_.of(job.first_unit(), suited_.size(), [&](std::size_t kind) { return suited_[kind]; });
  const auto bars = bars_.find(whole_of(job.id()));
  const auto is_out = [&](ClusterId id) {
    return !clusters_[id].in_service() || (bars != bars_.end() && std::ranges::count(bars->second, id) > 0);
  };
  job.stranded = std::ranges::all_of(eligible, is_out);
  if (!job.stranded) std::erase_if(eligible, is_out);
  job.preferred.clear();
  std::ranges::copy_if(eligible, std::back_inserter(job.preferred), [&](ClusterId id) {
    return std::ranges::count(job.job->preferred_clusters, clusters_[id].hello().name) > 0;
  });
  set_eligible(job, std::move(eligible));
  return true;
}

void Admission::set_eligible(RoutedJob& job, std::vector<ClusterId> eligible) {
  const auto number = static_cast<std::uint32_t>(eligibilities_.size());
  const auto eligibility = eligibilities_.try_emplace(std::move(eligible), number).first;
  job.eligible = &eligibility->first;
  job.eligibility = eligibility->second;
}

}  // namespace fedsched
