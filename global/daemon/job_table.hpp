// A JobTable follows each job of a live federation from its submission to its end, and keeps the JobStore and
// the GlobalAgent in step as it does. It knows nothing of how clusters are reached, and it never commits.
// Only the daemon's loop thread may call it.
#pragma once

#include <set>
#include <unordered_map>

#include "common/storage/event_log.hpp"
#include "global/daemon/backlog.hpp"
#include "global/global_agent.hpp"

namespace fedsched {

/// A Rejection says that an API request was turned down and changed nothing.
class Rejection : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t { kUnknown, kCannotRun, kConflict, kQueueFull, kDiskFull, kUnavailable };

  Rejection(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

struct QueueLimits {
  /// The most jobs that may be queued.
  std::int64_t most = 10'000'000;
  /// How many queued jobs the policy sees; see Backlog.
  std::size_t window = 50'000;
};

class JobTable {
 public:
  /// An unfinished job that the GlobalAgent knows. Jobs in the Backlog have no entry.
  struct Entry {
    JobRecord record;
    JobSpecPtr spec;
    std::optional<ClusterId> cluster = std::nullopt;
    Scorecard scorecard = {};

    [[nodiscard]] Attempt attempt() const { return {record.id, record.attempt}; }
  };

  /// The store, the agent and `events`, to which it appends what to log, must outlive this object.
  JobTable(JobStore& store, GlobalAgent& agent, const QueueLimits& limits, std::vector<LogEvent>& events);
  /// Reads the unfinished jobs from the store. The agent must have its clusters by then, all disconnected.
  void load(const std::map<std::string, ClusterId>& clusters);

  /// Accepts all the jobs, or throws Rejection and accepts none. A repeat of an earlier request, with the
  /// same idempotency key and digest, returns the earlier receipt.
  Receipt submit(Time now, std::vector<JobSpec> specs, const std::string& key, std::uint64_t digest);
  /// Returns the job if its cluster must be told to stop it, and otherwise null. Throws Rejection if there is
  /// no such job.
  const Entry* cancel(Time now, JobId id);
  /// Moves jobs from the backlog to the agent while its window has room.
  void admit(Time now);

  /// Returns null if the job has no entry.
  [[nodiscard]] Entry* find(JobId id);
  [[nodiscard]] const Entry* find(JobId id) const;
  /// Returns null unless this is the job's current attempt, and in that cluster.
  [[nodiscard]] Entry* find(const Attempt& attempt, ClusterId cluster);
  /// The jobs that are assigned to a cluster.
  [[nodiscard]] const std::set<JobId>& at(ClusterId cluster) const;

  /// Records that the agent has dispatched the job, which begins a new attempt.
  void note_sent(Time now, Entry& job, ClusterId cluster);
  /// Records that the job has started. The caller tells the agent.
  void note_started(Time start, Entry& job);
  /// Queues a job again that its cluster no longer has. A job that is being cancelled ends instead, which
  /// destroys the entry.
  void take_back(Time now, Entry& job, const std::string& why);
  /// Ends the job, which destroys the entry, or calls `take_back` if the outcome gives the job back.
  void note_ended(Time now, Entry& job, const AttemptEnd& outcome);
  /// Compares the table with the attempts that a joining cluster says it has. A job that the cluster lacks is
  /// taken back, or fails if it had started and is not movable. Returns the attempts that the cluster must
  /// drop.
  std::vector<Attempt> reconcile(Time now, ClusterId cluster, std::vector<Attempt> attempts);

  /// Writes the changed jobs and counts to the store.
  void flush();
  [[nodiscard]] const std::map<std::string, JobCounts>& counts() const { return counts_; }
  [[nodiscard]] std::int64_t queued() const { return queued_; }
  [[nodiscard]] const QueueLimits& limits() const { return limits_; }

 private:
  void hand_to_agent(Time now, JobRecord record, JobSpecPtr spec);
  /// Gives each task without an estimate one from earlier runs, or the default.
  [[nodiscard]] JobSpecPtr with_estimates(JobSpecPtr spec) const;
  void count(const JobRecord& job, std::int64_t change);
  void set_state(JobRecord& job, JobState state);
  /// Stores the end of a job that the agent does not know.
  void close(JobRecord job, JobState state, Time end, std::string message);
  /// Removes a job from the agent and from this table, and stores its end.
  void finish(Entry& job, const AttemptEnd& outcome);
  void leave_cluster(Entry& job);

  JobStore& store_;
  GlobalAgent& agent_;
  QueueLimits limits_;
  Backlog backlog_;
  JobId last_id_;
  std::unordered_map<JobId, Entry> jobs_;
  std::map<ClusterId, std::set<JobId>> by_cluster_;
  std::map<std::string, JobCounts> counts_;
  std::int64_t queued_ = 0;

  std::set<JobId> changed_jobs_;
  std::set<std::string> changed_queues_;
  std::vector<LogEvent>& events_;
};

}  // namespace fedsched
