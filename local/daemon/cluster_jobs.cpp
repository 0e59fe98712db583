#include "local/daemon/cluster_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "transport/codec/frontier_summary.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

/// Checks the cluster and its executor against those of the last start, stores them, and returns the cluster
/// to start with. A Kubernetes cluster starts with the nodes that it last had, since its API server may be
/// away.
Cluster reopen_cluster(Cluster cluster, Database& database, const Executor& executor,
                       const AttemptTable& attempts) {
  if (const std::optional<std::string> stored = database.get("cluster")) {
    const std::vector<NodeGroup> groups = from_bytes<Cluster>(*stored).groups;
    const std::string location = database.get("executor").value_or("");
    if (cluster.kubernetes && location == executor.location()) cluster.groups = groups;
    if ((groups != cluster.groups || location != executor.location()) && attempts.has_unfinished()) {
      throw InputError(
          fmt::format("the nodes or the executor of cluster {} have changed while it has jobs; start it as "
                      "before ({}), and change them once those have ended",
                      quote(cluster.name), printable(location)));
    }
  }
  database.put("executor", executor.location());
  database.put("cluster", to_bytes(cluster));
  return cluster;
}

}  // namespace

ClusterJobs::ClusterJobs(Time now, Cluster cluster, Database& database, Executor& executor,
                         LocalPartsMaker make_parts)
    : executor_(executor),
      attempts_(database),
      synced_(now, reopen_cluster(std::move(cluster), database, executor, attempts_), database, attempts_,
              std::move(make_parts), events_),
      update_(!executor.runs_commands(), synced_.nodes().can_change()) {
  // The executor gets its orders again, since the last agent may have died between commit and act.
  for (auto& [attempt, job] : attempts_) {
    stop_runs(job);
    for (const auto& [key, run] : job.active()) to_start_.push_back(run.record.id);
  }
}

void ClusterJobs::set_policy(Time now, const SerializedPolicy& policy) {
  if (synced_.set_policy(now, policy)) update_.mark_due();
}

void ClusterJobs::deliver(Time now, const Deliver& delivery) {
  const JobProgress& job = attempts_.add(now, delivery);
  synced_.agent().receive(now, job.assignment());
  update_.mark_due();
}

void ClusterJobs::command(Time now, const Command& command) {
  update_.mark_due();
  if (const auto* recalled = std::get_if<Recall>(&command)) {
    recall(now, recalled->job);
  } else if (const auto* eviction = std::get_if<Evict>(&command)) {
    if (const JobProgress* const job = attempts_.find_current(eviction->job))
      stop(now, {job->attempt(), JobState::kQueued});
  } else {
    synced_.receive(now, command);
  }
}

void ClusterJobs::recall(Time now, JobId id) {
  const JobProgress* const job = attempts_.find_current(id);
  if (job == nullptr || job->started() != kNever) return;
  synced_.agent().abandon(now, id);
  update_.add_returned(id);
  forget(job->attempt());
}

void ClusterJobs::stop(Time now, const Stop& request) {
  AttemptEnd verdict{request.attempt, request.state, {}, -1, now, {}, {}};
  verdict.suspends = request.suspends;
  if (JobProgress* const job = attempts_.find(request.attempt)) stop_attempt(now, *job, verdict);
}

void ClusterJobs::drop(Time now, const Attempt& attempt) {
  stop(now, {attempt, JobState::kCancelled});
  if (const JobProgress* const job = attempts_.find(attempt); job != nullptr && job->ended()) forget(attempt);
}

void ClusterJobs::forget(const Attempt& attempt) {
  attempts_.remove(attempt);
  update_.forget(attempt);
}

void ClusterJobs::stop_attempt(Time now, JobProgress& job, const AttemptEnd& verdict) {
  if (job.stopping() || job.succeeded()) return;
  attempts_.set_verdict(verdict);
  synced_.agent().abandon(now, verdict.attempt.job);
  stop_runs(job);
  update_.note_progress(job);
}

void ClusterJobs::stop_runs(JobProgress& job) {
  for (const auto& [key, run] : job.active()) {
    if (!run.record.result && job.must_stop(run)) to_stop_.push_back(job.request_for(run));
  }
}

void ClusterJobs::decide(Time now) {
  for (RunEnd& end : executor_.collect(now)) end_run(now, std::move(end));
  if (synced_.nodes().can_change()) apply_cluster_changes(now);
  run_timers(now);
  LocalAgent& agent = synced_.agent();
  if (std::min(agent.wake_time(), agent.next_overrun()) <= now) update_.mark_due();
  for (bool again = true; again;) {
    const LocalDecision& decision = agent.decide(now);
    preempt_runs(decision.preemptions);
    for (const JobId id : decision.given_back) give_back(now, id);
    for (const LaunchId id : decision.launches) start_run(now, id);
    again = synced_.fetch_scores(decision);
  }
}

