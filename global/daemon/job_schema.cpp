// This file has the tables of the job store, as the migrations that build them.
#include <array>

#include "global/daemon/job_store.hpp"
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
    Migration{"ALTER TABLE jobs ADD COLUMN suspended INTEGER NOT NULL DEFAULT 0;"},
    Migration{R"(
  CREATE TABLE usage (hour INTEGER, queue TEXT, user TEXT, cluster TEXT, core_seconds REAL NOT NULL,
    gpu_seconds REAL NOT NULL, cost REAL NOT NULL, lost_core_seconds REAL NOT NULL, lost_gpu_seconds REAL NOT NULL,
    jobs INTEGER NOT NULL, wait_seconds REAL NOT NULL, longest_wait REAL NOT NULL,
    PRIMARY KEY (hour, queue, user, cluster)) WITHOUT ROWID;
  CREATE TABLE meters (job INTEGER, attempt INTEGER, until INTEGER NOT NULL, core_seconds REAL NOT NULL,
    gpu_seconds REAL NOT NULL, cost REAL NOT NULL, PRIMARY KEY (job, attempt)) WITHOUT ROWID;
  CREATE TABLE waits (queue TEXT, bucket INTEGER, jobs INTEGER NOT NULL, PRIMARY KEY (queue, bucket)) WITHOUT ROWID;
  CREATE TABLE queue_peaks (minute INTEGER, queue TEXT, cores REAL NOT NULL, memory REAL NOT NULL,
    gpus REAL NOT NULL, queued INTEGER NOT NULL, running INTEGER NOT NULL, PRIMARY KEY (minute, queue)) WITHOUT ROWID;
  ALTER TABLE clusters ADD COLUMN silent_since INTEGER NOT NULL DEFAULT 0x7fffffffffffffff;
  INSERT INTO meta (key, value) SELECT 'usage_uncounted', '' FROM jobs LIMIT 1;)"}};

}  // namespace

constinit const Schema kJobSchema = {"job store", 0x46534a53, kJobMigrations};

}  // namespace fedsched
