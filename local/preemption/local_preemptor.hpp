#pragma once

#include <set>

#include "local/preemption/promises.hpp"
#include "local/preemption/victim_search.hpp"

namespace fedsched {

/// A LocalPreemptor is a cluster's side of preemption; see common/model/preemption.hpp. It makes the offers,
/// and carries out the one that is taken: it marks the victims, and promises their room.
class LocalPreemptor {
 public:
  /// All four must outlive it.
  LocalPreemptor(NodePool& nodes, TaskQueue& queue, RunningLaunches& launches, TaskStarter& starter)
      : nodes_(nodes),
        queue_(queue),
        launches_(launches),
        reservations_(starter.rules().reservations()),
        promises_(nodes, queue, starter) {}

  [[nodiscard]] Promises& promises() { return promises_; }
  [[nodiscard]] const Promises& promises() const { return promises_; }

  void set_inquiry(PreemptionInquiry inquiry) { inquiry_ = std::move(inquiry); }
  /// Makes room for the contender if it waits here and that is possible. Appends the launches to stop.
  void preempt(Time now, const Preempt& order, std::vector<Preemption>& preemptions);

  /// Notes that a job which has started may have instances that wait.
  void note_started(JobId job) {
    if (knows_started_) started_.insert(job);
  }
  /// Notes that any such job may.
  void forget_started() { knows_started_ = false; }

  /// When an offer may change or a promise lapses, if nothing happens before.
  [[nodiscard]] Time wake_time() const { return std::min(next_victim_, promises_.next_lapse()); }
  void advance(Time now) {
    if (next_victim_ <= now) next_victim_ = kNever;
  }
  void report(Time now, PreemptionState& state);

 private:
  /// The contender's task, if it is ready here and some of it has no promise.
  [[nodiscard]] std::optional<TaskRef> find_waiting(Time now, const Contender& contender) const;
  std::optional<PreemptionPlan> plan(Time now, const PreemptionTerms& terms, Contender contender);
  /// The nodes as they will be once the preemptions that are under way are over.
  [[nodiscard]] NodePool nodes_afterwards(Time now) const;
  [[nodiscard]] std::vector<NodeId> usable_nodes(const Contender& contender, const Unit& unit) const;
  void list_waiting(PreemptionState& state);

  const NodePool& nodes_;
  TaskQueue& queue_;
  RunningLaunches& launches_;
  const Reservations& reservations_;
  Promises promises_;

  PreemptionInquiry inquiry_;
  /// When the next preemptible launch will have run for the minimum time.
  Time next_victim_ = kNever;
  /// Includes the jobs that have started and have unstarted instances, if `knows_started_`. That is first
  /// needed when preemptible work runs.
  std::set<JobId> started_;
  bool knows_started_ = false;
};

}  // namespace fedsched
