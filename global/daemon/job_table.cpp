#include "global/daemon/job_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"

namespace fedsched {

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

void JobTable::load(const std::map<std::string, ClusterId>& clusters) {
  for (const JobState state : {JobState::kQueued, JobState::kRunning}) {
    store_.for_each(state, [&](const JobRecord& record) {
      if (record.cluster.empty()) {
        backlog_.push(record);
        return;
      }
      const ClusterId cluster = clusters.at(record.cluster);
      const Entry& job = jobs_[record.id] = {record, with_estimates(store_.spec(record.id)), cluster,
                                             store_.details(record.id).scorecard};
      by_cluster_[cluster].insert(record.id);
      agent_.adopt(job_of(job.spec), cluster, state == JobState::kRunning);
      if (state == JobState::kQueued) backlog_.count(record, 1);
    });
  }
}

Receipt JobTable::submit(Time now, std::vector<JobSpec> specs, const std::string& key, std::uint64_t digest) {
  if (const std::optional<Receipt> earlier = key.empty() ? std::nullopt : store_.find_receipt(key)) {
    if (earlier->digest == digest) return *earlier;
    throw Rejection(Rejection::Kind::kConflict,
                    fmt::format("the key {} was used for job {}, which is different; use another key",
                                quote(key), earlier->first));
  }
  if (queued_ + std::ssize(specs) > limits_.most)
    throw Rejection(Rejection::Kind::kQueueFull,
                    fmt::format("the queue is at its limit of {}; submit it once some have started",
                                counted(limits_.most, "job")));
  const Receipt receipt{last_id_ + 1, specs.size(), digest};
  std::vector<JobSpecPtr> accepted;
  for (JobSpec& spec : specs) {
    spec.job.id = receipt.first + accepted.size();
    spec.job.submit = now;
    const JobSpecPtr& shared = accepted.emplace_back(std::make_shared<const JobSpec>(std::move(spec)));
    if (const std::optional<std::string> why = agent_.refusal(job_of(shared)))
      throw Rejection(Rejection::Kind::kCannotRun,
                      fmt::format("job {} can never run: {}", quote(shared->job.name), *why));
  }
  for (JobSpecPtr& spec : accepted) {
    JobRecord record{++last_id_, spec->job.name, spec->job.queue, spec->job.priority};
    record.submitted = now;
    store_.add(record, spec);
    count(record, 1);
    backlog_.admits(record) ? hand_to_agent(now, std::move(record), std::move(spec)) : backlog_.push(record);
  }
  if (!key.empty()) store_.add_receipt(key, receipt);
  events_.push_back(
      {LogEvent::Level::kInfo, "jobs_submitted", {{"first", receipt.first}, {"count", receipt.count}}});
  return receipt;
}

JobSpecPtr JobTable::with_estimates(JobSpecPtr spec) const {
  // Policies weigh a job's work against that of all waiting jobs, and that sum must not be zero.
  constexpr Time kLeastEstimate = kSecond / 1000;
  if (std::ranges::all_of(spec->programs, &TaskProgram::has_estimate)) return spec;
  JobSpec copy = *spec;
  for (std::size_t i = 0; i < copy.programs.size(); ++i) {
    Task& task = copy.job.tasks[i];
    if (copy.programs[i].has_estimate) continue;
    task.estimate = std::max(store_.estimate(copy.job.name, task.name)
                                 .value_or(std::min(kDefaultEstimate, copy.programs[i].time_limit)),
                             kLeastEstimate);
  }
  return std::make_shared<const JobSpec>(std::move(copy));
}

void JobTable::hand_to_agent(Time now, JobRecord record, JobSpecPtr spec) {
  spec = with_estimates(std::move(spec));
  if (const std::optional<std::string> why = agent_.submit(job_of(spec))) {
    close(std::move(record), JobState::kFailed, now,
          "the federation has changed, and it can no longer run: " + *why);
    return;
  }
  backlog_.count(record, 1);
  const JobId id = record.id;
  jobs_[id] = {std::move(record), std::move(spec)};
}

void JobTable::admit(Time now) {
  while (const std::optional<JobId> id = backlog_.pop()) {
    std::optional<JobRecord> record = store_.find(*id);
    if (record && record->state == JobState::kQueued)
      hand_to_agent(now, std::move(*record), store_.spec(*id));
  }
}

const JobTable::Entry* JobTable::cancel(Time now, JobId id) {
  Entry* const job = find(id);
  if (job == nullptr) {
    std::optional<JobRecord> record = store_.find(id);
    if (!record) throw Rejection(Rejection::Kind::kUnknown, fmt::format("there is no job {}", id));
    if (!has_ended(record->state)) close(std::move(*record), JobState::kCancelled, now, {});
    return nullptr;
  }
  if (!job->cluster) {
    finish(*job, {job->attempt(), JobState::kCancelled, {}, -1, now, {}, {}});
    return nullptr;
  }
  changed_jobs_.insert(id);
  return std::exchange(job->record.cancelling, true) ? nullptr : job;
}

JobTable::Entry* JobTable::find(JobId id) {
  const auto found = jobs_.find(id);
  return found != jobs_.end() ? &found->second : nullptr;
}

const JobTable::Entry* JobTable::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found != jobs_.end() ? &found->second : nullptr;
}

