#pragma once

#include "common/model/pieces.hpp"
#include "global/daemon/job_store.hpp"
#include "global/daemon/refusals.hpp"

namespace fedsched {

/// An OpenAttempt is a job, or a piece of one, that a cluster has.
struct OpenAttempt {
  AttemptRecord record;
  ClusterId cluster = 0;
  /// As the cluster last reported it.
  Tally tally = {};
  Meter meter = {};
};

/// A LiveJob is an unfinished job that has left the Backlog, with all that its attempts have achieved so
/// far. A split job has an open attempt for each piece that is dispatched, and any other job at most one.
struct LiveJob {
  JobRecord record;
  JobSpecPtr spec;
  /// The instances that no closed attempt has ended; empty if that is all of them.
  InstanceRanges undone = {};
  /// By the id of the job or the piece.
  std::map<JobId, OpenAttempt> open = {};
  JobDetails details = {};
  Refusals refusals = {};

  /// Whether it has been cancelled or has failed, and waits only for its attempts to stop.
  [[nodiscard]] bool is_ending() const { return record.cancelling || record.failing; }
  [[nodiscard]] InstanceRanges left() const {
    return undone.empty() ? all_instances(spec->job.tasks) : undone;
  }
  [[nodiscard]] bool is_done() const { return record.succeeded + record.failed >= record.instances; }
  /// Its record, with the instances of the open attempts counted in.
  [[nodiscard]] JobRecord current_record() const;

  /// The spec to send with an Assign: that of a piece, and with what is left of `max_failed`, `deadline` and
  /// the success rules.
  [[nodiscard]] JobSpecPtr spec_for(Time now, const Job& assigned) const;
  /// Takes in what a closed attempt has achieved. `remaining` are the instances that it gives back.
  void add_results(const AttemptRecord& attempt, const AttemptEnd& outcome, const InstanceRanges& remaining);
};

}  // namespace fedsched
