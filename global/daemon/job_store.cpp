#include "global/daemon/job_store.hpp"

#include <algorithm>

#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

/// Fills in the columns that the second version adds to `jobs`. A job whose spec is damaged keeps its zeros.
void count_instances(Database& database) {
  database.query("SELECT id, spec FROM specs", {}, [&](const SqlRow& row) {
    try {
      const auto spec = from_bytes<JobSpecPtr>(row.bytes("spec"));
      database.change(
          "UPDATE jobs SET user = ?1, instances = ?2, succeeded = iif(state = 2, ?2, 0), failed = state = 3 "
          "WHERE id = ?3",
          {spec->job.user, spec->job.instances(), row.natural("id")});
    } catch (const ProtocolError&) {
      return;
    }
  });
}

/// Turns each task's last two durations into the third version's run times.
void convert_durations(Database& database) {
  database.query("SELECT task, job, latest, earlier FROM durations WHERE job != ''", {},
                 [&](const SqlRow& row) {
                   const TaskTraits traits = traits_of_names(row.bytes("job"), row.bytes("task"));
                   database.change(
                       "INSERT INTO run_times (user, name, stem, shape, estimate, run_time) "
                       "VALUES (0, ?1, ?2, 0, ?3, ?4), (0, ?1, ?2, 0, ?3, ?5)",
                       {traits.name, traits.stem, kNever, row.integer("earlier"), row.integer("latest")});
                 });
}

// Times are microseconds since 1970, and blobs are msgpack. To change the tables, append a Migration.
constexpr std::array kJobMigrations = {
    Migration{R"(
  CREATE TABLE jobs (id INTEGER PRIMARY KEY, name TEXT NOT NULL, queue TEXT NOT NULL, priority INTEGER NOT NULL,
    state INTEGER NOT NULL, cluster TEXT NOT NULL, attempt INTEGER NOT NULL, starts INTEGER NOT NULL,
    submitted INTEGER NOT NULL, started INTEGER NOT NULL, ended INTEGER NOT NULL, cancelling INTEGER NOT NULL,
    exit_code INTEGER NOT NULL, message TEXT NOT NULL);
  CREATE INDEX jobs_by_state ON jobs (state);
  CREATE TABLE specs (id INTEGER PRIMARY KEY, spec BLOB NOT NULL);
  CREATE TABLE details (id INTEGER PRIMARY KEY, rating BLOB NOT NULL, ending BLOB NOT NULL);
  CREATE TABLE receipts (key TEXT PRIMARY KEY, first INTEGER NOT NULL, count INTEGER NOT NULL,
    digest INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE queues (name TEXT PRIMARY KEY, queued INTEGER NOT NULL, running INTEGER NOT NULL,
    succeeded INTEGER NOT NULL, failed INTEGER NOT NULL, cancelled INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE clusters (id INTEGER PRIMARY KEY, hello BLOB NOT NULL, executor TEXT NOT NULL, origin TEXT NOT NULL,
    session INTEGER NOT NULL, lease INTEGER NOT NULL, mode INTEGER NOT NULL);
  CREATE TABLE durations (task TEXT, job TEXT, latest INTEGER NOT NULL, earlier INTEGER NOT NULL,
    PRIMARY KEY (task, job)) WITHOUT ROWID;)"},
    Migration{R"(
  ALTER TABLE jobs ADD COLUMN user TEXT NOT NULL DEFAULT '';
  ALTER TABLE jobs ADD COLUMN failing INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE jobs ADD COLUMN instances INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE jobs ADD COLUMN succeeded INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE jobs ADD COLUMN failed INTEGER NOT NULL DEFAULT 0;
  CREATE TABLE attempts (job INTEGER, number INTEGER, piece INTEGER NOT NULL, cluster TEXT NOT NULL,
    instances BLOB NOT NULL, started INTEGER NOT NULL, open INTEGER NOT NULL, PRIMARY KEY (job, number)) WITHOUT ROWID;
  CREATE TABLE progress (job INTEGER PRIMARY KEY, undone BLOB NOT NULL);
  CREATE TABLE preemptions (victim INTEGER, attempt INTEGER, winner INTEGER, reclaims INTEGER NOT NULL,
    cluster TEXT NOT NULL, instances INTEGER NOT NULL, time INTEGER NOT NULL,
    PRIMARY KEY (victim, attempt, winner)) WITHOUT ROWID;
  CREATE INDEX preemptions_by_winner ON preemptions (winner);)",
              count_instances},
    Migration{R"(
  CREATE TABLE run_times (number INTEGER PRIMARY KEY, user INTEGER NOT NULL, name INTEGER NOT NULL,
    stem INTEGER NOT NULL, shape INTEGER NOT NULL, estimate INTEGER NOT NULL, run_time INTEGER NOT NULL);)",
              convert_durations},
    Migration{"DROP TABLE durations;"},
    Migration{"ALTER TABLE jobs ADD COLUMN suspended INTEGER NOT NULL DEFAULT 0;"}};

/// A query for the columns that `record_of` reads.
std::string select_jobs(const char* rest) {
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

constinit const Schema kJobSchema = {"job store", 0x46534a53, kJobMigrations};

JobId JobStore::last_id() const {
  JobId id = 0;
  database_.query("SELECT max(id) AS last FROM jobs", {},
                  [&](const SqlRow& row) { id = row.natural("last"); });
  return id;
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

std::vector<JobRecord> JobStore::list(std::optional<JobState> state, JobId before, std::int64_t limit) const {
  static const std::string in_state = select_jobs("WHERE state = ? AND id < ? ORDER BY id DESC LIMIT ?");
  static const std::string in_any_state = select_jobs("WHERE id < ? ORDER BY id DESC LIMIT ?");
  std::vector<JobRecord> jobs;
  const auto add = [&](const SqlRow& row) { jobs.push_back(record_of(row)); };
  if (state) {
    database_.query(in_state.c_str(), {number_of(*state), before, limit}, add);
  } else {
    database_.query(in_any_state.c_str(), {before, limit}, add);
  }
  return jobs;
}

void JobStore::for_each(JobState state, const std::function<void(const JobRecord&)>& visit) const {
  static const std::string sql = select_jobs("WHERE state = ? ORDER BY id");
  database_.query(sql.c_str(), {number_of(state)}, [&](const SqlRow& row) { visit(record_of(row)); });
}

std::vector<JobId> JobStore::unfinished(const JobFilter& filter) const {
  std::vector<JobId> ids;
  for (const JobState state : {JobState::kQueued, JobState::kRunning}) {
    for_each(state, [&](const JobRecord& job) {
      if (filter.matches(job)) ids.push_back(job.id);
    });
  }
  std::ranges::sort(ids);
  return ids;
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
  database_.query("SELECT hello, executor, origin, session, lease, mode FROM clusters ORDER BY id", {},
                  [&](const SqlRow& row) {
                    all.push_back({from_bytes<Hello>(row.bytes("hello")), row.bytes("executor"),
                                   row.bytes("origin"), row.natural("session"), row.integer("lease"),
                                   static_cast<ClusterMode>(row.integer("mode"))});
                  });
  return all;
}

void JobStore::set_cluster(ClusterId id, const ClusterRecord& cluster) {
  database_.change(
      "REPLACE INTO clusters (id, hello, executor, origin, session, lease, mode) VALUES (?, ?, ?, ?, ?, ?, "
      "?)",
      {id, Blob{to_bytes(cluster.hello)}, cluster.executor, cluster.origin, cluster.session, cluster.lease,
       static_cast<int>(cluster.mode)});
}

}  // namespace fedsched
