// The part of ClusterJobs that keeps its agent in step with the policy and with nodes that change.
#include <utility>

#include "local/daemon/cluster_jobs.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {

void ClusterJobs::rebuild(Time now) {
  fit_nodes();
  LocalParts parts;
  try {
    parts = make_parts_(policy_, nodes_.cluster());
  } catch (const InputError& problem) {
    events_.push_back({LogEvent::Level::kWarning,
                       "policy_unsuited",
                       {{"reason", problem.what()}, {"instead", kPlainLocalPolicy}}});
    parts = make_parts_({kPlainLocalPolicy, {}, {}, 0}, nodes_.cluster());
  }
  const std::unique_ptr<LocalAgent> former = std::exchange(
      agent_,
      std::make_unique<LocalAgent>(nodes_.cluster(), std::move(parts.order), std::move(parts.placer)));
  service_ = std::move(parts.service);
  agent_->set_grain(Grain::kInstance);
  agent_->set_controlled(parts.controlled);
  agent_->keep_scorecards();
  agent_->receive(now, forecast_);
  if (shares_) agent_->receive(now, *shares_);
  overruns_.clear();
  // The agent can have only one attempt of a job at a time, and forgets those that are stopping.
  for (const bool stopping : {true, false}) {
    for (auto& [attempt, job] : jobs_) {
      if (job.stopping() == stopping && !job.ended())
        resume(now, job, former ? former->overtaken_at(attempt.job) : kNever);
    }
  }
  strays_.clear();
  nodes_.tell_all(*agent_);
  has_news_ = true;
}

void ClusterJobs::resume(Time now, JobProgress& job, Time overtaken) {
  Assign assignment = job.assignment();
  assignment.overtaken = std::min(assignment.overtaken, overtaken);
  agent_->restore(now, assignment, job.waiting_counts(), job.active_counts());
  for (auto& [key, run] : job.active()) {
    const RunRecord& record = run.record;
    // Where nodes change, only their names last, and Kubernetes picks the devices.
    const std::optional<NodeId> named = nodes_.find(record.node_name);
    run.launch = agent_->resume(now, job.job().id, record.id.task,
                                named ? Slot{*named, 1, 0} : Slot{record.node, 1, record.devices},
                                std::min(record.start, now));
    if (!record.result) watch_overrun(run, record.start + job.job().tasks[record.id.task].estimate);
  }
  if (job.stopping()) agent_->abandon(job.job().id);
}

bool ClusterJobs::fit_nodes() {
  if (!nodes_.can_change()) return false;
  ClusterNodes::Loads loads;
  for (auto& [attempt, job] : jobs_) {
    for (const auto& [key, run] : job.active()) loads[run.record.node_name].add({job.demand(key.first), 1});
  }
  const bool changed = nodes_.fit(loads);
  reshaped_ |= changed;
  return changed;
}

void ClusterJobs::apply_changes(Time now) {
  if (!nodes_.can_change()) return;
  ClusterChanges changes = executor_.changes(now);
  events_.insert(events_.end(), changes.events.begin(), changes.events.end());
  has_news_ |= std::exchange(news_.trouble, changes.trouble) != changes.trouble;
  if (std::exchange(news_.unmeasured, changes.unmeasured) != changes.unmeasured) {
    has_news_ = true;
    events_.push_back({LogEvent::Level::kInfo, "usage_source", {{"unmeasured", changes.unmeasured}}});
  }
  for (const auto& [id, node] : changes.moved) note_move(id, node);
  bool has_grown = false;
  for (const auto& [id, request] : changes.grown) {
    if (const auto job = jobs_.find(id.attempt); job != jobs_.end())
      has_grown |= job->second.raise_demand(id.task, request);
  }
  const bool relisted = changes.nodes.has_value();
  nodes_.take(std::move(changes));
  if (relisted) store_.database().put("cluster", to_bytes(nodes_.listed()));
  const bool refitted = (relisted || (nodes_.is_padded() && now >= next_measure_)) && fit_nodes();
  if (refitted)
    events_.push_back({LogEvent::Level::kInfo, "nodes_changed", {{"nodes", nodes_.listed().groups.size()}}});
  if (refitted || has_grown) rebuild(now);
  has_news_ |= nodes_.tell(*agent_);
  if (has_news_ && !strays_.empty()) bring_back_strays();
}

void ClusterJobs::note_move(const RunId& id, const std::string& node) {
  JobProgress::Active* const run = running(id);
  if (run == nullptr) return;
  run->record.node_name = node;
  store_.save(run->record);
  strays_.insert(id);
  has_news_ = true;
}

// The node may have no room in the agent's books, because of runs that are planned there and will go
// elsewhere.
void ClusterJobs::bring_back_strays() {
  nodes_.set_strays({});
  nodes_.tell(*agent_);
  ClusterNodes::Loads left;
  std::erase_if(strays_, [&](const RunId& id) {
    const JobProgress::Active* const run = running(id);
    if (run == nullptr) return true;
    const std::optional<NodeId> node = nodes_.find(run->record.node_name);
    if (node && agent_->move(run->launch, *node)) return true;
    left[run->record.node_name].add({agent_->launch(run->launch).spec->demand, 1});
    return false;
  });
  nodes_.set_strays(std::move(left));
  nodes_.tell(*agent_);
}

}  // namespace fedsched
