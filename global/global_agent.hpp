#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/model/reason.hpp"
#include "common/scheduling/order.hpp"
#include "global/admission.hpp"
#include "global/controllers/control_loop.hpp"
#include "global/dispatcher.hpp"
#include "global/prediction/snapshot.hpp"
#include "global/preemption/global_preemptor.hpp"

namespace fedsched {

/// The GlobalAgent sends each job to a cluster or holds it back.
///
/// It is a state machine without I/O, for one thread. Its driver passes in submissions and reports, then
/// calls `decide` and delivers the commands, until a round has none. Time must never go back.
///
/// The agent owns the policy and the views of the clusters, and sets the order of a round. Admission says
/// where a job may go, the JobTracker follows where it is, DispatchRules say who goes first, the
/// GlobalPreemptor who may stop others, and the Dispatcher makes the commands.
class GlobalAgent {
 public:
  GlobalAgent(std::vector<Hello> clusters, std::unique_ptr<Router> router, std::unique_ptr<Order> order,
              std::unique_ptr<Controller> controller = nullptr, const Rules& rules = {});
  GlobalAgent(const GlobalAgent&) = delete;
  GlobalAgent& operator=(const GlobalAgent&) = delete;

  /// Holds a well-formed job with a new id, or returns why no cluster can ever run it. If `remaining` is
  /// given, the job has run before, and its other instances have ended.
  [[nodiscard]] std::optional<std::string> submit(JobPtr job, InstanceRanges remaining = {});
  void receive(ClusterId cluster, const Report& report);
  /// Runs one round of routing. The commands last until the next round.
  const std::vector<Dispatch>& decide(Time now);

  /// Returns when to call `decide` if nothing happens before, or kNever if there is no need.
  [[nodiscard]] Time wake_time() const {
    return std::min(
        {dispatcher_.wake_time(), control_ ? control_->wake_time() : kNever,
         held_jobs() > 0 ? std::max(jobs_.next_starvation(), dispatcher_.now()) : kNever,
         std::max(std::min(jobs_.splits().next_release(), jobs_.next_burst()), dispatcher_.now())});
  }
  /// Returns how much the summaries must say of rooms, if they arrive at once and these are all the jobs.
  [[nodiscard]] RoomDetail room_detail(std::span<const JobPtr> jobs) const;
  /// Whether a model's output, here or in a cluster, has been unusable, so that a heuristic decided instead.
  [[nodiscard]] bool fell_back() const {
    return cluster_fell_back_ || router_->fell_back() || order_->fell_back();
  }
  [[nodiscard]] Counts counts() const;
  [[nodiscard]] std::size_t held_jobs() const { return rules_.held().size(); }
  [[nodiscard]] bool has_unfinished_jobs() const { return !jobs_.empty(); }

  /// Returns the jobs that have not started, and the split ones, ascending.
  [[nodiscard]] std::vector<JobId> jobs_to_explain() const;
  /// Returns why a job waits, as of the last round, or nothing if only its cluster can say.
  [[nodiscard]] std::optional<Reason> explain(Time now, JobId id) const;

  // These are for forecasts of start times.

  /// From now on, learns run times under any order, and remembers the latest arrivals and starts.
  void keep_history();
  [[nodiscard]] Snapshot snapshot(Time now) const;
  /// Whether the job is unfinished, and nothing of it runs.
  [[nodiscard]] bool is_waiting(JobId id) const;
  /// Makes a new agent the successor of the one that took the snapshot. It has no jobs yet, and learns
  /// nothing.
  void continue_from(const Snapshot& snapshot);
  /// Takes on a job with its prediction. The next round sends it to its cluster, if it has one.
  void carry_over(const Snapshot::JobState& job);
  [[nodiscard]] BacklogForecast backlog() const { return dispatcher_.forecast(); }

  // The rest is for a live federation, whose clusters come and go.

  /// Returns why `submit` would refuse the job, if it would.
  [[nodiscard]] std::optional<std::string> refusal(const JobPtr& job);
  /// Like `submit`, for a job that was accepted before. Nodes come and go, so if none can hold the job now,
  /// it waits for one. Only its queue's rules can still refuse it.
  [[nodiscard]] std::optional<std::string> readmit(JobPtr job, InstanceRanges remaining);