JobTable::Entry* JobTable::find(const Attempt& attempt, ClusterId cluster) {
  Entry* const job = find(attempt.job);
  return job != nullptr && job->cluster == cluster && job->attempt() == attempt ? job : nullptr;
}

const std::set<JobId>& JobTable::at(ClusterId cluster) const {
  static const std::set<JobId> none;
  const auto found = by_cluster_.find(cluster);
  return found != by_cluster_.end() ? found->second : none;
}

void JobTable::note_sent(Time now, Entry& job, ClusterId cluster) {
  JobRecord& record = job.record;
  job.cluster = cluster;
  job.scorecard = agent_.scorecard(record.id);
  record.cluster = agent_.view(cluster).hello().name;
  record.attempt = std::max(record.attempt + 1, static_cast<std::uint64_t>(now));
  by_cluster_[cluster].insert(record.id);
  changed_jobs_.insert(record.id);
  store_.set_details(record.id, {job.scorecard, std::nullopt});
}

void JobTable::note_started(Time start, Entry& job) {
  backlog_.count(job.record, -1);
  set_state(job.record, JobState::kRunning);
  job.record.started = std::max(start, job.record.submitted);
  ++job.record.starts;
  changed_jobs_.insert(job.record.id);
}

void JobTable::leave_cluster(Entry& job) {
  if (const std::optional<ClusterId> cluster = std::exchange(job.cluster, std::nullopt))
    by_cluster_[*cluster].erase(job.record.id);
}

void JobTable::take_back(Time now, Entry& job, const std::string& why) {
  JobRecord& record = job.record;
  if (record.cancelling) {
    finish(job, {job.attempt(), JobState::kCancelled, why, -1, now, {}, {}});
    return;
  }
  if (record.state == JobState::kRunning) {
    backlog_.count(record, 1);
    set_state(record, JobState::kQueued);
    record.started = 0;
    record.message = fmt::format("it started in cluster {} before, but {}", quote(record.cluster), why);
    events_.push_back({LogEvent::Level::kWarning,
                       "job_requeued",
                       {{"job", record.id}, {"cluster", record.cluster}, {"reason", why}}});
  }
  record.cluster.clear();
  leave_cluster(job);
  agent_.take_back(record.id);
  changed_jobs_.insert(record.id);
}

void JobTable::note_ended(Time now, Entry& job, const AttemptEnd& outcome) {
  if (!has_ended(outcome.state)) {
    take_back(now, job, outcome.message.empty() ? "it was evicted" : outcome.message);
    return;
  }
  const Job& own = job.spec->job;
  std::optional<Time> longest;
  for (std::size_t i = 0; i < std::min(own.tasks.size(), outcome.durations.size()); ++i) {
    if (outcome.durations[i] < 0 || outcome.durations[i] > now) continue;
    store_.note_duration(own.name, own.tasks[i].name, outcome.durations[i]);
    longest = std::max(longest.value_or(0), outcome.durations[i]);
  }
  if (longest) agent_.note_run_time(own, *longest);
  store_.set_details(own.id, {job.scorecard, outcome});
  finish(job, outcome);
}

std::vector<Attempt> JobTable::reconcile(Time now, ClusterId cluster, std::vector<Attempt> attempts) {
  std::ranges::sort(attempts);
  for (const JobId expected : std::set(at(cluster))) {
    Entry& job = *find(expected);
    if (std::ranges::binary_search(attempts, job.attempt())) continue;
    const char* const why = "its cluster's store no longer has it";
    if (job.record.state == JobState::kRunning && !job.spec->job.movable) {
      note_ended(now, job, {job.attempt(), JobState::kFailed, why, -1, now, {}, {}});
    } else {
      take_back(now, job, job.record.state == JobState::kRunning ? why : "");
    }
  }
  std::erase_if(attempts, [&](const Attempt& attempt) { return find(attempt, cluster) != nullptr; });
  return attempts;
}

void JobTable::finish(Entry& job, const AttemptEnd& outcome) {
  const JobId id = job.record.id;
  if (job.record.state == JobState::kQueued) backlog_.count(job.record, -1);
  leave_cluster(job);
  agent_.remove(id);
  job.record.exit_code = outcome.exit_code;
  close(job.record, outcome.state, outcome.end,
        outcome.message.empty() ? job.record.message : outcome.message);
  changed_jobs_.erase(id);
  jobs_.erase(id);
}

void JobTable::close(JobRecord job, JobState state, Time end, std::string message) {
  set_state(job, state);
  job.ended = std::max({end, job.started, job.submitted});
  job.cancelling = false;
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
