// A JobTable follows each job of a live federation from its submission to its end, and keeps the JobStore and
// the GlobalAgent in step as it does. It knows nothing of how clusters are reached, and it never commits.
// Only the daemon's loop thread may call it.
#pragma once

#include <set>
#include <unordered_map>

#include "common/storage/event_log.hpp"
#include "global/daemon/backlog.hpp"
#include "global/daemon/live_job.hpp"
#include "global/global_agent.hpp"

namespace fedsched {

/// A Rejection says that an API request was turned down and changed nothing.
class Rejection : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    kUnknown,
    kCannotRun,
    kConflict,
    kQueueFull,
    kDiskFull,
    kUnavailable,
    kForbidden
  };

  Rejection(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

Rejection no_such_job(JobId id);

struct QueueLimits {
  /// The most jobs that may be queued.
  std::int64_t most = 10'000'000;
  /// How many queued jobs the policy sees; see Backlog.
  std::size_t window = 50'000;
};

class JobTable {
 public:
  /// The store, the agent and `events`, to which it appends what to log, must outlive this object.
  JobTable(JobStore& store, GlobalAgent& agent, const QueueLimits& limits, std::vector<LogEvent>& events);
  /// Reads the past run times and the unfinished jobs from the store. The agent must have its clusters by
  /// then, all disconnected.
  void load(Time now, const std::map<std::string, ClusterId>& clusters);

  /// Accepts all the jobs, or throws Rejection and accepts none. A repeat of an earlier request, with the
  /// same idempotency key and digest, returns the earlier receipt.
  Receipt submit(Time now, std::vector<JobSpec> specs, const std::string& key, std::uint64_t digest);
  [[nodiscard]] JobId last_id() const { return last_id_; }
  /// Notes that ids up to this one have been given out, even if a store that was restored does not know them.
  void skip_ids_to(JobId id) { last_id_ = std::max(last_id_, id); }
  /// Throws Rejection if there is no such job.
  void cancel(Time now, JobId id);
  /// Fails an unfinished job that a change to the federation has left unable to run.
  void give_up(Time now, JobId id, const std::string& why);
  /// Holds an unfinished job back and stops its attempts, or lets it go on. A job whose attempts are still
  /// stopping stays suspended.
  void set_suspended(Time now, JobId id, bool suspended);
  /// Moves jobs from the backlog to the agent while its window has room, and lifts the bars that have ended.
  void admit(Time now);
  /// When `admit` next has a bar to lift.
  [[nodiscard]] Time wake_time() const { return bar_ends_.empty() ? kNever : bar_ends_.begin()->first; }

  /// Returns null for a job that has ended, or is in the Backlog.
  [[nodiscard]] const LiveJob* find(JobId id) const;
  /// The job that a piece, or that job itself, belongs to. It must be one that `find` finds.
  [[nodiscard]] LiveJob& owner_of(JobId id) { return jobs_.at(whole_of(id)); }
  /// Returns null unless a cluster has that job or piece.
  [[nodiscard]] OpenAttempt* find_open(JobId id);
  /// Returns null unless it has this very attempt, and is that cluster.
  [[nodiscard]] OpenAttempt* find_open(const Attempt& attempt, ClusterId cluster);
  /// The jobs and pieces that are assigned to a cluster.
  [[nodiscard]] const std::set<JobId>& at(ClusterId cluster) const;
  /// Returns the jobs and pieces whose clusters must be told to stop them, each once. Some may have ended.
  [[nodiscard]] std::vector<JobId> take_stops() { return std::exchange(stops_, {}); }

  /// Begins an attempt for what the agent has dispatched, and returns the message for the cluster.
  [[nodiscard]] Deliver note_sent(Time now, const Assign& assign, ClusterId cluster);
  /// Records that the attempt has started. The caller tells the agent.
  /// While it is `pending`, the job does not count as running.
  void note_started(Time start, bool pending, OpenAttempt& attempt);
  void note_tally(Time now, OpenAttempt& attempt, const Tally& tally);
  // These two destroy the OpenAttempt, and the LiveJob if that ends the job.
  /// Closes an attempt that its cluster no longer has, and queues all its instances again.
  void take_back(Time now, const OpenAttempt& attempt, const std::string& why);
  void note_ended(Time now, const OpenAttempt& open, const AttemptEnd& outcome);
  /// Compares the table with the attempts that a joining cluster says it has. A job that the cluster lacks is
  /// taken back, or fails if it had started and is not movable. Returns the attempts that the cluster must
  /// drop.
  std::vector<Attempt> reconcile(Time now, ClusterId cluster, std::vector<Attempt> attempts);

  /// Books what a cluster's attempts have spent until then, if their last booking is at least so old.
  void book_usage(ClusterId cluster, Time until, Time least_age);
  /// Books all that they had spent when the cluster was last heard, and counts no more until it reports
  /// again.
  void stop_meters(ClusterId cluster, Time last_heard);
  /// Adds what they have spent and is not booked yet, in the hours that begin in a span.
  void add_unbooked(Time now, ClusterId cluster, Time from, Time until, UsageTable& table) const;

  /// Fails the jobs that have been dispatched under a higher quota than they fit now, once nothing of them
  /// runs.
  void give_up_oversized(Time now);

  /// Writes the changed jobs and counts to the store.
  void flush();
  [[nodiscard]] const std::map<std::string, JobCounts>& counts() const { return counts_; }
  [[nodiscard]] std::int64_t queued() const { return queued_; }
  [[nodiscard]] const QueueLimits& limits() const { return limits_; }

 private:
  void hand_to_agent(Time now, JobRecord record, JobSpecPtr spec);
  void submit_to_agent(Time now, LiveJob& job);
  /// Gives each task without an estimate its predicted run time as one.
  [[nodiscard]] JobSpecPtr with_estimates(Time now, JobSpecPtr spec) const;
  void count(const JobRecord& job, std::int64_t change);
  void set_state(JobRecord& job, JobState state);
  /// Stores the end of a job that the agent does not know.
  void close(JobRecord job, JobState state, Time end, std::string message);
  /// Removes a job that the agent no longer has from this table, and stores its end.
  void finish(LiveJob& job, JobState state, Time end);
  LiveJob& add(JobRecord record, JobSpecPtr spec);
  void load_dispatched(Time now, const JobRecord& record, const std::map<std::string, ClusterId>& clusters);
  /// Has the agent dispatch no more of a job that is ending or suspended, and lists its attempts for
  /// `take_stops`.
  void stop_attempts(const LiveJob& job);

  void note_preemptions(Time now, const AttemptRecord& attempt, const Tally& tally);
  void learn_run_times(Time now, JobId id, std::vector<Time> run_times);
  /// Notes that the job will fail, once its attempts have stopped.
  void fail(LiveJob& job, const std::string& message, std::int32_t exit_code);
  [[nodiscard]] UsageKey usage_key(const AttemptRecord& attempt) const;
  /// Books the rest of a closed attempt's spending. Unless it `keeps_results`, all of it was lost work.
  void settle_usage(const OpenAttempt& attempt, const AttemptEnd& outcome, bool keeps_results);
  void store_results(LiveJob& job, const AttemptRecord& attempt, const AttemptEnd& outcome,
                     const InstanceRanges& remaining);
  /// Bars the cluster that has refused a job or a piece, or fails the job if no cluster is left to try.
  void note_refusal(Time now, JobId id, ClusterId cluster, const AttemptEnd& outcome);
  /// Tells the agent which clusters the job is barred from now.
  void update_bars(Time now, const LiveJob& job);
  /// Makes a running job a queued one.
  void unstart(JobRecord& record);
  /// Records that a job waits again. It `resumes` if it keeps the attempt's progress.
  void requeue(LiveJob& job, const AttemptRecord& attempt, const std::string& why, bool resumes);
  /// Ends the job if the attempt that has closed with `outcome` was the last that it needs.
  void conclude(LiveJob& job, const AttemptEnd& outcome);

  JobStore& store_;
  GlobalAgent& agent_;
  QueueLimits limits_;
  Backlog backlog_;
  JobId last_id_;
  std::unordered_map<JobId, LiveJob> jobs_;
  std::vector<JobId> stops_;
  /// The jobs that `give_up_oversized` watches.
  std::set<JobId> oversized_;
  std::set<std::pair<Time, JobId>> bar_ends_;
  std::map<ClusterId, std::set<JobId>> by_cluster_;
  std::map<std::string, JobCounts> counts_;
  std::int64_t queued_ = 0;

  std::set<JobId> changed_jobs_;
  std::set<std::string> changed_queues_;
  std::vector<LogEvent>& events_;
};

}  // namespace fedsched
