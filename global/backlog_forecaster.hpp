#pragma once

#include <span>
#include <vector>

#include "global/arrival_pace.hpp"
#include "global/cluster_view.hpp"
#include "global/job_line.hpp"

namespace fedsched {

/// A BacklogForecaster estimates how long the federation's unfinished work will take and whether more jobs
/// are coming, for policies that plan ahead. It remembers what each cluster was last told, so that small
/// changes cost no message.
class BacklogForecaster {
 public:
  explicit BacklogForecaster(std::size_t clusters) : last_sent_(clusters) {}

  [[nodiscard]] ArrivalPace& pace() { return pace_; }
  [[nodiscard]] const ArrivalPace& pace() const { return pace_; }
  [[nodiscard]] BacklogForecast forecast(Time now, const JobLine& held,
                                         std::span<const ClusterView> clusters) const;

  /// Returns whether the forecast differs enough from the cluster's last one to be sent. If so, it counts as
  /// sent.
  [[nodiscard]] bool should_send(ClusterId cluster, const BacklogForecast& forecast);
  /// Notes that a new or restarted cluster has been told nothing.
  void reset(ClusterId cluster);

 private:
  ArrivalPace pace_;
  /// By cluster.
  std::vector<BacklogForecast> last_sent_;
};

}  // namespace fedsched
