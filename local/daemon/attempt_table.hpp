#pragma once

#include <map>
#include <set>

#include "local/daemon/job_progress.hpp"

namespace fedsched {

/// An AttemptTable holds the progress of every attempt that a cluster has, and writes each change through to
/// the ClusterStore, so that a restarted agent finds the same table. It never commits. Only the local
/// daemon's loop thread may call it.
class AttemptTable {
 public:
  /// Loads the stored attempts. The database must outlive this object.
  explicit AttemptTable(Database& database);

  // Iteration yields pairs of an Attempt and its JobProgress, in ascending order.
  [[nodiscard]] auto begin() { return attempts_.begin(); }
  [[nodiscard]] auto end() { return attempts_.end(); }
  [[nodiscard]] bool has_unfinished() const;

  // These return null if there is no match.
  [[nodiscard]] JobProgress* find(const Attempt& attempt);
  [[nodiscard]] const JobProgress* find(const Attempt& attempt) const;
  /// Finds the job's attempt that is neither stopping nor over. A job has at most one.
  [[nodiscard]] JobProgress* find_current(JobId id);
  /// Finds a run that has started and has no result yet.
  [[nodiscard]] JobProgress::Active* find_running(const RunId& id);
  /// The attempt must be in the table.
  [[nodiscard]] JobProgress& at(const Attempt& attempt) { return attempts_.at(attempt); }

  JobProgress& add(Time now, const Deliver& delivery);
  void remove(const Attempt& attempt);
  /// Stores a new run, and counts it as started.
  JobProgress::Active& add_run(const RunRecord& record);
  /// Stores the result of a run. The caller then passes it to `JobProgress::note_end`.
  void save_result(const JobProgress::Active& run, const RunResult& result);
  void set_preemption(JobProgress::Active& run, const PreemptionCause& cause);
  /// Records that a run is on another node than was planned.
  void set_node(JobProgress::Active& run, const std::string& node);
  /// Records that an attempt is being stopped, and how it will end.
  void set_verdict(const AttemptEnd& verdict);

  /// Returns an attempt whose deadline has passed and that it has not returned before; null if there is none.
  JobProgress* pop_overdue(Time now);

 private:
  void watch_deadline(const JobProgress& job);

  ClusterStore store_;
  std::map<Attempt, JobProgress> attempts_;
  /// The entries of removed attempts stay until they are due.
  std::set<std::pair<Time, Attempt>> deadlines_;
};

}  // namespace fedsched
