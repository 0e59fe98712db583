#include "global/daemon/job_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "global/refusal.hpp"

namespace fedsched {

namespace {

/// How many of the job's instances could start under the quota.
std::int64_t instances_within(const Job& job, const Resources& quota) {
  std::int64_t count = 0;
  for (const Unit& unit : units_of(job)) {
    if (times_in_quota(unit.demand(), quota, {}, 1) == 0) continue;
    for (const auto& part : unit.parts) count += part.task->instances;
  }
  return count;
}

}  // namespace

Rejection no_such_job(JobId id) { return {Rejection::Kind::kUnknown, fmt::format("there is no job {}", id)}; }

JobTable::JobTable(JobStore& store, GlobalAgent& agent, const QueueLimits& limits,
                   std::vector<LogEvent>& events)
    : store_(store),
      agent_(agent),
      limits_(limits),
      backlog_(limits.window),
      last_id_(store.last_id()),
      counts_(store.counts()),
      events_(events) {
  for (const auto& [queue, counts] : counts_) queued_ += counts[static_cast<std::size_t>(JobState::kQueued)];
}

void JobTable::load(Time now, const std::map<std::string, ClusterId>& clusters) {
  store_.run_times().for_each([&](const PastRun& run) { agent_.predictor().restore(run); });
  for (const JobState state : {JobState::kQueued, JobState::kRunning}) {
    store_.for_each(state, [&](const JobRecord& record) {
      record.cluster.empty() ? backlog_.push(record) : load_dispatched(now, record, clusters);
    });
  }
}

LiveJob& JobTable::add(JobRecord record, JobSpecPtr spec) {
  const JobId id = record.id;
  LiveJob& job = jobs_[id] = {std::move(record), std::move(spec)};
  if (job.record.attempt > 0) {
    job.undone = store_.attempts().undone(id);
    job.details = store_.details(id);
  }
  return job;
}

void JobTable::load_dispatched(Time now, const JobRecord& record,
                               const std::map<std::string, ClusterId>& clusters) {
  LiveJob& job = add(record, with_estimates(now, store_.spec(record.id)));
  const JobPtr whole = job_of(job.spec);
  std::vector<AttemptRecord> attempts = {
      {{record.id, record.attempt}, record.cluster, job.left(), record.state == JobState::kRunning}};
  if (whole->split) attempts = store_.attempts().of(record.id);
  std::vector<GlobalAgent::Adopted> dispatched;
  for (const AttemptRecord& attempt : attempts) {
    if (!attempt.open) continue;
    const JobId id = attempt.attempt.job;
    const ClusterId cluster = clusters.at(attempt.cluster);
    job.open[id] = {
        attempt, cluster, {.running = attempt.started ? 1 : 0}, store_.usage().meter(attempt.attempt)};
    by_cluster_[cluster].insert(id);
    dispatched.push_back(
        {whole->split ? make_piece(*whole, id, attempt.instances) : Portion{whole, job.undone}, cluster,
         attempt.started ? record.started : kNever});
  }
  if (first_beyond(*whole, agent_.ledger().spec_named(whole->queue).quota)) oversized_.insert(record.id);
  agent_.adopt(whole, job.left(), dispatched);
  if (job.is_ending() || record.suspended) stop_attempts(job);
  if (record.state == JobState::kQueued) backlog_.count(record, 1);
}

Receipt JobTable::submit(Time now, std::vector<JobSpec> specs, const std::string& key, std::uint64_t digest) {
  if (const std::optional<Receipt> earlier = key.empty() ? std::nullopt : store_.find_receipt(key)) {
    const bool is_pruned = !store_.find(earlier->first);
    if (earlier->digest == digest && !is_pruned) return *earlier;
    throw Rejection(Rejection::Kind::kConflict,
                    fmt::format("the key {} was used for job {}, which {}; use another key",
                                quote(key.substr(key.rfind('\n') + 1)), earlier->first,
                                is_pruned ? "has ended and was pruned" : "is different"));
  }
  if (queued_ + std::ssize(specs) > limits_.most)
    throw Rejection(Rejection::Kind::kQueueFull,
                    fmt::format("the queue is at its limit of {}; submit it once some have started",
                                counted(limits_.most, "job")));
  const Receipt receipt{last_id_ + 1, specs.size(), digest};
  std::vector<JobSpecPtr> accepted;
  std::set<std::string> new_queues;
  for (JobSpec& spec : specs) {
    spec.job.id = receipt.first + accepted.size();
    spec.job.submit = now;
    spec.job.needs_current_agent = needs_current_agent(spec);
    const JobSpecPtr& shared = accepted.emplace_back(std::make_shared<const JobSpec>(std::move(spec)));
    if (const std::optional<std::string> why = agent_.refusal(job_of(shared)))
      throw Rejection(Rejection::Kind::kCannotRun,
                      fmt::format("job {} can never run: {}", quote(shared->job.name), *why));
    if (!agent_.ledger().knows(shared->job.queue)) new_queues.insert(shared->job.queue);
  }
  if (agent_.ledger().size() + new_queues.size() > kMaxQueues)
    throw Rejection(
        Rejection::Kind::kCannotRun,
        fmt::format("these jobs' queues would be more than the limit of {}; use queues that exist",
                    kMaxQueues));
  for (const std::string& queue : new_queues) (void)agent_.ledger().id_of(queue);
  for (JobSpecPtr& spec : accepted) {
    JobRecord record{++last_id_, spec->job.name, spec->job.queue, spec->job.priority};
    record.submitted = now;
    record.user = spec->job.user;
    record.instances = spec->job.instances();
    store_.add(record, spec);
    count(record, 1);
    backlog_.admits(record) ? hand_to_agent(now, std::move(record), std::move(spec)) : backlog_.push(record);
  }
  if (!key.empty()) store_.add_receipt(key, receipt);
  events_.push_back(
      {LogEvent::Level::kInfo, "jobs_submitted", {{"first", receipt.first}, {"count", receipt.count}}});
  return receipt;
}

JobSpecPtr JobTable::with_estimates(Time now, JobSpecPtr spec) const {
  // Policies weigh a job's work against that of all waiting jobs, and that sum must not be zero.
  constexpr Time kLeastEstimate = kSecond / 1000;
  if (std::ranges::all_of(spec->programs, &TaskProgram::has_estimate)) return spec;
  JobSpec copy = *spec;
  for (std::size_t i = 0; i < copy.programs.size(); ++i) {
    Task& task = copy.job.tasks[i];
    if (copy.programs[i].has_estimate) continue;
    task.estimate_is_guess = true;
    const Time median = agent_.predictor().predict(now, traits_of(copy.job, task)).quantile(0.5);
    task.estimate = std::max(std::min(median, copy.programs[i].time_limit), kLeastEstimate);
  }
  return std::make_shared<const JobSpec>(std::move(copy));
}

void JobTable::hand_to_agent(Time now, JobRecord record, JobSpecPtr spec) {
  LiveJob& job = add(std::move(record), with_estimates(now, std::move(spec)));
  backlog_.count(job.record, 1);
  if (!job.record.suspended) submit_to_agent(now, job);
}

void JobTable::submit_to_agent(Time now, LiveJob& job) {
  if (const std::optional<std::string> why = agent_.readmit(job_of(job.spec), job.undone))
    give_up(now, job.record.id, *why);
}

void JobTable::give_up(Time now, JobId id, const std::string& why) {
  const std::string message = "the federation has changed, and it can no longer run: " + why;
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) {
    if (std::optional<JobRecord> record = store_.find(id))
      close(std::move(*record), JobState::kFailed, now, message);
    return;
  }
  fail(found->second, message, -1);
  if (found->second.open.empty()) finish(found->second, JobState::kFailed, now);
}

