// A Snapshot is all that the global agent knows of the federation at one moment, as plain data that any
// thread may read. A forecast of start times replays the future from it.
#pragma once

#include <memory>
#include <optional>

#include "global/arrival_pace.hpp"
#include "global/prediction/prediction.hpp"
#include "global/rules/dispatch_context.hpp"

namespace fedsched {

struct Snapshot {
  struct ClusterState {
    Hello hello;
    bool in_service = true;
    Resources down;
    std::vector<RoomGroup> free;
    Amounts used;
    /// The expected work that its jobs have left, and the part of that which has not started.
    Amounts outstanding_work;
    Amounts unstarted_work;
  };
  /// A job, or a piece of one.
  struct JobState {
    Portion portion;
    Prediction prediction = {};
    /// By task.
    std::vector<RunTimeDistribution> run_times = {};
    /// Set unless it is held.
    std::optional<ClusterId> cluster = std::nullopt;
    bool has_reservation = false;
    /// These two are kNever for what has not happened.
    Time started = kNever;
    Time overtaken = kNever;
  };

  Time now = 0;
  /// As in a BacklogForecast.
  double horizon_seconds = 0;
  Rules rules;
  QueueAllowances past_use;
  ArrivalPace pace;
  std::vector<ClusterState> clusters;
  /// The unfinished jobs, in the order of their submission.
  std::vector<JobState> jobs;
  /// The jobs of the last days as they were on arrival, oldest first, which tell what may come next.
  std::vector<std::shared_ptr<const JobState>> arrivals;
  /// When the latest jobs started, oldest first.
  std::vector<std::pair<JobId, Time>> starts;
};

}  // namespace fedsched
