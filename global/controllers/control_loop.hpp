// The control loop connects a Controller to the global agent.
#pragma once

#include <memory>

#include "global/controllers/controller.hpp"
#include "global/router.hpp"

namespace fedsched {

/// A ControlContext adds what a control loop may do to what a router may.
class ControlContext : public RoutingContext {
 public:
  /// Of the jobs running at `from` that `to` can hold and that have never moved, moves the one that started
  /// last. Returns when that job started, or nothing if there is no such job.
  virtual std::optional<Time> migrate(ClusterId from, ClusterId to) = 0;
  virtual void scale(ClusterId cluster, const Scale& change) = 0;
};

/// A ControlLoop shows a controller the federation once in each period, and carries out its action.
class ControlLoop {
 public:
  explicit ControlLoop(std::unique_ptr<Controller> controller) : controller_(std::move(controller)) {}

  /// Call it after the router, in every round in which nothing was sent. `has_jobs` is whether any job is
  /// unfinished.
  void run(ControlContext& context, bool has_jobs);
  /// Returns kNever while the loop rests: before the first job, and after an hour without jobs or changes.
  [[nodiscard]] Time wake_time() const { return resting_ ? kNever : due_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  void observe(const RoutingContext& context);
  /// Returns whether the action changed anything.
  bool carry_out(const ControlAction& action, ControlContext& context);
  bool scale(std::int64_t nodes, ControlContext& context);

  std::unique_ptr<Controller> controller_;
  Observation seen_;
  /// The clusters from the least loaded up, as last observed.
  std::vector<ClusterId> by_load_;
  Time due_ = 0;
  bool resting_ = true;
  /// How many periods in a row have passed without jobs and without a change.
  std::int64_t quiet_ = 0;
  Counts counts_;

  // The state at the last round, from which the observation's sums grow:
  Time time_ = 0;
  double waiting_jobs_ = 0;
  double idle_watts_ = 0;
};

}  // namespace fedsched