void JobTable::give_up_oversized(Time now) {
  // A cluster has said what runs there once it has answered a command of its session.
  const auto may_run = [&](const auto& entry) {
    const ClusterView& cluster = agent_.view(entry.second.cluster);
    return entry.second.tally.running > 0 || !cluster.connected() || cluster.acknowledged() == 0;
  };
  std::erase_if(oversized_, [&](JobId id) {
    const LiveJob* const job = find(id);
    if (job == nullptr || job->is_ending()) return true;
    if (job->record.suspended || std::ranges::any_of(job->open, may_run)) return false;
    // Only the number of instances that are left is known here, and those may all be small enough.
    const Resources& quota = agent_.ledger().spec_named(job->record.queue).quota;
    const JobRecord current = job->current_record();
    if (current.instances - current.succeeded - current.failed <= instances_within(job->spec->job, quota))
      return false;
    give_up(now, id, explain_excess(job->spec->job, quota).value_or(""));
    return true;
  });
}

void JobTable::admit(Time now) {
  while (wake_time() <= now) {
    if (const LiveJob* const job = find(bar_ends_.extract(bar_ends_.begin()).value().second))
      update_bars(now, *job);
  }
  if (agent_.views().empty()) return;  // the agent can hold no job before it has a cluster
  while (const std::optional<JobId> id = backlog_.pop()) {
    std::optional<JobRecord> record = store_.find(*id);
    if (record && record->state == JobState::kQueued)
      hand_to_agent(now, std::move(*record), store_.spec(*id));
  }
}

