// A History is how a replay went over time, as the series that the report's charts draw. A HistoryRecorder
// builds it from the log, in a size that does not depend on the number of instances.
#pragma once

#include <map>
#include <vector>

#include "experiments/metrics/metrics_recorder.hpp"
#include "experiments/metrics/time_grid.hpp"

namespace fedsched {

/// A Series has a mean for each step of time.
using Series = std::vector<double>;

struct ClusterHistory {
  /// The dominant share that is reserved.
  Series utilization;
  Series ready_instances;
  /// For each band of neighbouring nodes, the reserved share of the scarcest resource.
  std::vector<Series> bands;
  std::string name;
};

struct QueueHistory {
  std::string name;
  /// The queue's dominant share of the federation.
  Series share;
};

/// A LastJob is one of the jobs that decided the makespan.
struct LastJob {
  JobSpan span;
  /// Why it ended so late, in whole sentences.
  std::string why;
};

/// All series of a History begin at `origin`, and have one value for each `step`.
struct History {
  /// The first submission, where the series begin.
  Time origin = 0;
  Time step = 0;
  /// The resource of which the workload needs the largest share.
  std::size_t scarcest = 0;
  std::vector<ClusterHistory> clusters;
  Series held_jobs;
  /// Every percentile of the completion times, from 0 to 100.
  std::vector<double> jct_percentiles;
  /// Jobs for the timeline chart, sampled evenly in the order of their submission.
  std::vector<JobSpan> lanes;
  /// Empty if all jobs are in the default queue. If there are many queues, the smallest are merged into one.
  std::vector<QueueHistory> queues = {};
  /// These are among the lanes.
  std::vector<LastJob> last_jobs = {};
};

class HistoryRecorder {
 public:
  /// `workload` must outlive the recorder.
  HistoryRecorder(const Workload& workload, const Federation& federation);

  void add(const ReplayLog& log);
  /// For the two arguments, see `last_jobs`.
  [[nodiscard]] History history(const std::vector<JobSpan>& spans, std::span<const JobPtr> seen) const;

 private:
  /// Where a cluster's series are in the grid, and its last sample.
  struct ClusterRows {
    Resources capacity;
    /// The next row holds the ready instances, and the rows after that the bands.
    std::size_t utilization_row = 0;
    std::vector<std::uint32_t> row_of_node;
    std::vector<double> band_capacity;
    ClusterSample last;
    std::string name;
  };

  static constexpr std::size_t kHeldRow = 0;
  std::size_t lay_out(const Federation& federation);
  /// Gives the queues their rows, from `row` on, and returns the first row after them.
  std::size_t lay_out_queues(std::size_t row);

  const Workload& workload_;
  const Federation& federation_;
  Time origin_;
  std::size_t scarcest_;
  std::vector<ClusterRows> clusters_;
  Resources capacity_;
  /// By job: the first of its queue's rows, one for each resource.
  std::vector<std::uint32_t> queue_row_;
  std::vector<std::pair<std::string, std::size_t>> queues_;
  HeldSample last_held_;
  TimeGrid grid_;
};

}  // namespace fedsched
