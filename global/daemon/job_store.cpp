#include "global/daemon/job_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

/// A query for the columns that `record_of` reads.
std::string select_jobs(const std::string& rest) {
  return std::string(
             "SELECT id, name, queue, priority, state, cluster, attempt, starts, submitted, started, ended, "
             "cancelling, exit_code, message, user, failing, instances, succeeded, failed, suspended FROM "
             "jobs ") +
         rest;
}

JobRecord record_of(const SqlRow& row) {
  const auto small = [&](const char* column) { return static_cast<std::int32_t>(row.integer(column)); };
  return {.id = row.natural("id"),
          .name = row.bytes("name"),
          .queue = row.bytes("queue"),
          .priority = small("priority"),
          .state = static_cast<JobState>(row.integer("state")),
          .cluster = row.bytes("cluster"),
          .attempt = row.natural("attempt"),
          .starts = small("starts"),
          .submitted = row.integer("submitted"),
          .started = row.integer("started"),
          .ended = row.integer("ended"),
          .cancelling = row.integer("cancelling") != 0,
          .exit_code = small("exit_code"),
          .message = row.bytes("message"),
          .user = row.bytes("user"),
          .failing = row.integer("failing") != 0,
          .instances = row.integer("instances"),
          .succeeded = row.integer("succeeded"),
          .failed = row.integer("failed"),
          .suspended = row.integer("suspended") != 0};
}

int number_of(JobState state) { return static_cast<int>(state); }

}  // namespace

JobId JobStore::last_id() const {
  JobId id = 0;
  database_.query("SELECT max(id) AS last FROM jobs", {},
                  [&](const SqlRow& row) { id = row.natural("last"); });
  return std::max<JobId>(id, std::stoull(database_.get("last_pruned").value_or("0")));
}

void JobStore::add(const JobRecord& job, const JobSpecPtr& spec) {
  database_.change(
      "INSERT INTO jobs (id, name, queue, priority, state, cluster, attempt, starts, submitted, started, "
      "ended, cancelling, exit_code, message, user, instances) VALUES (?, ?, ?, ?, 0, '', 0, 0, ?, 0, 0, 0, "
      "-1, '', ?, ?)",
      {job.id, job.name, job.queue, job.priority, job.submitted, job.user, job.instances});
  database_.change("INSERT INTO specs (id, spec) VALUES (?, ?)", {job.id, Blob{to_bytes(spec)}});
}

void JobStore::update(const JobRecord& job) {
  database_.change(
      "UPDATE jobs SET state = ?, cluster = ?, attempt = ?, starts = ?, started = ?, ended = ?, cancelling = "
      "?, exit_code = ?, message = ?, failing = ?, succeeded = ?, failed = ?, suspended = ? WHERE id = ?",
      {number_of(job.state), job.cluster, job.attempt, job.starts, job.started, job.ended, job.cancelling,
       job.exit_code, job.message, job.failing, job.succeeded, job.failed, job.suspended, job.id});
}

void JobStore::set_details(JobId id, const JobDetails& details) {
  database_.change(
      "REPLACE INTO details (id, rating, ending) VALUES (?, ?, ?)",
      {id, Blob{to_bytes(details.scorecard)}, Blob{details.ending ? to_bytes(*details.ending) : ""}});
}

std::optional<JobRecord> JobStore::find(JobId id) const {
  static const std::string sql = select_jobs("WHERE id = ?");
  std::optional<JobRecord> job;
  database_.query(sql.c_str(), {id}, [&](const SqlRow& row) { job = record_of(row); });
  return job;
}

JobSpecPtr JobStore::spec(JobId id) const {
  std::string bytes;
  database_.query("SELECT spec FROM specs WHERE id = ?", {id},
                  [&](const SqlRow& row) { bytes = row.bytes("spec"); });
  return from_bytes<JobSpecPtr>(bytes);
}

JobDetails JobStore::details(JobId id) const {
  JobDetails details;
  database_.query("SELECT rating, ending FROM details WHERE id = ?", {id}, [&](const SqlRow& row) {
    details.scorecard = from_bytes<Scorecard>(row.bytes("rating"));
    if (const std::string ending = row.bytes("ending"); !ending.empty())
      details.ending = from_bytes<AttemptEnd>(ending);
  });
  return details;
}

std::vector<JobRecord> JobStore::list(const JobSearch& search, JobId before, std::int64_t limit) const {
  static const std::string matching = [] {
    std::string sql =
        " id < ?2 AND id >= ?11 AND (?3 = '' OR queue = ?3) AND (?4 = '' OR name = ?4) AND (?5 = '' OR user "
        "= ?5)";
    for (std::size_t word = 0; word < JobSearch::kMostWords; ++word)
      sql += fmt::format(
          " AND (?{0} = '' OR CAST(id AS TEXT) = ?{0} OR instr(lower(name || ' ' || user || ' ' || queue), "
          "?{0}))",
          7 + word);
    return sql + " ORDER BY id DESC LIMIT ?6";
  }();
  std::vector<std::string> words = split(lower_case(search.text), " \t");
  words.resize(JobSearch::kMostWords);
  static const std::string in_state = select_jobs("WHERE state = ?1 AND" + matching);
  static const std::string in_any_state = select_jobs("WHERE" + matching);
  const JobFilter& filter = search.filter;
  std::vector<JobRecord> jobs;
  database_.query((search.state ? in_state : in_any_state).c_str(),
                  {number_of(search.state.value_or(JobState())), before, filter.queue, filter.name,
                   filter.user, limit, words[0], words[1], words[2], words[3], search.lowest_id},
                  [&](const SqlRow& row) { jobs.push_back(record_of(row)); });
  return jobs;
}