void JobTable::cancel(Time now, JobId id) {
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) {
    std::optional<JobRecord> record = store_.find(id);
    if (!record) throw no_such_job(id);
    if (!has_ended(record->state)) close(std::move(*record), JobState::kCancelled, now, {});
    return;
  }
  LiveJob& job = found->second;
  if (job.is_ending()) return;
  job.record.cancelling = true;
  changed_jobs_.insert(id);
  stop_attempts(job);
  if (job.open.empty()) finish(job, JobState::kCancelled, now);
}

void JobTable::set_suspended(Time now, JobId id, bool suspended) {
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) {
    std::optional<JobRecord> record = store_.find(id);
    if (record && !has_ended(record->state) && std::exchange(record->suspended, suspended) != suspended)
      store_.update(*record);
    return;
  }
  LiveJob& job = found->second;
  if (job.record.suspended == suspended || job.is_ending() || (!suspended && !job.open.empty())) return;
  job.record.suspended = suspended;
  changed_jobs_.insert(id);
  events_.push_back({LogEvent::Level::kInfo, suspended ? "job_suspended" : "job_resumed", {{"job", id}}});
  if (!suspended) {
    submit_to_agent(now, job);
    return;
  }
  stop_attempts(job);
  if (job.open.empty()) unstart(job.record);
}

void JobTable::stop_attempts(const LiveJob& job) {
  agent_.withdraw(job.record.id);
  for (const auto& [id, attempt] : job.open) stops_.push_back(id);
}

const LiveJob* JobTable::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found != jobs_.end() ? &found->second : nullptr;
}

void JobTable::finish(LiveJob& job, JobState state, Time end) {
  const JobId id = job.record.id;
  if (job.record.state == JobState::kQueued) backlog_.count(job.record, -1);
  close(job.record, state, end, job.record.message);
  agent_.set_bars(id, {});
  changed_jobs_.erase(id);
  jobs_.erase(id);
}

void JobTable::close(JobRecord job, JobState state, Time end, std::string message) {
  set_state(job, state);
  job.ended = std::max({end, job.started, job.submitted});
  job.cancelling = job.failing = job.suspended = false;
  job.message = std::move(message);
  store_.update(job);
  events_.push_back(
      {LogEvent::Level::kInfo,
       "job_ended",
       {{"job", job.id}, {"name", job.name}, {"state", name_of(state)}, {"cluster", job.cluster}}});
}

void JobTable::count(const JobRecord& job, std::int64_t change) {
  counts_[job.queue].at(static_cast<std::size_t>(job.state)) += change;
  if (job.state == JobState::kQueued) queued_ += change;
  changed_queues_.insert(job.queue);
}

void JobTable::set_state(JobRecord& job, JobState state) {
  count(job, -1);
  job.state = state;
  count(job, 1);
}

void JobTable::flush() {
  for (const JobId id : std::exchange(changed_jobs_, {})) store_.update(jobs_.at(id).record);
  for (const std::string& queue : std::exchange(changed_queues_, {}))
    store_.set_counts(queue, counts_.at(queue));
}

}  // namespace fedsched
