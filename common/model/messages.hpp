// What the global agent and a local agent say to each other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/model/frontier.hpp"
#include "common/model/job.hpp"

namespace fedsched {

/// A cluster's nodes that have the same capacity and labels.
struct NodeKind {
  Resources capacity;
  std::int64_t count = 0;
  Labels labels;
  std::int32_t max_instances = kAnyNumber;

  friend bool operator==(const NodeKind&, const NodeKind&) = default;
};

/// What a cluster's executor can run.
struct Capabilities {
  bool images = true;
  /// Tasks without an image.
  bool bare_commands = true;
  bool gpu_fractions = true;

  friend bool operator==(const Capabilities&, const Capabilities&) = default;
};

/// Local to global, once in a session: what the cluster is.
struct Hello {
  std::string name;
  Resources capacity;
  /// Of the empty nodes: tells which tasks the cluster can ever hold.
  Frontier shapes;
  std::int64_t nodes = 1;
  /// Tells which gangs and constraints it can ever meet. If empty, each shape counts as one node.
  std::vector<NodeKind> kinds = {};
  Capabilities capabilities = {};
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

/// One queue in one cluster.
struct QueueLoad {
  std::string name;
  Resources used;
  /// Wanted by its ready instances, and by all that have not started.
  Amounts ready;
  Amounts unstarted;
  // Only if something of it is ready:
  bool waits = false;
  std::int32_t lowest_priority = 0;
  /// The task that is first in line, and what it needs to start.
  Tier first_tier = 0;
  JobId first_job = 0;
  Amounts first_need;

  friend bool operator==(const QueueLoad&, const QueueLoad&) = default;
};

/// What a reservation leaves to other jobs. One that ends by `until` may use all the room there is.
struct Backfill {
  Time until = 0;
  /// For any other: the rooms, and their sum.
  Frontier rooms;
  Resources total;
  std::string holder;

  friend bool operator==(const Backfill&, const Backfill&) = default;
};

/// A cluster's state, in a size that does not grow with its nodes or its queue.
struct Summary {
  Time time = 0;
  /// Reserved by running instances.
  Resources used;
  /// Wanted by instances that could start if there were room, but for those beyond a quota and those
  /// that room is kept for.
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
  /// What room is kept for.
  Resources kept;

  /// The capacity that is out of service, or that other schedulers have taken.
  Resources down = {};
  /// If the cluster has labels, and lists its rooms: those of each kind of node.
  std::vector<Frontier> rooms_by_kind = {};
  std::optional<Backfill> backfill = std::nullopt;
  /// Once it has been sent QueueAllowances: the queues that have jobs there.
  std::vector<QueueLoad> queues = {};
  /// The first few jobs with a task that would not fit even if all of the agent's work had ended, since nodes
  /// are cordoned, gone or other schedulers'. Such tasks do not count as `ready`.
  std::vector<JobId> stuck = {};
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
  std::vector<InstanceRange> remaining = {};
  Time max_wait = kDefaultMaxWait;
  /// When a later arrival first started past it; kNever if none has.
  Time overtaken = kNever;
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
struct BacklogForecast {
  /// How long all unfinished work, held or sent, would take on the whole federation, by the estimates.
  double horizon_seconds = 0;
  /// Whether jobs have been coming steadily up to now, so that more are likely.
  bool arriving = false;
};

struct QueueAllowance {
  std::string name;
  double weight = 1;
  /// What its instances hold in the other clusters.
  Resources elsewhere;
  /// This cluster's part of its quota. Nothing starts that would take it beyond.
  Resources allowance = kNoQuota;

  friend bool operator==(const QueueAllowance&, const QueueAllowance&) = default;
};

/// How the queues stand in the whole federation.
struct QueueAllowances {
  Resources capacity;
  std::vector<QueueAllowance> queues;

  friend bool operator==(const QueueAllowances&, const QueueAllowances&) = default;
};

/// Global to local. Commands must arrive once each and in order.
using Command = std::variant<Assign, Recall, BacklogForecast, Evict, Scale, QueueAllowances>;

}  // namespace fedsched
