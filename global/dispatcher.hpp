#pragma once

#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "global/backlog_forecaster.hpp"
#include "global/job_tracker.hpp"

namespace fedsched {

/// A Dispatch is a command and the cluster that it is for.
struct Dispatch {
  ClusterId cluster = 0;
  Command command;
};

/// The Dispatcher turns the choices of one round into commands for the clusters.
///
/// It is the context through which routers, the rules and the control loop see the federation and act on it.
/// It checks every action, so a faulty policy throws std::logic_error and cannot misplace a job.
class Dispatcher final : public DispatchContext {
 public:
  /// All arguments must outlive it.
  Dispatcher(std::vector<ClusterView>& clusters, JobTracker& jobs, DispatchRules& rules, QueueLedger& ledger,
             BacklogForecaster& forecaster)
      : clusters_(clusters), jobs_(jobs), rules_(rules), ledger_(ledger), forecaster_(forecaster) {}

  /// Forgets the last round. With `sends_forecasts`, each cluster that has or gets work is told the backlog
  /// forecast.
  void begin_round(Time now, bool sends_forecasts);
  /// Divides the quotas anew and tells the clusters. Returns whether that may let something start.
  bool send_allowances();
  void send_forecasts();
  /// Asks the job's cluster to give it back, unless that cluster is disconnected.
  void send_recall(TrackedJob& job);

  /// Sends a held job to the cluster that will make room for so many of its units.
  void send_to_preempt(const RoutedJob& job, ClusterId cluster, std::int32_t units);
  /// Whether the job waits in a cluster that has acknowledged it, and from which it could be recalled.
  [[nodiscard]] bool is_settled(const TrackedJob& job) const;

  [[nodiscard]] const std::vector<Dispatch>& commands() const { return commands_; }
  /// Returns when the router has asked for another round, or a job may move again; or else kNever.
  [[nodiscard]] Time wake_time() const { return wake_time_; }

  /// From now on, `scorecard` says how the cluster was chosen for each job that the last round sent.
  void keep_scorecards() { keeps_scorecards_ = true; }
  [[nodiscard]] const Scorecard& scorecard(JobId id) const { return scorecards_.at(id); }

  // RoutingContext:
  [[nodiscard]] Time now() const override { return now_; }
  [[nodiscard]] std::span<const ClusterView> clusters() const override { return clusters_; }
  [[nodiscard]] const Turn& turn() const override { return *turn_; }
  [[nodiscard]] const JobLine& held() const override { return rules_.held(); }
  [[nodiscard]] BacklogForecast forecast() const override {
    return forecaster_.forecast(now_, rules_.held(), clusters_);
  }
  [[nodiscard]] bool federation_idle() const override;
  [[nodiscard]] const RoutedJob* unstarted_at(JobId job, ClusterId cluster) const override {
    return jobs_.unstarted_at(job, cluster);
  }
  [[nodiscard]] std::size_t open_recalls() const override { return jobs_.open_recalls(); }
  void send(const RoutedJob& job, ClusterId cluster) override;
  void recall(const RoutedJob& job) override;
  void wake_at(Time time) override;

  // ControlContext:
  std::optional<Time> migrate(ClusterId from, ClusterId to) override;
  void scale(ClusterId cluster, const Scale& change) override { tell(cluster, change); }

  // DispatchContext:
  void run_router(Router& router, const Turn& turn) override;
  void force_send(const RoutedJob& job, ClusterId cluster, Purpose purpose) override;
  [[nodiscard]] std::optional<ClusterId> movable_from(const RoutedJob& job) const override;
  bool move(const RoutedJob& job, ClusterId to, Purpose purpose) override;
  void tell(ClusterId cluster, Command command) override;
  [[nodiscard]] std::size_t command_count() const override { return commands_.size(); }

 private:
  Scorecard* next_scorecard() override { return keeps_scorecards_ ? &next_scorecard_ : nullptr; }

  /// Sends a held job, or as much of a piece as suits the cluster. It is `overruled` if the router did not
  /// choose that cluster.
  void assign(const RoutedJob& job, ClusterId cluster, Purpose purpose, bool overruled);
  /// Whether the job has not been recalled too often of late.
  [[nodiscard]] bool may_recall(const TrackedJob& job) const;
  void send_allowances_to(ClusterId cluster, bool with_job);
  void send_forecast_to(ClusterId cluster, const BacklogForecast& forecast);
  void record_scorecard(const RoutedJob& job, bool overruled);

  std::vector<ClusterView>& clusters_;
  JobTracker& jobs_;
  DispatchRules& rules_;
  QueueLedger& ledger_;
  BacklogForecaster& forecaster_;

  Time now_ = 0;
  bool sends_forecasts_ = false;
  Time wake_time_ = kNever;
  /// When jobs that have been recalled too often may move again.
  std::set<Time> pause_ends_;
  std::vector<Dispatch> commands_;
  /// Null unless a router is running.
  const Turn* turn_ = nullptr;
  /// The job that must start wherever the router sends it: the first in line for free room, which would
  /// otherwise be moved to that room at once.
  const RoutedJob* must_start_ = nullptr;

  bool keeps_scorecards_ = false;
  Scorecard next_scorecard_;
  std::unordered_map<JobId, Scorecard> scorecards_;
};

}  // namespace fedsched
