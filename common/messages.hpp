// What the global agent and a local agent say to each other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/frontier.hpp"
#include "common/job.hpp"

namespace fedsched {

/// Local to global, once: what the cluster is.
struct Hello {
  std::string name;
  Resources capacity;
  /// Of the empty nodes: tells which tasks the cluster can ever hold.
  Frontier shapes;
  std::int64_t nodes = 1;
};

/// The most rooms that a summary lists.
inline constexpr std::size_t kMaxSummaryRooms = 64;

struct PowerState {
  /// The capacity that is parked.
  Resources parked;
  std::int64_t parked_nodes = 0;
  /// Awake and empty, and not the last awake one of their group.
  std::int64_t spare_nodes = 0;
  /// What the nodes that are not parked would draw if they were idle.
  double idle_watts = 0;
};

/// A cluster's state, in a size that does not grow with its nodes or its queue.
struct Summary {
  Time time = 0;
  /// Reserved by running instances.
  Resources used;
  /// Wanted by instances that could start if there were room, but for one that a node is kept for.
  Amounts ready;
  /// Estimated amount x seconds of the instances that have not started, ready or not.
  Amounts unstarted_work;
  /// Estimated amount x seconds that the running instances have left.
  Amounts running_work;
  std::int64_t ready_instances = 0;
  /// Of the nodes now, unless kept for a task: tells which tasks could start at once.
  Frontier rooms;
  /// For each resource, the sum over the nodes with more than half of the most room that any has. It tells
  /// one free node from a hundred, which the frontier does not.
  Resources ample;

  // Only for a controller:
  /// Jobs with instances that could start if there were room.
  std::int64_t waiting_jobs = 0;
  /// The share of the nodes' network rates that is served, in the busier direction.
  double network = 0;
  PowerState power;
  /// What `ready` leaves out.
  Resources kept;
};

/// What is left of a job that was evicted.
struct Remainder {
  JobId job = 0;
  std::vector<InstanceRange> instances;
};

/// Local to global, after every change.
struct Report {
  /// How many commands the local agent has carried out. The summary includes exactly these.
  std::uint64_t acknowledged = 0;
  Summary summary;
  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  bool fell_back = false;
  // Since the last report:
  std::vector<JobId> started;
  std::vector<JobId> finished;
  /// Given up in answer to a Recall.
  std::vector<JobId> returned;
  std::vector<Remainder> evicted;
};

/// Run this job.
struct Assign {
  JobPtr job;
  /// For a job that has run elsewhere: the instances that are left, sorted. Otherwise empty.
  // NOLINTNEXTLINE(readability-redundant-member-init): so it may be left out
  std::vector<InstanceRange> remaining = {};
};

/// Give this job back, unless it has started.
struct Recall {
  JobId job = 0;
};

/// Stop this job and give back what is left of it, unless it has finished.
struct Evict {
  JobId job = 0;
};

/// Wake up to so many parked nodes or, if negative, park up to so many spare ones.
struct Scale {
  std::int64_t nodes = 0;
  /// What a held job waits for. Nodes that suit it, or a task in the queue, wake first.
  std::optional<Resources> wanted = std::nullopt;
};

/// The federation as a whole, for a policy that plans ahead.
struct Outlook {
  /// How long all unfinished work, held or sent, would take on the whole federation, by the estimates.
  double horizon_seconds = 0;
  /// Whether jobs have been coming steadily up to now, so that more are likely.
  bool arriving = false;
};

/// Global to local. Commands must arrive once each and in order.
using Command = std::variant<Assign, Recall, Outlook, Evict, Scale>;

}  // namespace fedsched