  /// Adds a cluster, whose id is the number of clusters so far, or renews a known one. The cluster is
  /// connected then, and its commands are counted from 0. After adding a cluster, call `set_policy`.
  void join(ClusterId cluster, Hello hello);
  /// Notes that no command will reach the cluster. It keeps its jobs, and takes no more until it joins again
  /// and `set_accepts` says so.
  void disconnect(ClusterId cluster);
  /// Notes that a disconnected cluster has no jobs left, so that it no longer counts as using anything.
  void vacate(ClusterId cluster);
  /// A cluster that does not accept jobs gives back those that have not started.
  void set_accepts(ClusterId cluster, bool accepts);
  /// Replaces the policy. The new router must have the same `views` as the old one.
  void set_policy(std::unique_ptr<Router> router, std::unique_ptr<Order> order,
                  std::unique_ptr<Controller> controller);
  /// A job or a piece that a cluster has.
  struct Adopted {
    Portion portion;
    ClusterId cluster = 0;
    /// kNever if it has not started.
    Time started = kNever;
  };
  /// Takes on a job that disconnected clusters already have, as after a restart of this agent: the job itself
  /// or, if it is split, some pieces. `undone` are its instances that have not ended.
  void adopt(const JobPtr& job, const InstanceRanges& undone, std::span<const Adopted> dispatched);
  /// Holds a job or a piece again that its cluster no longer has. If `remaining` is given, the rest has
  /// ended.
  void take_back(JobId id, InstanceRanges remaining = {}) { jobs_.take_back(id, std::move(remaining)); }
  /// Returns the clusters that could ever hold a job or a piece that this agent has.
  [[nodiscard]] std::vector<ClusterId> possible_clusters(JobId id) const;
  /// Sends nothing of the job to these clusters, until the next call.
  void set_bars(JobId id, std::vector<ClusterId> barred);
  /// Learns from the end of a job or a piece, before it is removed; see `RunTimePredictor::note_end`.
  std::vector<PastRun> note_run_times(JobId id, std::span<const Time> run_times) {
    return jobs_.predictor().note_end(*jobs_.at(id).routed.job, run_times);
  }
  [[nodiscard]] RunTimePredictor& predictor() { return jobs_.predictor(); }
  /// Forgets a job that is not split, or a piece that has ended.
  void remove(JobId id) { jobs_.remove(id); }
  /// Forgets all of a job that no cluster has, and makes no more pieces of it.
  void withdraw(JobId id);
  /// From now on, `scorecard` says how the cluster was chosen for each job that the last round sent.
  void keep_scorecards() { dispatcher_.keep_scorecards(); }
  [[nodiscard]] const Scorecard& scorecard(JobId id) const { return dispatcher_.scorecard(id); }
  [[nodiscard]] std::span<const ClusterView> views() const { return clusters_; }
  [[nodiscard]] const ClusterView& view(ClusterId cluster) const { return clusters_.at(cluster); }
  [[nodiscard]] const QueueLedger& ledger() const { return ledger_; }
  [[nodiscard]] QueueLedger& ledger() { return ledger_; }

 private:
  [[nodiscard]] Prediction predict(const Job& job) const {
    return predict_job(std::max(job.submit, dispatcher_.now()), job, order_->run_times(), jobs_.predictor());
  }
  /// Returns the job with its prediction and its profile.
  [[nodiscard]] RoutedJob prepare(Portion portion, Prediction prediction) const;
  [[nodiscard]] RoutedJob prepare(const Portion& portion) const {
    return prepare(portion, predict(*portion.job));
  }
  /// Predicts the held jobs anew, if enough has been learned since the last time.
  void renew_predictions();
  void record_arrival(const JobPtr& job);
  void record_starts(const Report& report);
  /// Returns the job with its queue's defaults filled in.
  JobPtr completed(JobPtr job);
  /// Holds a job or a piece that can no longer be refused.
  void hold_accepted(const Portion& portion);
  /// Applies its queue's `burst_after` to a job. Returns whether that has outdated its profile.
  bool limit_bursting(RoutedJob& job) const;
  /// Lets the jobs use elastic nodes that have waited long enough for fixed ones.
  void allow_bursts(Time now);
  /// Sets the job's size and rank, by which it is indexed while it waits.
  void rank(RoutedJob& job);
  /// Reviews a job that is in no index and is about to be held.
  void reassess(RoutedJob& job);
  /// Reviews every job, after a cluster has gone out of service or come back.
  void review_all_jobs();

  std::vector<ClusterView> clusters_;
  Resources capacity_;
  Rules settings_;
  /// The arrivals and the starts for a Snapshot, which are kept only after `keep_history`.
  bool keeps_history_ = false;
  std::deque<std::shared_ptr<const Snapshot::JobState>> arrivals_;
  std::deque<std::pair<JobId, Time>> starts_;
  /// How many jobs must have ended before the held ones are predicted anew.
  std::int64_t next_renewal_ = 4;
  bool service_changed_ = false;
  bool cluster_fell_back_ = false;

  std::unique_ptr<Router> router_;
  std::unique_ptr<Order> order_;
  std::optional<ControlLoop> control_;

  QueueLedger ledger_;
  DispatchRules rules_;
  Admission admission_;
  JobTracker jobs_;
  BacklogForecaster forecaster_;
  Dispatcher dispatcher_;
  GlobalPreemptor preemptor_;
};

}  // namespace fedsched