void ClusterJobs::preempt_runs(std::span<const Preemption> preemptions) {
  std::map<JobId, std::map<LaunchId, const PreemptionCause*>> by_job;
  for (const auto& [launch, cause] : preemptions) by_job[synced_.agent().launch(launch).job][launch] = &cause;
  for (const auto& [id, causes] : by_job) {
    JobProgress* const job = attempts_.find_current(id);
    if (job == nullptr) continue;
    for (auto& [key, run] : job->active()) {
      const auto cause = causes.find(run.launch);
      if (cause == causes.end()) continue;
      attempts_.set_preemption(run, *cause->second);
      if (!run.record.result) to_stop_.push_back(job->request_for(run));
    }
    update_.note_progress(*job);
  }
}

void ClusterJobs::give_back(Time now, JobId id) {
  JobProgress* const job = attempts_.find_current(id);
  require(job != nullptr, "only a current attempt is given back");
  const std::vector<PreemptionCount>& causes = job->tally().preemptions;
  const std::string why = "it was preempted" + (causes.empty() ? "" : " " + describe(causes.back().cause));
  stop_attempt(now, *job, {job->attempt(), JobState::kQueued, why, -1, now, {}, {}});
}

void ClusterJobs::start_run(Time now, LaunchId id) {
  const ClusterNodes& nodes = synced_.nodes();
  const Launch& launch = synced_.agent().launch(id);
  const JobProgress* const job = attempts_.find_current(launch.job);
  require(job != nullptr, "only a current attempt starts");
  const Slot& slot = launch.slots.front();
  RunRecord record{job->next_run(launch.task),    slot.node,   nodes.name(slot.node), slot.devices, now,
                   synced_.agent().scorecard(id), std::nullopt};
  record.price = nodes.price(slot.node, job->job().tasks[launch.task].demand);
  for (Scorecard::Score& score : record.scorecard.scores) score.name = nodes.name(score.candidate);
  if (const auto& settings = nodes.listed().kubernetes; settings && settings->places_itself)
    record.scorecard = {};
  if (job->started() == kNever) update_.add_start(*job, now);
  JobProgress::Active& run = attempts_.add_run(record);
  run.launch = id;
  synced_.agent().set_preemptions(id, run.history.preemptions);
  to_start_.push_back(record.id);
  update_.note_progress(*job);
}

void ClusterJobs::replan(JobProgress& job, const RunRecord& refused, RunEnd& end) {
  synced_.mark_replanned();
  if (job.avoid_node(end.id.task, refused.node_name, end.unsuited_under.value_or(Selector()),
                     synced_.nodes().listed().groups))
    return;
  end.result.kind = job.has_results() ? RunResult::Kind::kFailed : RunResult::Kind::kRejected;
  end.result.text += ", and no other node suits it";
}

void ClusterJobs::end_run(Time now, RunEnd end) {
  using Kind = JobProgress::Consequence::Kind;
  JobProgress::Active* const run = attempts_.find_running(end.id);
  if (run == nullptr) return;
  JobProgress& job = attempts_.at(end.id.attempt);
  if (const std::optional<PreemptionCause>& cause = run->record.preemption;
      cause && end.result.kind != RunResult::Kind::kSucceeded)
    end.result.text = "was preempted " + describe(*cause);
  if (end.unsuited_under && !job.stopping()) replan(job, run->record, end);
  attempts_.save_result(*run, end.result);
  events_.push_back({LogEvent::Level::kInfo,
                     "run_ended",
                     {{"job", end.id.attempt.job},
                      {"task", job.job().tasks[end.id.task].name},
                      {"instance", static_cast<std::uint64_t>(end.id.instance)},
                      {"node", run->record.node_name},
                      {"result", end.result.text}}});

  const bool is_refusal = end.result.kind == RunResult::Kind::kRejected && !job.has_results();
  if (is_refusal || end.result.kind == RunResult::Kind::kLapsed) {
    AttemptEnd verdict{end.id.attempt, JobState::kQueued, "it " + end.result.text, -1, now, {}, {}};
    if (is_refusal) verdict.refusal = end.result.patience;
    stop_attempt(now, job, verdict);
  }

  const auto [kind, freed] = job.note_end(end.id, end.result);
  if (job.meets_success_rule())
    stop_attempt(now, job, {end.id.attempt, JobState::kSucceeded, kSuccessRuleMessage, 0, now, {}, {}});
  if (kind == Kind::kStopGang) stop_runs(job);
  if (kind == Kind::kFailed) stop_attempt(now, job, job.failure());
  if (kind == Kind::kRetry && !job.stopping()) {
    synced_.agent().lose(now, freed.front());
  } else {
    for (const LaunchId launch : freed) synced_.agent().finish(now, launch);
  }
  update_.note_progress(job);
}

