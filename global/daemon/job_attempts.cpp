// This file has the half of JobTable that follows a job's attempts, from their dispatch to their end.
#include <fmt/format.h>

#include "common/base/text.hpp"
#include "global/daemon/job_table.hpp"

namespace fedsched {
namespace {

/// The instances that an attempt gives back, as the whole job numbers them; none if they are not its own.
InstanceRanges remaining_of(const AttemptRecord& attempt, const AttemptEnd& outcome, const Job& job) {
  InstanceRanges remaining = outcome.remaining;
  for (InstanceRange& range : remaining) range.task = attempt.task_in_whole(range.task);
  const bool is_sound = well_formed(remaining, job.tasks) && without(remaining, attempt.instances).empty();
  return is_sound && !has_ended(outcome.state) ? remaining : InstanceRanges();
}

std::string describe_failures(const JobRecord& job) {
  return fmt::format("{} of {} failed", with_commas(job.failed), counted(job.instances, "instance"));
}

}  // namespace

OpenAttempt* JobTable::find_open(JobId id) {
  const auto job = jobs_.find(whole_of(id));
  if (job == jobs_.end()) return nullptr;
  const auto found = job->second.open.find(id);
  return found != job->second.open.end() ? &found->second : nullptr;
}

OpenAttempt* JobTable::find_open(const Attempt& attempt, ClusterId cluster) {
  OpenAttempt* const open = find_open(attempt.job);
  return open != nullptr && open->cluster == cluster && open->record.attempt == attempt ? open : nullptr;
}

const std::set<JobId>& JobTable::at(ClusterId cluster) const {
  static const std::set<JobId> none;
  const auto found = by_cluster_.find(cluster);
  return found != by_cluster_.end() ? found->second : none;
}

Deliver JobTable::note_sent(Time now, const Assign& assign, ClusterId cluster) {
  const JobId id = assign.job->id;
  LiveJob& job = owner_of(id);
  JobRecord& record = job.record;
  const std::string& name = agent_.view(cluster).hello().name;
  record.attempt = std::max(record.attempt + 1, static_cast<std::uint64_t>(now));
  const OpenAttempt& attempt = job.open[id] = {
      {{id, record.attempt}, name, is_piece(id) ? in_whole(*assign.job, assign.remaining) : job.left()},
      cluster};
  by_cluster_[cluster].insert(id);
  changed_jobs_.insert(record.id);
  if (is_piece(id)) store_.attempts().save(attempt.record);
  if (!is_piece(id) || record.cluster.empty()) {
    record.cluster = name;
    job.details.scorecard = agent_.scorecard(id);
    store_.set_details(record.id, job.details);
  } else if (("|" + record.cluster + "|").find("|" + name + "|") == std::string::npos) {
    record.cluster += "|" + name;
  }
  const Time fixed_for = assign.fixed_until == 0 || assign.fixed_until == kNever
                             ? assign.fixed_until
                             : std::max<Time>(assign.fixed_until - now, 1);
  return {attempt.record.attempt,
          job.spec_for(now, *assign.job),
          assign.max_wait,
          assign.overtaken == kNever ? kNever : now - assign.overtaken,
          assign.standing,
          assign.remaining,
          fixed_for};
}

void JobTable::note_started(Time start, bool pending, OpenAttempt& attempt) {
  const JobId id = attempt.record.attempt.job;
  JobRecord& record = owner_of(id).record;
  start = std::max(start, record.submitted);
  if (Meter& meter = attempt.meter; meter.read_at == 0) {
    meter.read_at = start;
    meter.rate = presumed_rate(owner_of(id).spec->job, attempt.record);
    meter.booked_until = std::max(meter.booked_until, start);
  }
  if (!std::exchange(attempt.record.started, true)) {
    attempt.tally.running = 1;  // a cluster sends a tally only for more
    if (is_piece(id)) store_.attempts().save(attempt.record);
  }
  if (pending || record.state == JobState::kRunning) return;
  backlog_.count(record, -1);
  set_state(record, JobState::kRunning);
  if (record.started == 0) record.started = start;
  if (++record.starts == 1)
    store_.usage().add_start(usage_key(attempt.record), record.submitted, record.started);
  changed_jobs_.insert(record.id);
}

void JobTable::note_tally(Time now, OpenAttempt& attempt, const Tally& tally) {
  attempt.tally = tally;
  if (attempt.record.started)
    attempt.meter = {now, tally.spent, tally.rate, attempt.meter.booked_until, attempt.meter.booked};
  note_preemptions(now, attempt.record, tally);
  LiveJob& job = owner_of(attempt.record.attempt.job);
  if (tally.failed == 0 || !job.spec->job.split) return;
  if (const JobRecord current = job.current_record(); current.failed > job.spec->job.max_failed)
    fail(job, describe_failures(current), -1);
}

void JobTable::note_preemptions(Time now, const AttemptRecord& attempt, const Tally& tally) {
  for (const PreemptionCount& count : tally.preemptions) {
    if (store_.attempts().note_preemption(now, attempt, count))
      events_.push_back(
          {LogEvent::Level::kInfo,
           "job_preempted",
           {{"job", whole_of(attempt.attempt.job)}, {"by", count.cause.by}, {"cluster", attempt.cluster}}});
  }
}

// The first instance that is known to have failed says more than a count does.
void JobTable::fail(LiveJob& job, const std::string& message, std::int32_t exit_code) {
  if (job.record.cancelling || (job.record.failing && (job.record.exit_code >= 0 || exit_code < 0))) return;
  job.record.message = message;
  job.record.exit_code = exit_code;
  changed_jobs_.insert(job.record.id);
  if (!std::exchange(job.record.failing, true)) stop_attempts(job);
}

void JobTable::take_back(Time now, const OpenAttempt& attempt, const std::string& why) {
  note_ended(now, attempt, {attempt.record.attempt, JobState::kQueued, why, -1, now, {}, {}});
}

void JobTable::note_ended(Time now, const OpenAttempt& open, const AttemptEnd& outcome) {
  const JobId id = open.record.attempt.job;
  LiveJob& job = owner_of(id);
  by_cluster_[open.cluster].erase(id);
  OpenAttempt closed = std::move(job.open.extract(id).mapped());
  AttemptRecord& attempt = closed.record;
  attempt.open = false;
  changed_jobs_.insert(job.record.id);
  note_preemptions(now, attempt, outcome.tally);

  const InstanceRanges remaining = remaining_of(attempt, outcome, job.spec->job);
  store_results(job, attempt, outcome, remaining);
  settle_usage(closed, outcome, /*keeps_results=*/has_ended(outcome.state) || !remaining.empty());

  if (outcome.refusal && !job.is_ending()) note_refusal(now, id, closed.cluster, outcome);
  if (has_ended(outcome.state) || job.is_ending()) {
    if (has_ended(outcome.state)) learn_run_times(now, id, outcome.durations);
    agent_.remove(id);
    conclude(job, outcome);
  } else {
    const char* const cause = job.record.suspended ? "it was suspended" : "it was evicted";
    requeue(job, attempt, outcome.message.empty() ? cause : outcome.message, !remaining.empty());
    job.record.suspended ? agent_.remove(id)
                         : agent_.take_back(id, remaining.empty() ? InstanceRanges() : outcome.remaining);
    if (job.record.failed > job.spec->job.max_failed) conclude(job, outcome);
  }
  if (const auto left = jobs_.find(whole_of(id));
      left != jobs_.end() && left->second.record.suspended && left->second.open.empty())
    unstart(left->second.record);
}

void JobTable::store_results(LiveJob& job, const AttemptRecord& attempt, const AttemptEnd& outcome,
                             const InstanceRanges& remaining) {
  const JobId id = attempt.attempt.job;
  if (has_ended(outcome.state) || !remaining.empty()) {
    job.add_results(attempt, outcome, remaining);
    store_.set_details(job.record.id, job.details);
    if (is_piece(id) || !remaining.empty()) {
      store_.attempts().save(attempt);
      store_.attempts().set_undone(job.record.id, job.undone);
    }
  } else if (is_piece(id)) {
    store_.attempts().remove(attempt.attempt);
  }
}

void JobTable::note_refusal(Time now, JobId id, ClusterId cluster, const AttemptEnd& outcome) {
  LiveJob& job = owner_of(id);
  const std::string& name = agent_.view(cluster).hello().name;
  const std::vector<ClusterId> possible = agent_.possible_clusters(id);
  job.refusals.add(now, cluster, outcome.message, std::max<Time>(outcome.refusal.value_or(0), 0), possible);
  update_bars(now, job);
  events_.push_back({LogEvent::Level::kInfo,
                     "job_refused",
                     {{"job", job.record.id}, {"cluster", name}, {"reason", outcome.message}}});
  if (job.refusals.are_final(now, possible))
    fail(job, fmt::format("no cluster can start it; in {}, {}", quote(name), outcome.message), -1);
}

void JobTable::update_bars(Time now, const LiveJob& job) {
  agent_.set_bars(job.record.id, job.refusals.barred(now));
  if (const Refusals::Refusal* const next = job.refusals.next_to_end(now))
    bar_ends_.emplace(next->barred_until, job.record.id);
}

void JobTable::unstart(JobRecord& record) {
  if (record.state != JobState::kRunning) return;
  backlog_.count(record, 1);
  set_state(record, JobState::kQueued);
}

void JobTable::requeue(LiveJob& job, const AttemptRecord& attempt, const std::string& why, bool resumes) {
  JobRecord& record = job.record;
  if (attempt.started && record.state == JobState::kRunning)
    events_.push_back({resumes ? LogEvent::Level::kInfo : LogEvent::Level::kWarning,
                       "job_requeued",
                       {{"job", record.id}, {"cluster", attempt.cluster}, {"reason", why}}});
  if (job.spec->job.split) return;
  record.cluster.clear();
  if (!attempt.started) return;
  unstart(record);
  if (job.undone.empty()) record.started = 0;
  record.message = fmt::format("it started in cluster {} before, but {}", quote(attempt.cluster), why);
}

void JobTable::conclude(LiveJob& job, const AttemptEnd& outcome) {
  JobRecord& record = job.record;
  if (outcome.state == JobState::kFailed) fail(job, outcome.message, outcome.exit_code);
  if (record.failed > job.spec->job.max_failed) fail(job, describe_failures(record), -1);
  // A store that was restored may not know that the job's cluster was told to cancel it.
  if (outcome.state == JobState::kCancelled && !job.is_ending()) {
    record.cancelling = true;
    stop_attempts(job);
  }
  const bool has_met_rule = outcome.state == JobState::kSucceeded && outcome.message == kSuccessRuleMessage;
  if (job.spec->fails_at_end && job.is_done() && record.failed > 0 && !has_met_rule)
    fail(job, describe_failures(record), -1);
  const bool has_succeeded =
      (job.is_done() || has_met_rule) && !record.failing && record.failed <= job.spec->job.max_failed;
  if (!job.open.empty() || (job.spec->job.split && !job.is_ending() && !has_succeeded)) return;

  JobState state = record.failing ? JobState::kFailed : JobState::kCancelled;
  // A job that has run its course keeps its own result, even if it was being cancelled.
  if (has_succeeded || (outcome.state == JobState::kFailed && !job.spec->job.split))
    state = has_succeeded ? JobState::kSucceeded : JobState::kFailed;
  if (!record.failing) {
    record.exit_code = outcome.exit_code;
    if (!outcome.message.empty()) record.message = outcome.message;
  }
  if (has_succeeded && record.failed > 0) record.message = describe_failures(record);
  finish(job, state, outcome.end);
}

void JobTable::learn_run_times(Time now, JobId id, std::vector<Time> run_times) {
  std::ranges::replace_if(run_times, [&](Time time) { return time < 0 || time > now; }, kNever);
  for (const PastRun& run : agent_.note_run_times(id, run_times)) store_.run_times().add(run);
}

std::vector<Attempt> JobTable::reconcile(Time now, ClusterId cluster, std::vector<Attempt> attempts) {
  std::ranges::sort(attempts);
  for (const JobId expected : std::set(at(cluster))) {
    const OpenAttempt& open = *find_open(expected);
    const AttemptRecord& attempt = open.record;
    if (std::ranges::binary_search(attempts, attempt.attempt)) continue;
    const char* const why = "its cluster's store no longer has it";
    if (attempt.started && !owner_of(expected).spec->job.movable) {
      note_ended(now, open, {attempt.attempt, JobState::kFailed, why, -1, now, {}, {}});
    } else {
      take_back(now, open, attempt.started ? why : "");
    }
  }
  std::erase_if(attempts, [&](const Attempt& attempt) { return find_open(attempt, cluster) != nullptr; });
  return attempts;
}

}  // namespace fedsched
