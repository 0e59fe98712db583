#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "local/local_decision.hpp"
#include "local/placer.hpp"
#include "local/rules/start_rules.hpp"
#include "local/running_launches.hpp"

namespace fedsched {

/// A TaskStarter runs a cluster's scheduling rounds. A round is a series of placements: the StartRules name a
/// task and the nodes that it may use, the Placer chooses among those nodes, and the result becomes launches.
///
/// A placement is pending while its placer waits for scores from the policy service. Nothing else starts
/// until the answer or the deadline has come, or the placement is cancelled.
class TaskStarter {
 public:
  /// The time of a round, and the lists to which it appends.
  struct Round {
    Time now;
    LocalDecision& decision;
    /// The jobs whose first instances have started.
    std::vector<JobId>& started_jobs;
  };

  /// All that is passed by reference must outlive the starter.
  TaskStarter(NodePool& nodes, ElasticNodes& elastic, const Monitor& monitor, TaskQueue& queue,
              RunningLaunches& launches, std::unique_ptr<Placer> placer);
  TaskStarter(const TaskStarter&) = delete;
  TaskStarter& operator=(const TaskStarter&) = delete;

  [[nodiscard]] Placer& placer() { return *placer_; }
  [[nodiscard]] StartRules& rules() { return rules_; }
  [[nodiscard]] const StartRules& rules() const { return rules_; }
  void set_launch_scope(LaunchScope launch_scope) { launch_scope_ = launch_scope; }
  void set_forecast(const BacklogForecast& forecast) { forecast_ = forecast; }
  /// See `LocalAgent::keep_scorecards`.
  void keep_scorecards() { placement_.record_scores_into(scorecard_); }
  [[nodiscard]] const Scorecard& scorecard(LaunchId id) const { return scorecards_.at(id); }

  /// Starts all that can start, or as much as comes before a placement that must wait for scores.
  void run(const Round& round);

  /// Starts instances of the job's ready tasks in slots that are reserved for them.
  void launch_all(const Round& round, JobHandle job, const TaskSlots& slots);

  [[nodiscard]] bool awaits_scores() const { return pending_.has_value(); }
  /// When the pending placement goes on without scores; kNever if none is pending.
  [[nodiscard]] Time deadline() const {
    return pending_ ? pending_->deadline : rules_.reservations().next_deadline();
  }
  /// Keeps the scores for the next round, if they answer the pending placement's request.
  void answer(std::uint64_t request, std::vector<float> scores);

  /// Cancels the pending placement and the reservations, which counted on room that may be gone.
  void note_nodes_changed() {
    pending_.reset();
    rules_.reservations().clear();
  }
  /// Cancels the pending placement if its queue's allowance no longer covers it.
  void note_allowances_changed();
  /// Cancels the reservations, and the pending placement if it is for this job.
  void note_job_left(JobId job);

 private:
  struct PendingPlacement {
    TaskRef ref;
    JobId job = 0;
    Time deadline = 0;
    std::optional<std::vector<float>> scores;
  };

  /// Carries out the placement that the rules have begun. Returns false if it is left pending.
  bool place(const Round& round, TaskRef ref);
  /// Returns false if the placement stays pending.
  bool resume(const Round& round, const PendingPlacement& pending);
  /// Ends the placement, and divides its slots into launches.
  void commit(const Round& round, TaskRef ref);
  /// Starts the slot's node if it is off, and returns when it takes work.
  Time boot(const Round& round, const Slot& slot);
  /// Makes as many launches of one slot as it needs. They begin to run at `start`.
  void launch_slot(const Round& round, TaskRef ref, const Slot& slot, Time start);
  void launch(const Round& round, TaskRef ref, std::span<const Slot> slots, Time start);

  NodePool& nodes_;
  ElasticNodes& elastic_;
  TaskQueue& queue_;
  RunningLaunches& launches_;
  std::unique_ptr<Placer> placer_;
  PlacementContext placement_;
  StartRules rules_;
  LaunchScope launch_scope_ = LaunchScope::kPlacement;
  BacklogForecast forecast_;
  std::optional<PendingPlacement> pending_;
  std::uint64_t last_request_ = 0;
  /// The scorecard of the placement under way.
  Scorecard scorecard_;
  std::unordered_map<LaunchId, Scorecard> scorecards_;
};

}  // namespace fedsched
