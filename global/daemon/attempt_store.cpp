#include "global/daemon/attempt_store.hpp"

#include "common/model/pieces.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

constexpr TaskIndex kNoSuchTask = std::numeric_limits<TaskIndex>::max();

/// A piece has just these tasks, in this order.
std::vector<TaskIndex> tasks_in(const InstanceRanges& instances) {
  std::vector<TaskIndex> tasks;
  for (const InstanceRange& range : instances) {
    if (tasks.empty() || tasks.back() != range.task) tasks.push_back(range.task);
  }
  return tasks;
}

}  // namespace

TaskIndex AttemptRecord::task_in_whole(TaskIndex task) const {
  if (!is_piece(attempt.job)) return task;
  const std::vector<TaskIndex> tasks = tasks_in(instances);
  return task < tasks.size() ? tasks[task] : kNoSuchTask;
}

TaskIndex AttemptRecord::task_in_attempt(TaskIndex task) const {
  if (!is_piece(attempt.job)) return task;
  const std::vector<TaskIndex> tasks = tasks_in(instances);
  const auto found = std::ranges::find(tasks, task);
  return found != tasks.end() ? static_cast<TaskIndex>(found - tasks.begin()) : kNoSuchTask;
}

bool AttemptRecord::may_have(TaskIndex task, std::int32_t instance, std::int32_t tries) const {
  return std::ranges::any_of(instances, [&](const InstanceRange& range) {
    return range.task == task && range.first <= instance && instance < range.end() &&
           range.history.tries < tries;
  });
}

void AttemptStore::save(const AttemptRecord& attempt) {
  database_.change(
      "REPLACE INTO attempts (job, number, piece, cluster, instances, started, open) VALUES (?, ?, ?, ?, ?, "
      "?, ?)",
      {whole_of(attempt.attempt.job), attempt.attempt.number, piece_number(attempt.attempt.job),
       attempt.cluster, Blob{to_bytes(attempt.instances)}, attempt.started, attempt.open});
}

void AttemptStore::remove(const Attempt& attempt) {
  database_.change("DELETE FROM attempts WHERE job = ? AND number = ?",
                   {whole_of(attempt.job), attempt.number});
}

void AttemptStore::remove_all(JobId job) {
  for (const char* const sql : {"DELETE FROM attempts WHERE job = ?", "DELETE FROM progress WHERE job = ?",
                                "DELETE FROM preemptions WHERE victim = ?"})
    database_.change(sql, {job});
}

std::vector<AttemptRecord> AttemptStore::of(JobId job) const {
  std::vector<AttemptRecord> attempts;
  database_.query(
      "SELECT number, piece, cluster, instances, started, open FROM attempts WHERE job = ? ORDER BY number",
      {job}, [&](const SqlRow& row) {
        attempts.push_back(
            {{piece_id(job, static_cast<std::uint32_t>(row.natural("piece"))), row.natural("number")},
             row.bytes("cluster"),
             from_bytes<InstanceRanges>(row.bytes("instances")),
             row.integer("started") != 0,
             row.integer("open") != 0});
      });
  return attempts;
}

InstanceRanges AttemptStore::undone(JobId job) const {
  InstanceRanges undone;
  database_.query("SELECT undone FROM progress WHERE job = ?", {job},
                  [&](const SqlRow& row) { undone = from_bytes<InstanceRanges>(row.bytes("undone")); });
  return undone;
}

void AttemptStore::set_undone(JobId job, const InstanceRanges& undone) {
  database_.change("REPLACE INTO progress (job, undone) VALUES (?, ?)", {job, Blob{to_bytes(undone)}});
}

bool AttemptStore::note_preemption(Time now, const AttemptRecord& attempt, const PreemptionCount& count) {
  const JobId victim = whole_of(attempt.attempt.job);
  bool is_news = true;
  database_.query("SELECT instances FROM preemptions WHERE victim = ? AND attempt = ? AND winner = ?",
                  {victim, attempt.attempt.number, count.cause.by},
                  [&](const SqlRow& row) { is_news = row.integer("instances") < count.instances; });
  if (is_news)
    database_.change(
        "REPLACE INTO preemptions (victim, attempt, winner, reclaims, cluster, instances, time) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        {victim, attempt.attempt.number, count.cause.by, count.cause.reclaims, attempt.cluster,
         count.instances, now});
  return is_news;
}

std::vector<PreemptionRecord> AttemptStore::preemptions(JobId job) const {
  std::vector<PreemptionRecord> records;
  database_.query(
      "SELECT victim, loser.name AS victim_name, winner, gainer.name AS winner_name, reclaims, p.cluster AS "
      "place, "
      "p.instances AS stopped, time FROM preemptions AS p JOIN jobs AS loser ON loser.id = victim "
      "JOIN jobs AS gainer ON gainer.id = winner WHERE victim = ?1 OR winner = ?1 ORDER BY time DESC LIMIT "
      "20",
      {job}, [&](const SqlRow& row) {
        records.push_back({row.natural("victim"), row.bytes("victim_name"), row.natural("winner"),
                           row.bytes("winner_name"), row.integer("reclaims") != 0, row.bytes("place"),
                           row.integer("stopped"), row.integer("time")});
      });
  std::ranges::reverse(records);
  return records;
}

}  // namespace fedsched
