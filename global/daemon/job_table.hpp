#pragma once

#include <set>
#include <unordered_map>

#include "common/storage/event_log.hpp"
#include "global/daemon/backlog.hpp"
#include "global/global_agent.hpp"

namespace fedsched {

/// A request that is turned down, with nothing changed.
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
  /// How many of them the policy sees; see Backlog.
  std::size_t window = 50'000;
};

/// A job's life from submission to its end. It keeps the store and the global agent in step, and knows
/// nothing of how clusters are reached.
class JobTable {
 public:
  /// An unfinished job that the agent has.
  struct Entry {
    JobRecord record;
    JobSpecPtr spec;
    std::optional<ClusterId> cluster = std::nullopt;
    Scorecard scorecard = {};

    [[nodiscard]] Attempt attempt() const { return {record.id, record.attempt}; }
  };

  /// Both must outlive it.
  JobTable(JobStore& store, GlobalAgent& agent, const QueueLimits& limits);
  /// Reads the unfinished jobs back, once the agent has its clusters, all disconnected.
  void load(const std::map<std::string, ClusterId>& clusters);

  /// All or none. With a key that has been used, it returns that receipt. Throws Rejection.
  Receipt submit(Time now, std::vector<JobSpec> specs, const std::string& key, std::uint64_t digest);
  /// Returns the job if its cluster must be told. Throws Rejection for an unknown one.
  const Entry* cancel(Time now, JobId id);
  /// Passes jobs on from the backlog while there is room.
  void admit(Time now);

  /// Null if there is none.
  [[nodiscard]] Entry* find(JobId id);
  /// The same, and null unless this is the job's attempt now, in that cluster.
  [[nodiscard]] Entry* find(const Attempt& attempt, ClusterId cluster);
  /// Ascending.
  [[nodiscard]] const std::set<JobId>& at(ClusterId cluster) const;

  // What happens to it. The agent has sent it, and is told of its start by the caller.
  void note_sent(Time now, Entry& job, ClusterId cluster);
  void note_started(Time start, Entry& job);
  /// Its cluster no longer has it, so it is queued again unless it is being cancelled. That may remove the
  /// entry.
  void take_back(Time now, Entry& job, const std::string& why);
  /// It may give the job back. That may remove the entry.
  void note_ending(Time now, Entry& job, const AttemptEnd& ending);

  /// Writes what has changed.
  void flush();
  [[nodiscard]] const std::map<std::string, JobCounts>& counts() const { return counts_; }
  [[nodiscard]] std::int64_t queued() const { return queued_; }
  std::vector<LogEvent>& events() { return events_; }

 private:
  void hand_to_agent(Time now, JobRecord record, JobSpecPtr spec);
  [[nodiscard]] JobSpecPtr with_estimates(JobSpecPtr spec) const;
  void count(const JobRecord& job, std::int64_t change);
  void set_state(JobRecord& job, JobState state);
  /// For a job that the agent does not have.
  void close(JobRecord job, JobState state, Time end, std::string message);
  void finish(Entry& job, const AttemptEnd& ending);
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
  std::vector<LogEvent> events_;
};

}  // namespace fedsched
