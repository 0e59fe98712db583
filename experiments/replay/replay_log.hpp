// A ReplayLog is the stream of records that a replay produces: which instances ran where and when, and
// samples of the clusters' state. Every metric and output file is computed from it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/model/federation.hpp"
#include "common/model/job.hpp"
#include "common/model/preemption.hpp"
#include "common/model/reason.hpp"
#include "global/prediction/start_forecast.hpp"
#include "local/placer.hpp"

namespace fedsched {

/// A Run is `count` instances of one task that ran on one node over the same period.
struct Run {
  JobId job = 0;
  TaskIndex task = 0;
  std::int32_t first_instance = 0;
  std::int32_t count = 0;
  ClusterId cluster = 0;
  NodeId node = 0;
  DeviceSet devices = 0;
  Time start = 0;
  Time end = 0;

  friend bool operator==(const Run&, const Run&) = default;
};

/// A ClusterSample is a cluster's state from this time until its next sample.
struct ClusterSample {
  Time time = 0;
  ClusterId cluster = 0;
  Resources used;
  std::int64_t ready_instances = 0;
};

/// A HeldSample is how many jobs the global agent holds, from this time until the next sample.
struct HeldSample {
  Time time = 0;
  std::uint64_t jobs = 0;
};

/// A Refusal names a job that no cluster can ever run.
struct Refusal {
  JobId job = 0;
  std::string reason;
};

/// A NodeSample is a node's actual usage from this time until its next sample.
struct NodeSample {
  Time time = 0;
  ClusterId cluster = 0;
  NodeId node = 0;
  Usage usage{};
};

/// A PowerSample records that a node was powered off or on. Only elastic nodes begin as off.
struct PowerSample {
  Time time = 0;
  ClusterId cluster = 0;
  NodeId node = 0;
  bool parked = false;
};

/// A PlacementSample records the scores behind one placement, for `decisions.csv`.
struct PlacementSample {
  Time time = 0;
  ClusterId cluster = 0;
  PlacementNote note;
};

/// A WaitSample records why a job was waiting at this time, for `waiting.csv`.
struct WaitSample {
  Time time = 0;
  JobId job = 0;
  Reason reason;

  friend bool operator==(const WaitSample&, const WaitSample&) = default;
};

/// A PreemptedRun is a run that was stopped for another job. It lasts until its grace period is over.
struct PreemptedRun {
  Run run;
  PreemptionCause cause;

  friend bool operator==(const PreemptedRun&, const PreemptedRun&) = default;
};

/// An OptionalLog holds the records that only some replays produce.
struct OptionalLog {
  /// Instances that were stopped, and must run again.
  std::vector<Run> lost;
  std::vector<NodeSample> nodes;
  std::vector<PowerSample> power;
  std::vector<PlacementSample> placements;
  std::vector<WaitSample> waits = {};
  /// These are among the lost too.
  std::vector<PreemptedRun> preemptions = {};
  std::vector<StartForecast> forecasts = {};

  [[nodiscard]] std::size_t size() const {
    return lost.size() + nodes.size() + power.size() + placements.size() + waits.size() + forecasts.size();
  }
};

/// A ReplayLog is one chunk of the log, with each list in the order of time. A run is logged when it starts
/// or, if its end is not known by then, when it ends.
struct ReplayLog {
  std::vector<Run> runs;
  std::vector<ClusterSample> samples;
  std::vector<HeldSample> held;
  std::vector<Refusal> refusals;
  /// Whether a model's output has been unusable so far, so that a heuristic decided instead.
  bool fell_back = false;
  /// The totals since the start of the replay.
  Counts counts;
  OptionalLog extra;

  [[nodiscard]] std::size_t size() const {
    return runs.size() + samples.size() + held.size() + refusals.size() + extra.size();
  }
};

/// A LogSink receives the log chunk by chunk, so that a replay's memory does not grow with its length. It may
/// throw to end the replay.
using LogSink = std::function<void(const ReplayLog&)>;

}  // namespace fedsched
