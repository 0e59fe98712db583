#pragma once

#include <memory>

#include "global/controllers/controller.hpp"
#include "global/router.hpp"

namespace fedsched {

/// What the global agent lets a control loop do, beyond what a router may.
class ControlContext : public RoutingContext {
 public:
  /// Of the jobs running at `from` that `to` can hold and that have never moved, moves the one that started
  /// last. Returns when that was, unless there is none.
  virtual std::optional<Time> migrate(ClusterId from, ClusterId to) = 0;
  virtual void scale(ClusterId cluster, const Scale& change) = 0;
};

/// Shows a controller the federation once in each period, and carries out its action.
class ControlLoop {
 public:
  explicit ControlLoop(std::unique_ptr<Controller> controller) : controller_(std::move(controller)) {}

  /// For every round, after the router's. `has_jobs` is whether any job is unfinished.
  void run(ControlContext& context, bool has_jobs);
  /// kNever while it rests: before the first job, and after an hour without jobs or changes.
  [[nodiscard]] Time wake_time() const { return resting_ ? kNever : due_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  void observe(const RoutingContext& context);
  /// Whether it changed anything.
  bool carry_out(const ControlAction& action, ControlContext& context);
  bool scale(std::int64_t nodes, ControlContext& context);

  std::unique_ptr<Controller> controller_;
  Observation seen_;
  /// From the least loaded up, as last observed.
  std::vector<ClusterId> by_load_;
  Time due_ = 0;
  bool resting_ = true;
  /// Periods without jobs and without a change.
  std::int64_t quiet_ = 0;
  Counts counts_;

  /// As of the last round, for the observation's sums.
  Time time_ = 0;
  double waiting_jobs_ = 0;
  double idle_watts_ = 0;
};

}  // namespace fedsched
