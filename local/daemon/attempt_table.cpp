#include "local/daemon/attempt_table.hpp"

#include <algorithm>

#include "common/base/error.hpp"

namespace fedsched {

AttemptTable::AttemptTable(Database& database) : store_(database) {
  for (const ClusterStore::Stored& stored : store_.load())
    watch_deadline(attempts_.try_emplace(stored.order.attempt, stored).first->second);
}

bool AttemptTable::has_unfinished() const {
  return std::ranges::any_of(attempts_, [](const auto& entry) { return !entry.second.ended(); });
}

JobProgress* AttemptTable::find(const Attempt& attempt) {
  const auto found = attempts_.find(attempt);
  return found != attempts_.end() ? &found->second : nullptr;
}

const JobProgress* AttemptTable::find(const Attempt& attempt) const {
  const auto found = attempts_.find(attempt);
  return found != attempts_.end() ? &found->second : nullptr;
}

JobProgress* AttemptTable::find_current(JobId id) {
  for (auto entry = attempts_.lower_bound({id, 0}); entry != attempts_.end() && entry->first.job == id;
       ++entry) {
    if (!entry->second.stopping() && !entry->second.ended()) return &entry->second;
  }
  return nullptr;
}

JobProgress::Active* AttemptTable::find_running(const RunId& id) {
  JobProgress* const job = find(id.attempt);
  return job != nullptr ? job->running(id) : nullptr;
}

JobProgress& AttemptTable::add(Time now, const Deliver& delivery) {
  require(!attempts_.contains(delivery.attempt) && find_current(delivery.attempt.job) == nullptr,
          "a job is delivered to a cluster once at a time");
  require(well_formed(delivery.remaining, delivery.spec->job.tasks), "a delivery names its own instances");
  store_.add(delivery, now);
  return attempts_.try_emplace(delivery.attempt, ClusterStore::Stored{delivery, now, std::nullopt, {}})
      .first->second;
}

void AttemptTable::remove(const Attempt& attempt) {
  store_.remove(attempt);
  attempts_.erase(attempt);
}

JobProgress::Active& AttemptTable::add_run(const RunRecord& record) {
  store_.save(record);
  JobProgress& job = at(record.id.attempt);
  JobProgress::Active& run = job.note_start(record);
  watch_deadline(job);
  return run;
}

void AttemptTable::save_result(const JobProgress::Active& run, const RunResult& result) {
  RunRecord record = run.record;
  record.result = result;
  store_.save(record);
}

void AttemptTable::set_preemption(JobProgress::Active& run, const PreemptionCause& cause) {
  at(run.record.id.attempt).note_preemption(run, cause);
  store_.save(run.record);
}

void AttemptTable::set_node(JobProgress::Active& run, const std::string& node) {
  run.record.node_name = node;
  store_.save(run.record);
}

void AttemptTable::set_verdict(const AttemptEnd& verdict) {
  at(verdict.attempt).set_verdict(verdict);
  store_.set_verdict(verdict);
}

void AttemptTable::watch_deadline(const JobProgress& job) {
  const Time deadline = job.spec().deadline;
  if (job.started() != kNever && deadline != kNever)
    deadlines_.emplace(job.started() + deadline, job.attempt());
}

JobProgress* AttemptTable::pop_overdue(Time now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    if (JobProgress* const job = find(deadlines_.extract(deadlines_.begin()).value().second)) return job;
  }
  return nullptr;
}

}  // namespace fedsched
