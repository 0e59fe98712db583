#include "local/daemon/synced_agent.hpp"

#include <algorithm>
#include <utility>

#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

/// Runs until the global agent has named a policy, and whenever that one does not suit the cluster.
constexpr const char* kFallbackLocalPolicy = "least-load";

bool same_quotas(const QueueAllowances& a, const QueueAllowances& b) {
  const auto limits = [](const QueueAllowances& allowances) {
    std::vector<std::tuple<std::string, Resources, Resources>> result;
    for (const QueueAllowance& queue : allowances.queues) {
      if (queue.allowance != kNoQuota || queue.firm_allowance != kNoQuota)
        result.emplace_back(queue.name, queue.allowance, queue.firm_allowance);
    }
    return result;
  };
  return limits(a) == limits(b);
}

/// Whether a preemptible job that was sent as firm work could never start as such, since the guarantees or
/// the nodes have changed. It then borrows again, as it would if it were sent now.
bool must_borrow(const JobProgress& job, const Standing& standing, const QueueAllowances& allowances) {
  if (!standing.firm || !standing.preemptible) return false;
  Resources guaranteed;
  Resources own;
  for (const QueueAllowance& queue : allowances.queues) {
    guaranteed += queue.guarantee;
    if (queue.name == job.job().queue) own = queue.guarantee;
  }
  const Resources limit = quota_on(guaranteed, own + most_of(allowances.capacity - guaranteed, {}));
  return first_beyond(job.job(), limit).has_value();
}

bool same_guarantees(const QueueAllowances& a, const QueueAllowances& b) {
  return a.capacity == b.capacity &&
         std::ranges::equal(a.queues, b.queues, {}, &QueueAllowance::guarantee, &QueueAllowance::guarantee);
}

}  // namespace

SyncedAgent::SyncedAgent(Time now, Cluster cluster, Database& database, AttemptTable& attempts,
                         LocalPartsMaker make_parts, std::vector<LogEvent>& events)
    : database_(database),
      attempts_(attempts),
      make_parts_(std::move(make_parts)),
      events_(events),
      policy_{kFallbackLocalPolicy, {}, {}, 0},
      nodes_(std::move(cluster)) {
  if (const auto stored = database.get("policy")) policy_ = from_bytes<SerializedPolicy>(*stored);
  if (const auto stored = database.get("shares")) allowances_ = from_bytes<QueueAllowances>(*stored);
  rebuild(now);
}

bool SyncedAgent::set_policy(Time now, const SerializedPolicy& policy) {
  if (policy == policy_) return false;
  policy_ = policy;
  database_.put("policy", to_bytes(policy_));
  events_.push_back({LogEvent::Level::kInfo, "policy_set", {{"policy", policy.name}}});
  rebuild(now);
  return true;
}

void SyncedAgent::receive(Time now, const Command& command) {
  agent_->receive(now, command);
  if (const auto* forecast = std::get_if<BacklogForecast>(&command)) forecast_ = *forecast;
  if (const auto* inquiry = std::get_if<Inquiry>(&command)) inquiry_ = *inquiry;
  if (const auto* contenders = std::get_if<PreemptionInquiry>(&command)) contenders_ = *contenders;
  if (const auto* allowances = std::get_if<QueueAllowances>(&command)) keep_allowances(now, *allowances);
}

void SyncedAgent::keep_allowances(Time now, const QueueAllowances& allowances) {
  const QueueAllowances before = std::exchange(allowances_, allowances).value_or(QueueAllowances());
  if (!same_quotas(before, allowances)) database_.put("shares", to_bytes(allowances));
  const auto is_stuck = [&](const auto& entry) {
    return must_borrow(entry.second, entry.second.assignment().standing, allowances);
  };
  if (!same_guarantees(before, allowances) && std::ranges::any_of(attempts_, is_stuck)) rebuild(now);
}

bool SyncedAgent::fetch_scores(const LocalDecision& decision) {
  if (!decision.request || !service_) return false;
  const ScoreRequest& request = *decision.request;
  std::optional<std::vector<float>> scores = service_->ask(request.query);
  if (!scores) return false;
  agent_->answer(request.id, std::move(*scores));
  return true;
}

