#pragma once

#include <vector>

#include "experiments/replay/replay_log.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// An EnergyMeter computes a replay's energy use from its log.
///
/// A node that is off draws nothing. Any other node draws its idle watts, and up to its busy watts in
/// proportion to its reserved share of CPU or, if it has GPUs, the mean of that and its reserved share of
/// GPU.
class EnergyMeter {
 public:
  /// The workload must outlive the meter.
  EnergyMeter(const Workload& workload, const Federation& federation);

  void add(const ReplayLog& log);
  /// The energy from the first submission, `start`, to the last `end`. Call it once the log has ended.
  [[nodiscard]] double kilowatt_hours(Time start, Time end) const;
  /// The part of that which the nodes draw just for being on. The log must have been added up to `end`.
  [[nodiscard]] double idle_kilowatt_hours(Time start, Time end) const;

 private:
  struct Draw {
    double idle = 0;
    /// Watts for each milli-core and each milli-GPU.
    double cpu = 0;
    double gpu = 0;
  };

  void add(const Run& run);

  const Workload& workload_;
  /// By cluster, then by node.
  std::vector<std::vector<Draw>> draws_;
  double idle_watts_ = 0;
  double busy_joules_ = 0;
  std::vector<PowerSample> switches_;
};

}  // namespace fedsched
