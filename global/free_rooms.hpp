#pragma once

#include <optional>
#include <vector>

#include "common/model/messages.hpp"
#include "common/scheduling/backfill.hpp"
#include "global/routed_job.hpp"

namespace fedsched {

/// Which of a cluster's free room a job may count on.
enum class RoomUse : std::uint8_t {
  /// All that is free, whatever is reserved.
  kFree,
  /// What the reservations leave to the job.
  kUnreserved,
  /// Of that, what the tasks that wait in the cluster do not need, or where the job can start whole.
  kOpen,
  /// Of that, what is on fixed nodes.
  kOpenOnFixedNodes,
  /// Of that, what is on nodes without GPUs.
  kOpenWithoutGpus,
  /// What is open even to a job that does not start whole.
  kUnneeded
};

/// FreeRooms are the global agent's picture of the room on one cluster's nodes: what the cluster last
/// reported, less what the jobs that were sent since will take.
class FreeRooms {
 public:
  /// Begins with empty nodes.
  explicit FreeRooms(std::vector<NodeKind> kinds);

  void update(const Summary& summary);
  /// Sets the resource that the cluster's waiting tasks are shortest of, if they want more than there is.
  /// They need all of it that comes free on their nodes.
  /// It is a position in `kResourceFields` or, if `name` is given, that named resource.
  void set_backlog(std::optional<std::size_t> resource, const std::string* name = nullptr);
  [[nodiscard]] bool has_elastic_nodes() const { return has_elastic_nodes_; }
  [[nodiscard]] bool has_backlog() const { return backlog_.has_value(); }
  /// Takes the room for the first instances of a job.
  void take(const Task& task, std::int64_t instances);

  /// Returns the longest window of any of the job's first tasks.
  [[nodiscard]] Time window(Time now, const RoutedJob& job, RoomUse use) const;
  /// Widens `bound` to cover the windows of jobs of this tier or a later one.
  void add_to(WindowBound& bound, Time now, Tier tier, RoomUse use) const;
  /// Returns the rooms, reserved or not, on the nodes that the selector allows, or on all nodes.
  [[nodiscard]] Frontier frontier(const Selector* selector) const;
  /// Returns how many instances of the task fit, up to `most`, whatever is reserved.
  [[nodiscard]] std::int64_t count(const Task& task, std::int32_t most, RoomUse use) const;
  /// Returns how many instances of the job's first task could start now, up to `most`.
  [[nodiscard]] std::int64_t count_startable(Time now, const RoutedJob& job, std::int32_t most) const;
  [[nodiscard]] const std::vector<RoomGroup>& groups() const { return groups_; }
  [[nodiscard]] const std::vector<PlannedStart>& reservations() const { return reservations_; }
  /// Returns a reservation that keeps the job from room that it fits, or null.
  [[nodiscard]] const PlannedStart* reservation_against(const RoutedJob& job) const;

 private:
  struct Request {
    Tier tier = 0;
    RoomUse use = RoomUse::kFree;
    /// How many instances must fit a node for the job to use it beside a backlog; 0 if it may not.
    std::int32_t together = 0;
    /// The most instances that are counted on one node.
    std::int32_t most = 1;
  };

  [[nodiscard]] bool allows(const RoomGroup& group, const Task& task) const;
  [[nodiscard]] Resources room_of(const RoomGroup& group, RoomUse use, bool starts_whole) const;
  /// Returns the group's reservation if it holds against a job of this tier, and else null.
  [[nodiscard]] const PlannedStart* reservation_of(const RoomGroup& group, Tier tier, RoomUse use) const;
  [[nodiscard]] Time window_of_gang(Time now, const Unit& gang, const Request& request) const;
  [[nodiscard]] Fit fit(Time now, const RoomGroup& group, const Task& task, const Request& request) const;

  std::vector<NodeKind> kinds_;
  bool has_taints_ = false;
  bool has_elastic_nodes_ = false;
  std::vector<RoomGroup> groups_;
  std::vector<PlannedStart> reservations_;
  std::optional<std::size_t> backlog_;
  std::string backlog_name_;
};

}  // namespace fedsched
