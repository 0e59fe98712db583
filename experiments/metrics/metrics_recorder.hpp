// Metrics are the results of one replay, such as its makespan and mean job completion time (JCT). A
// MetricsRecorder computes them from the replay's log.
#pragma once

#include <string>
#include <vector>

#include "experiments/metrics/balance.hpp"
#include "experiments/metrics/bounds.hpp"
#include "experiments/metrics/cost.hpp"
#include "experiments/metrics/energy.hpp"
#include "experiments/metrics/node_balance.hpp"
#include "experiments/metrics/sharing.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

struct Unschedulable {
  std::string job;
  std::string reason;
};

struct QueueFigures {
  std::string name;
  std::int64_t jobs = 0;
  double mean_wait = 0;
  double worst_wait = 0;
  /// The queue's dominant share of the federation over the makespan.
  double share = 0;
  double p90_wait = 0;
  double mean_jct = 0;
  double cost = 0;
};

/// A job counts for the cluster in which it ran last.
struct ClusterFigures {
  std::string name;
  std::int64_t jobs = 0;
  double mean_wait = 0;
  /// Counted from the first submission.
  double last_end = 0;
  /// The mean over the makespan of the dominant share that was reserved, of all its nodes whether on or off.
  double utilization = 0;
  double node_hours = 0;
  double cost = 0;
};

/// Packing is the result of a packing test. Shares are of the GPU capacity.
struct Packing {
  static constexpr double kStep = 0.02;

  std::int64_t pods = 0;
  std::int64_t dropped = 0;
  double allocated = 0;
  /// The allocated share when the arrived demand reached each multiple of `kStep`, from 0.
  std::vector<double> curve;
};

/// Metrics cover the jobs that ran. Times are seconds.
struct Metrics {
  std::int64_t jobs = 0;
  std::int64_t instances = 0;
  std::vector<Unschedulable> unschedulable;
  /// The last end minus the first submission.
  double makespan = 0;
  /// The last submission minus the first.
  double arrival_span = 0;
  /// A job's completion time is its last end minus its submission.
  double mean_jct = 0;
  /// The 99th percentile of the completion times, by nearest rank.
  double p99_jct = 0;
  /// From a job's submission to its first start.
  double mean_wait = 0;
  double p90_wait = 0;
  double p99_wait = 0;
  double worst_wait = 0;
  /// How much longer than the least possible a job takes. Unlike the wait, it counts what preemption costs.
  double mean_delay = 0;
  /// The mean of each job's completion time over its least possible one. The divisor counts as at least 10 s,
  /// and the ratio as at least 1.
  double bounded_slowdown = 0;
  /// The share of each resource that was reserved, over the makespan. Elastic nodes count while they are on.
  Amounts utilization;
  /// The standard deviation between the clusters' dominant shares, averaged over the makespan.
  double imbalance = 0;
  Bounds bounds;
  /// Whether a model's output was unusable, so that a heuristic decided instead.
  bool fell_back = false;
  double energy_kwh = 0;
  /// A history does not say when elastic nodes were on, so `as-ran` has no costs on a federation with those.
  bool knows_cost = true;
  Costs::Share nodes;
  Costs::Share elastic_nodes;
  /// The core-seconds that stopped instances had to do again, and the largest share that such work is of all
  /// the jobs' work in any resource.
  double lost_work = 0;
  double lost_share = 0;
  std::int64_t lost_instances = 0;
  std::vector<PreemptionFigures> preemptions = {};
  GuaranteeFigures guarantees = {};
  Counts counts;
  /// These two are measured only when a figure needs them, and the second also when tasks have rates.
  std::optional<Balance> balance;
  std::optional<NodeBalance> node_balance;
  /// Sorted by name; empty if all jobs are in the default queue.
  std::vector<QueueFigures> queues = {};
  std::vector<ClusterFigures> clusters = {};
  /// Set only by a packing test, which sets nothing else.
  std::optional<Packing> packing = std::nullopt;

  /// Whether jobs kept coming for most of the time, so that the makespan says little of a policy.
  [[nodiscard]] bool has_steady_arrivals() const { return arrival_span > bounds.makespan / 2; }
};

/// A MetricsRecorder is given each chunk of a replay's log, and then returns the Metrics.
class MetricsRecorder {
 public:
  /// Both arguments must outlive the recorder.
  MetricsRecorder(const Workload& workload, const Federation& federation);

  void add(const ReplayLog& log);

  // Once the log has ended:
  [[nodiscard]] Metrics metrics() const;
  /// The spans of the jobs that ran, in the order of their submission.
  [[nodiscard]] std::vector<JobSpan> spans() const;

 private:
  void add(const ClusterSample& sample);
  [[nodiscard]] std::vector<QueueFigures> by_queue(double makespan, const Costs& costs) const;
  [[nodiscard]] std::vector<ClusterFigures> by_cluster(Time first, Time last, const Costs& costs) const;

  const Workload& workload_;
  const Federation& federation_;
  std::vector<JobSpan> spans_;
  std::vector<Unschedulable> unschedulable_;
  std::int64_t instances_ = 0;
  bool fell_back_ = false;
  Counts counts_;
  EnergyMeter energy_;
  CostMeter costs_;
  LossMeter losses_;

  std::vector<Resources> capacities_;
  /// Each cluster's dominant share since `time_`, and the sums that give their deviation.
  std::vector<double> shares_;
  /// For each cluster: when its share last changed, and its share x seconds until then.
  std::vector<std::pair<Time, double>> share_seconds_;
  /// Amounts x seconds; empty without elastic nodes.
  std::vector<Amounts> work_by_cluster_;
  double sum_ = 0;
  double squares_ = 0;
  Time time_ = 0;
  double imbalance_seconds_ = 0;
};

/// Returns the jobs' completion times in seconds, ascending.
std::vector<double> completion_times(const std::vector<JobSpan>& spans);

}  // namespace fedsched