void SyncedAgent::rebuild(Time now) {
  fit_nodes();
  LocalParts parts;
  try {
    parts = make_parts_(policy_, nodes_.cluster());
  } catch (const InputError& problem) {
    events_.push_back({LogEvent::Level::kWarning,
                       "policy_unsuited",
                       {{"reason", problem.what()}, {"instead", kFallbackLocalPolicy}}});
    parts = make_parts_({kFallbackLocalPolicy, {}, {}, 0}, nodes_.cluster());
  }
  const std::unique_ptr<LocalAgent> former =
      std::exchange(agent_, std::make_unique<LocalAgent>(with_ample_storage(nodes_.cluster()),
                                                         std::move(parts.order), std::move(parts.placer)));
  service_ = std::move(parts.service);
  agent_->set_launch_scope(LaunchScope::kInstance);
  agent_->set_summary_options({.controlled = parts.controlled});
  agent_->keep_scorecards();
  agent_->receive(now, forecast_);
  agent_->receive(now, inquiry_);
  agent_->receive(now, contenders_);
  if (allowances_) agent_->receive(now, *allowances_);
  // The agent can have only one attempt of a job at a time. The stopping ones go first, since it forgets
  // them.
  for (const bool stopping : {true, false}) {
    for (auto& [attempt, job] : attempts_) {
      if (job.stopping() == stopping && !job.ended())
        restore_attempt(now, job, former ? former->overtaken_at(attempt.job) : kNever);
    }
  }
  misplaced_.clear();
  nodes_.sync_all_occupancy(*agent_);
}

void SyncedAgent::restore_attempt(Time now, JobProgress& job, Time overtaken) {
  Assign assignment = job.assignment();
  assignment.overtaken = std::min(assignment.overtaken, overtaken);
  if (allowances_ && must_borrow(job, assignment.standing, *allowances_)) assignment.standing.firm = false;
  agent_->restore(now, assignment, job.waiting_counts(), job.active_counts());
  for (auto& [key, run] : job.active()) {
    const RunRecord& record = run.record;
    // In a Kubernetes cluster only a node's name is stable, not its id, and Kubernetes picks the devices.
    const std::optional<NodeId> named = nodes_.find(record.node_name);
    run.launch = agent_->resume(now, job.job().id, record.id.task,
                                named ? Slot{*named, 1, 0} : Slot{record.node, 1, record.devices},
                                std::min(record.start, now));
    agent_->set_preemptions(run.launch, run.history.preemptions);
    if (record.preemption) agent_->resume_preemption(now, run.launch, record.preemption->grace);
  }
  if (!job.stopping() && job.is_displaced()) agent_->note_displaced(job.job().id);
  if (job.stopping()) agent_->abandon(now, job.job().id);
}

bool SyncedAgent::fit_nodes() {
  if (!nodes_.can_change()) return false;
  ClusterNodes::Loads loads;
  for (auto& [attempt, job] : attempts_) {
    for (const auto& [key, run] : job.active()) loads[run.record.node_name].add({job.demand(key.first), 1});
  }
  const bool changed = nodes_.fit(loads);
  unannounced_nodes_ |= changed;
  return changed;
}

bool SyncedAgent::apply_changes(Time now, ClusterChanges changes, bool recheck_padding) {
  bool has_moved = false;
  for (const auto& [id, node] : changes.moved) {
    JobProgress::Active* const run = attempts_.find_running(id);
    if (run == nullptr) continue;
    attempts_.set_node(*run, node);
    misplaced_.insert(id);
    has_moved = true;
  }
  bool is_replanned = std::exchange(is_replanned_, false);
  for (const auto& [id, request] : changes.grown) {
    if (JobProgress* const job = attempts_.find(id.attempt))
      is_replanned |= job->raise_demand(id.task, request);
  }
  const bool relisted = changes.nodes.has_value();
  nodes_.apply(std::move(changes));
  if (relisted) database_.put("cluster", to_bytes(nodes_.listed()));
  const bool refitted = (relisted || (nodes_.is_padded() && recheck_padding)) && fit_nodes();
  if (refitted)
    events_.push_back({LogEvent::Level::kInfo, "nodes_changed", {{"nodes", nodes_.listed().groups.size()}}});
  if (refitted || is_replanned) rebuild(now);
  const bool occupancy_changed = nodes_.sync_occupancy(*agent_);
  return has_moved || is_replanned || refitted || occupancy_changed;
}

// In the agent, a run's real node may be full of runs that were planned there and will go elsewhere. Until it
// has room, the run counts there as another scheduler's load.
void SyncedAgent::correct_misplaced_runs() {
  if (misplaced_.empty()) return;
  nodes_.set_misplaced({});
  nodes_.sync_occupancy(*agent_);
  ClusterNodes::Loads left;
  std::erase_if(misplaced_, [&](const RunId& id) {
    const JobProgress::Active* const run = attempts_.find_running(id);
    if (run == nullptr) return true;
    const std::optional<NodeId> node = nodes_.find(run->record.node_name);
    if (node && agent_->move(run->launch, *node)) return true;
    left[run->record.node_name].add({agent_->launch(run->launch).spec->demand, 1});
    return false;
  });
  nodes_.set_misplaced(std::move(left));
  nodes_.sync_occupancy(*agent_);
}

}  // namespace fedsched
