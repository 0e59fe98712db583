#pragma once

#include <set>

#include "local/daemon/attempt_table.hpp"

namespace fedsched {

/// A PendingUpdate collects what the global agent has not been told yet, for the next Update. Changes gather
/// here and not in a queue of messages, so an absent global agent costs no more memory than the attempts do.
/// Nothing in it is stored. Only the local daemon's loop thread may call it.
class PendingUpdate {
 public:
  /// `emulated` says that the executor runs no commands, which a job that has some is told when it succeeds.
  /// `runs_pods` says that a run which has started may still wait for a node.
  PendingUpdate(bool emulated, bool runs_pods) : emulated_(emulated), runs_pods_(runs_pods) {}

  /// Whether there is anything to tell.
  [[nodiscard]] bool is_due() const { return due_; }
  /// Records that the LocalAgent's summary may have changed.
  void mark_due() { due_ = true; }

  /// Call it when the attempt's first run starts, and again when it gets under way.
  void add_start(const JobProgress& job, Time time);
  void add_returned(JobId job);
  /// Makes an update due, which carries the attempt's tally, or its outcome if it has ended.
  void note_progress(const JobProgress& job);
  /// Must be called for each attempt that leaves the table.
  void forget(const Attempt& attempt) {
    ended_.erase(attempt);
    changed_.erase(attempt);
  }
  /// Begins again for a new session, in which every start and every outcome is told anew.
  void restart(AttemptTable& attempts);

  // The fields of these names in an Update. A new value makes an update due.
  void set_usage(const Usage& usage);
  void set_trouble(const std::string& trouble);
  /// Returns whether the value is new.
  bool set_unmeasured(const std::string& unmeasured);
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  /// Makes the Update around the LocalAgent's report. Outcomes that do not fit in one message stay due.
  Update take(Report report, AttemptTable& attempts);

 private:
  std::vector<AttemptEnd> take_outcomes(AttemptTable& attempts);

  bool emulated_;
  bool runs_pods_;
  bool due_ = true;
  std::vector<JobStart> starts_;
  std::vector<JobId> returned_;
  std::set<Attempt> ended_;
  std::set<Attempt> changed_;
  Usage usage_{};
  std::string trouble_;
  std::string unmeasured_;
};

}  // namespace fedsched
