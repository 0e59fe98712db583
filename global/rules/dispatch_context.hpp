#pragma once

#include <optional>

#include "global/controllers/control_loop.hpp"

namespace fedsched {

/// Why the rules send a job somewhere: so that it starts or queues there, so that it gets a reservation,
/// because a controller has stopped it to move it there, or so that it preempts there.
enum class Purpose : std::uint8_t { kRun, kReserve, kMigrate, kPreempt };

/// A DispatchContext adds what the rules may do to what a router and a control loop may.
class DispatchContext : public ControlContext {
 public:
  virtual void run_router(Router& router, const Turn& turn) = 0;
  /// Sends a job that the router did not choose.
  virtual void force_send(const RoutedJob& job, ClusterId cluster, Purpose purpose) = 0;
  /// Returns the cluster in which the job waits, if it can be called back from there now.
  [[nodiscard]] virtual std::optional<ClusterId> movable_from(const RoutedJob& job) const = 0;
  /// Recalls such a job, and sends it to that cluster if it comes back. Returns false if the job has moved
  /// too often.
  virtual bool move(const RoutedJob& job, ClusterId to, Purpose purpose) = 0;
  /// Sends a command that changes no job's stage, such as an Inquiry.
  virtual void tell(ClusterId cluster, Command command) = 0;
  /// Returns how many commands this round has.
  [[nodiscard]] virtual std::size_t command_count() const = 0;
};

}  // namespace fedsched