void ClusterJobs::apply_cluster_changes(Time now) {
  ClusterChanges changes = executor_.changes(now);
  events_.insert(events_.end(), changes.events.begin(), changes.events.end());
  for (const Attempt& attempt : changes.under_way) {
    if (JobProgress* const job = attempts_.find(attempt); job != nullptr && job->note_under_way())
      update_.add_start(*job, now);
  }
  update_.set_trouble(changes.trouble);
  if (update_.set_unmeasured(changes.unmeasured))
    events_.push_back({LogEvent::Level::kInfo, "usage_source", {{"unmeasured", changes.unmeasured}}});
  if (synced_.apply_changes(now, std::move(changes), /*recheck_padding=*/now >= next_measure_))
    update_.mark_due();
  if (update_.is_due()) synced_.correct_misplaced_runs();
}

void ClusterJobs::run_timers(Time now) {
  while (JobProgress* const job = attempts_.pop_overdue(now)) {
    const std::string why =
        fmt::format("it exceeded its deadline of {} s", format_seconds(job->spec().deadline));
    stop_attempt(now, *job, {job->attempt(), JobState::kFailed, why, -1, now, {}, {}});
  }
  if (now >= next_tidy_) {
    next_tidy_ = now + (3600 * kSecond);
    executor_.delete_old_logs([&](const Attempt& attempt) { return attempts_.find(attempt) != nullptr; });
  }
  if (now >= next_measure_) measure_usage(now);
}

void ClusterJobs::measure_usage(Time now) {
  next_measure_ = now + kSecond;
  Monitor& monitor = synced_.agent().monitor();
  executor_.measure(now, monitor);
  Usage mean{};
  for (NodeId node = 0; node < monitor.size(); ++node)
    std::ranges::transform(mean, monitor.mean(now, node), mean.begin(), [&](double sum, double share) {
      return sum + (share / static_cast<double>(monitor.size()));
    });
  update_.set_usage(mean);
}

void ClusterJobs::execute_stops() {
  for (const RunRequest& request : std::exchange(to_stop_, {})) executor_.stop(request);
}

void ClusterJobs::execute_starts() {
  for (const RunId& id : std::exchange(to_start_, {})) {
    const JobProgress::Active* const run = attempts_.find_running(id);
    if (run == nullptr) continue;
    const JobProgress& job = attempts_.at(id.attempt);
    if (!job.must_stop(*run)) executor_.start(job.request_for(*run));
  }
  executor_.end_round();
}

Time ClusterJobs::wake_time() const {
  return std::min({synced_.agent().wake_time(), executor_.wake_time(), next_measure_});
}

Join ClusterJobs::make_join(Time now) {
  // The global agent begins a session without an inquiry.
  synced_.receive(now, Inquiry());
  synced_.receive(now, PreemptionInquiry());
  Join join{synced_.agent().hello(), {}, executor_.name(), {}, take_report(now).summary};
  join.hello.capabilities = executor_.capabilities();
  join.hello.site = executor_.site();
  for (const auto& [attempt, job] : attempts_) join.attempts.push_back(attempt);
  synced_.mark_nodes_announced();
  update_.restart(attempts_);
  return join;
}

Update ClusterJobs::take_update(Time now) { return update_.take(take_report(now), attempts_); }

Report ClusterJobs::take_report(Time now) {
  Report report;
  synced_.agent().report(now, report);
  add_frontiers(synced_.agent().hello(), report.summary);
  return report;
}

std::optional<Reason> ClusterJobs::explain(Time now, const JobProgress& job) const {
  std::optional<Reason> reason;
  if (!job.stopping()) reason = synced_.agent().explain(now, job.attempt().job);
  if (reason && !update_.trouble().empty()) reason->text += "; in this cluster, " + update_.trouble();
  if (std::string blocked_reason = executor_.blocked_reason(job.attempt()); !blocked_reason.empty())
    reason = {wait_code::kCluster, synced_.nodes().listed().name, std::move(blocked_reason)};
  return reason;
}

}  // namespace fedsched