void JobStore::for_each(JobState state, const std::function<void(const JobRecord&)>& visit) const {
  static const std::string sql = select_jobs("WHERE state = ? ORDER BY id");
  database_.query(sql.c_str(), {number_of(state)}, [&](const SqlRow& row) { visit(record_of(row)); });
}

std::vector<JobId> JobStore::unfinished(const std::function<bool(const JobRecord&)>& matches) const {
  std::vector<JobId> ids;
  for (const JobState state : {JobState::kQueued, JobState::kRunning}) {
    for_each(state, [&](const JobRecord& job) {
      if (matches(job)) ids.push_back(job.id);
    });
  }
  std::ranges::sort(ids);
  return ids;
}

std::int64_t JobStore::prune(Time ended_before, JobId& after) {
  constexpr std::int64_t kMostAtOnce = 2000;
  std::vector<JobId> old;
  database_.query(
      "SELECT id, state, ended FROM jobs WHERE id > ? ORDER BY id LIMIT ?",
      {std::exchange(after, 0), kMostAtOnce}, [&](const SqlRow& row) {
        after = row.natural("id");
        if (has_ended(static_cast<JobState>(row.integer("state"))) && row.integer("ended") < ended_before)
          old.push_back(after);
      });
  if (!old.empty() && old.back() == last_id()) database_.put("last_pruned", std::to_string(old.back()));
  for (const JobId id : old) {
    for (const char* const sql : {"DELETE FROM jobs WHERE id = ?", "DELETE FROM specs WHERE id = ?",
                                  "DELETE FROM details WHERE id = ?"})
      database_.change(sql, {id});
    attempts_.remove_all(id);
  }
  return std::ssize(old);
}

std::optional<Receipt> JobStore::find_receipt(const std::string& key) const {
  std::optional<Receipt> receipt;
  database_.query("SELECT first, count, digest FROM receipts WHERE key = ?", {key}, [&](const SqlRow& row) {
    receipt = {row.natural("first"), row.natural("count"), row.natural("digest")};
  });
  return receipt;
}

std::map<std::string, JobId> JobStore::unfinished_under(const std::string& prefix) const {
  std::map<std::string, JobId> jobs;
  database_.query(
      "SELECT key, first FROM receipts JOIN jobs ON id = first WHERE key >= ?1 AND key < ?1 || char(1114111) "
      "AND state <= ?2",
      {prefix, number_of(JobState::kRunning)},
      [&](const SqlRow& row) { jobs[row.bytes("key").substr(prefix.size())] = row.natural("first"); });
  return jobs;
}

void JobStore::add_receipt(const std::string& key, const Receipt& receipt) {
  database_.change("INSERT INTO receipts (key, first, count, digest) VALUES (?, ?, ?, ?)",
                   {key, receipt.first, receipt.count, receipt.digest});
}

std::map<std::string, JobCounts> JobStore::counts() const {
  std::map<std::string, JobCounts> queues;
  database_.query(
      "SELECT name, queued, running, succeeded, failed, cancelled FROM queues", {}, [&](const SqlRow& row) {
        queues[row.bytes("name")] = {row.integer("queued"), row.integer("running"), row.integer("succeeded"),
                                     row.integer("failed"), row.integer("cancelled")};
      });
  return queues;
}

void JobStore::set_counts(const std::string& queue, const JobCounts& counts) {
  database_.change(
      "REPLACE INTO queues (name, queued, running, succeeded, failed, cancelled) VALUES (?, ?, ?, ?, ?, ?)",
      {queue, counts[0], counts[1], counts[2], counts[3], counts[4]});
}

std::vector<ClusterRecord> JobStore::clusters() const {
  std::vector<ClusterRecord> all;
  database_.query(
      "SELECT hello, executor, origin, session, lease, mode, silent_since FROM clusters ORDER BY id", {},
      [&](const SqlRow& row) {
        all.push_back({from_bytes<Hello>(row.bytes("hello")), row.bytes("executor"), row.bytes("origin"),
                       row.natural("session"), row.integer("lease"),
                       static_cast<ClusterMode>(row.integer("mode")), row.integer("silent_since")});
      });
  return all;
}

void JobStore::set_cluster(ClusterId id, const ClusterRecord& cluster) {
  database_.change(
      "REPLACE INTO clusters (id, hello, executor, origin, session, lease, mode, silent_since) VALUES (?, ?, "
      "?, ?, ?, ?, ?, ?)",
      {id, Blob{to_bytes(cluster.hello)}, cluster.executor, cluster.origin, cluster.session, cluster.lease,
       static_cast<int>(cluster.mode), cluster.silent_since});
}

void JobStore::remove_cluster(ClusterId id, const ClusterRecord& cluster) {
  database_.change("DELETE FROM clusters WHERE id = ?", {id});
  // Two steps, since no two rows may have one id at any moment.
  database_.change("UPDATE clusters SET id = -id WHERE id > ?", {id});
  database_.change("UPDATE clusters SET id = -id - 1 WHERE id < 0");
  database_.put("removed " + cluster.origin, std::to_string(cluster.session));
}

std::uint64_t JobStore::last_session_of_removed(const std::string& origin) const {
  return std::stoull(database_.get("removed " + origin).value_or("0"));
}

}  // namespace fedsched
