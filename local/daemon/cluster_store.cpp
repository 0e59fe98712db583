#include "local/daemon/cluster_store.hpp"

#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

// Times are microseconds since 1970, and blobs are msgpack. To change the tables, append a Migration.
constexpr std::array kClusterMigrations = {Migration{R"(
  CREATE TABLE attempts (job INTEGER, attempt INTEGER, received INTEGER NOT NULL, content BLOB NOT NULL, verdict BLOB,
    PRIMARY KEY (job, attempt)) WITHOUT ROWID;
  CREATE TABLE runs (job INTEGER, attempt INTEGER, task INTEGER, try INTEGER, instance INTEGER, record BLOB NOT NULL,
    PRIMARY KEY (job, attempt, task, try, instance)) WITHOUT ROWID;)"}};

}  // namespace

constinit const Schema kClusterSchema = {
    "cluster store", 0x46534c43, kClusterMigrations,
    "move its folder away, `fedsched cluster evict` the cluster, start this agent, and `resume` the cluster"};

void ClusterStore::add(const Deliver& delivery, Time received) {
  database_.change(
      "INSERT INTO attempts (job, attempt, received, content, verdict) VALUES (?, ?, ?, ?, NULL)",
      {delivery.attempt.job, delivery.attempt.number, received, Blob{to_bytes(delivery)}});
}

void ClusterStore::set_verdict(const AttemptEnd& verdict) {
  database_.change("UPDATE attempts SET verdict = ? WHERE job = ? AND attempt = ?",
                   {Blob{to_bytes(verdict)}, verdict.attempt.job, verdict.attempt.number});
}

void ClusterStore::save(const RunRecord& run) {
  const auto& [attempt, task, instance, tries] = run.id;
  database_.change("REPLACE INTO runs (job, attempt, task, try, instance, record) VALUES (?, ?, ?, ?, ?, ?)",
                   {attempt.job, attempt.number, task, tries, instance, Blob{to_bytes(run)}});
}

void ClusterStore::remove(const Attempt& attempt) {
  database_.change("DELETE FROM attempts WHERE job = ? AND attempt = ?", {attempt.job, attempt.number});
  database_.change("DELETE FROM runs WHERE job = ? AND attempt = ?", {attempt.job, attempt.number});
}

std::vector<ClusterStore::Stored> ClusterStore::load() const {
  std::vector<Stored> all;
  database_.query(
      "SELECT content, received, verdict FROM attempts ORDER BY job, attempt", {}, [&](const SqlRow& row) {
        Stored& stored = all.emplace_back(
            Stored{from_bytes<Deliver>(row.bytes("content")), row.integer("received"), std::nullopt, {}});
        if (const std::string verdict = row.bytes("verdict"); !verdict.empty())
          stored.verdict = from_bytes<AttemptEnd>(verdict);
        database_.query("SELECT record FROM runs WHERE job = ? AND attempt = ? ORDER BY task, try, instance",
                        {stored.order.attempt.job, stored.order.attempt.number}, [&](const SqlRow& run) {
                          stored.runs.push_back(from_bytes<RunRecord>(run.bytes("record")));
                        });
      });
  return all;
}

}  // namespace fedsched
