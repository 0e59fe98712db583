// These are the scheduling messages between the global agent and a local agent, in replays and live alike. A
// local agent sends one Hello and then Reports; the global agent sends Commands. A *room* is a node's free
// resources; see Resources.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/model/frontier.hpp"
#include "common/model/job.hpp"
#include "common/model/preemption.hpp"

namespace fedsched {

/// A NodeKind stands for all of a cluster's nodes that have the same capacity, labels and price.
struct NodeKind {
  Resources capacity;
  std::int64_t count = 0;
  Labels labels;
  std::int32_t max_instances = kAnyNumber;
  /// For each hour of one node.
  double price = 0;

  friend bool operator==(const NodeKind&, const NodeKind&) = default;
};

/// Capabilities say which kinds of task a cluster's executor can run.
struct Capabilities {
  bool images = true;
  /// Whether it runs tasks that have no container image.
  bool bare_commands = true;
  bool gpu_fractions = true;

  friend bool operator==(const Capabilities&, const Capabilities&) = default;
};

/// A Hello describes a cluster to the global agent, once in each session.
struct Hello {
  std::string name;
  Resources capacity;
  /// The frontier of the nodes' capacities, which tells which tasks the cluster can ever hold.
  Frontier shapes;
  std::int64_t nodes = 1;
  /// Tells which gangs and selectors the cluster can ever satisfy. If empty, each shape counts as one node.
  std::vector<NodeKind> kinds = {};
  Capabilities capabilities = {};
  /// False for an agent of the first release. That reports frontiers in place of RoomGroups, answers no
  /// inquiry, and knows nothing of preemption, named gangs and split jobs.
  bool is_current = false;
  /// The same for all agents that see the same machines; empty if the cluster shares them with none.
  std::string site = {};
};

/// The most rooms that a summary lists, unless the cluster has more kinds of nodes than that.
inline constexpr std::size_t kMaxSummaryRooms = 64;

/// How much a summary says about the nodes' rooms. Each level costs more, so a replay takes the lowest that
/// its policy and its jobs can use.
enum class RoomDetail : std::uint8_t {
  kNone,
  /// Only the rooms that fit inside no other, which tell whether one instance could start.
  kLargest,
  kAll,
  kLast = kAll
};

/// A RoomGroup is a number of nodes of one NodeKind, each of which has at least the same room.
struct RoomGroup {
  static constexpr std::int32_t kUnreserved = -1;

  /// A position in `Hello::kinds`.
  std::uint32_t kind = 0;
  /// The position in `Summary::reservations` of the reservation that holds these nodes.
  std::int32_t reservation = kUnreserved;
  Resources room;
  /// What the reservation leaves to work that runs past its start.
  Resources spare = {};
  /// How many more instances each node may run.
  std::int32_t slots = kAnyNumber;
  std::int32_t nodes = 1;
  /// Whether a task that waits in the cluster could use nodes of this kind.
  bool wanted = false;
  /// The free milli-GPUs of the partly used devices that `room` does not show, from the emptiest down.
  std::array<std::int16_t, 8> partial_gpus = {};

  friend auto operator<=>(const RoomGroup&, const RoomGroup&) = default;
};

/// A PlannedStart says when a job's waiting task will have room in a cluster, by the expected run times.
struct PlannedStart {
  JobId job = 0;
  Time time = 0;
  Tier tier = 0;
  std::string name = {};

  friend bool operator==(const PlannedStart&, const PlannedStart&) = default;
};

/// A PowerState tells a controller how much of a cluster is parked (powered down), and how much could be.
struct PowerState {
  /// The capacity that is parked.
  Resources parked;
  std::int64_t parked_nodes = 0;
  /// Nodes that could be parked: awake, empty, and not the last awake node of their group.
  std::int64_t spare_nodes = 0;
  /// What the nodes that are not parked would draw if they were idle.
  double idle_watts = 0;
};

/// A Consumption is what some of a queue's work uses and wants in one cluster.
struct Consumption {
  Resources used;
  /// The demand of the ready instances, and of all instances that have not started.
  Amounts ready;
  Amounts unstarted;
  /// The demand of the ready instances for which preemption is making room.
  Resources promised;

  friend bool operator==(const Consumption&, const Consumption&) = default;
};

/// A QueueLoad is one queue's usage and demand in one cluster, for fair share and quotas.
struct QueueLoad : Consumption {
  std::string name;
  /// The part of it that is firm; see `Standing::firm`.
  Consumption firm;
  /// The part of `used` that is being preempted.
  Resources stopping;

  // The rest is set only if the queue has a ready task.
  bool waits = false;
  std::int32_t lowest_priority = 0;
  /// The task that is first in line, and what it needs to start.
  Tier first_tier = 0;
  JobId first_job = 0;
  Amounts first_need;

  friend bool operator==(const QueueLoad&, const QueueLoad&) = default;
};

/// A Backfill describes, for an older agent, what a reservation leaves to other jobs. A job that is expected
/// to end by `until` may use all free room.
struct Backfill {
  Time until = 0;
  /// The rooms that a longer job may use, and their sum.
  Frontier rooms;
  Resources total;
  /// The name of the job that holds the reservation.
  std::string holder;

  friend bool operator==(const Backfill&, const Backfill&) = default;
};

/// A Summary is a cluster's state, in a size that does not grow with its nodes or its queue.
struct Summary {
  Time time = 0;
  /// The sum of the running instances' requests.
  Resources used;
  /// The demand of the instances that could start if there were room. It leaves out instances beyond a quota,
  /// and those that count as `blocked` or are `stuck`.
  Amounts ready;
  /// Estimated amount x seconds of the instances that have not started, ready or not.
  Amounts unstarted_work;
  /// Estimated amount x seconds that the running instances have left.
  Amounts running_work;
  std::int64_t ready_instances = 0;
  /// The nodes' present rooms, and the reservations that hold some of them.
  std::vector<RoomGroup> free = {};
  std::vector<PlannedStart> reservations = {};
  /// The answers to the last Inquiry. A job that the cluster could not reserve room for is left out.
  std::vector<PlannedStart> offers = {};
  // The next three are reported only if a controller runs.
  /// Jobs with instances that could start if there were room.
  std::int64_t waiting_jobs = 0;
  /// The share of the nodes' network rates that is served, in the busier direction.
  double network = 0;
  PowerState power;
  /// The demand of the waiting gangs, and of the instances that have a reservation. Neither takes room bit by
  /// bit as it comes free, so neither is a reason to keep other jobs out.
  Resources blocked;
  /// The capacity that is out of service, or that other schedulers have taken.
  Resources down = {};
  /// The queues that have jobs in the cluster or, with `changes_only`, those that have changed since the last
  /// summary.
  std::vector<QueueLoad> queues = {};
  bool changes_only = false;
  /// The first few jobs with a task that would not fit even if all of the agent's work had ended, because
  /// nodes are down, cordoned or filled by other schedulers.
  std::vector<JobId> stuck = {};
  PreemptionState preemption = {};

  // An older agent has these in place of `free` and `reservations`; see transport/codec/frontier_summary.hpp.
  Frontier rooms;
  Resources bulk_free;
  std::vector<Frontier> rooms_by_kind = {};
  std::optional<Backfill> backfill = std::nullopt;
};

/// A Remainder lists the instances that an evicted or preempted job still has to run.
struct Remainder {
  JobId job = 0;
  InstanceRanges instances;
};

/// A Report goes from a local agent to the global agent after every change.
struct Report {
  /// How many commands the local agent has carried out. The summary includes exactly these.
  std::uint64_t acknowledged = 0;
  Summary summary;
  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  bool fell_back = false;
  // These lists cover the time since the last report.
  std::vector<JobId> started;
  std::vector<JobId> finished;
  /// Jobs that the cluster gave back in answer to a Recall.
  std::vector<JobId> returned;
  std::vector<Remainder> evicted;
  /// For each job in `finished`, the mean run time of each task's instances; kNever if none ran here.
  std::vector<std::vector<Time>> run_times = {};
};

/// A Standing is what the global agent has worked out about a job that it dispatches.
struct Standing {
  /// Whether the job's `max_wait` is the default one, which is paced.
  bool paced = false;
  bool starving = false;
  /// Whether the job is sent to get a reservation.
  bool reserved = false;
  /// For each task, its predicted run time; empty if there is no prediction.
  std::vector<Time> predicted = {};
  bool preemptible = false;
  /// A *firm* job cannot be preempted and wants a resource that some queue is guaranteed. It must stay out of
  /// the other queues' guarantees, even while they are idle.
  bool firm = false;
  /// Whether the job has run before, so that it keeps its place ahead of the work that came later.
  bool resumes = false;

  friend bool operator==(const Standing&, const Standing&) = default;
};

/// An Assign dispatches a job to a cluster.
struct Assign {
  JobPtr job;
  /// For a piece, or a job that has run before: the instances to run. Otherwise empty.
  InstanceRanges remaining = {};
  Time max_wait = kDefaultMaxWait;
  /// When a job that was submitted later first started ahead of this one; kNever if none has.
  Time overtaken = kNever;
  Standing standing = {};
  /// Until then the job may use only fixed nodes.
  Time fixed_until = 0;
};

/// An Inquiry asks a cluster when it could start jobs that wait elsewhere. Every summary answers it, until
/// the next one replaces it.
struct Inquiry {
  struct Subject {
    /// The job, with only the tasks of the unit in question.
    JobPtr job;
    Tier tier = 0;
  };
  std::vector<Subject> subjects;
};

/// A Recall asks a cluster to give a job back, unless the job has started.
struct Recall {
  JobId job = 0;
};

/// An Evict tells a cluster to stop a job and give back what is left of it, unless the job has finished.
struct Evict {
  JobId job = 0;
};

/// A Scale tells a cluster to wake up to `nodes` parked nodes or, if that is negative, to park up to that
/// many spare ones.
struct Scale {
  std::int64_t nodes = 0;
  /// The demand of a held job. Nodes that suit this demand, or a task in the cluster's queue, wake first.
  std::optional<Resources> wanted = std::nullopt;
};

/// A BacklogForecast describes the whole federation's backlog, for an order that plans ahead.
struct BacklogForecast {
  /// How long all unfinished work, held or sent, would take on the whole federation, by the estimates.
  double horizon_seconds = 0;
  /// Whether jobs have been coming up to now, so that more are likely.
  bool arriving = false;
  /// Whether they have been coming for longer than the horizon, so that the work has no end in sight. Only
  /// the global agent goes by this.
  bool steady = false;
};

/// A QueueAllowance tells a cluster what it needs to enforce one queue's fair share and quota.
struct QueueAllowance {
  std::string name;
  double weight = 1;
  /// What the queue's instances use in the other clusters.
  Resources elsewhere;
  /// This cluster's part of the queue's quota. No instance starts that would exceed it.
  Resources allowance = kNoQuota;
  /// The queue's past use of the federation; see QueueShares.
  double past = 0;
  Resources guarantee = {};
  /// A further limit on its firm instances: this cluster's part of the queue's guarantee, and of the capacity
  /// that no queue is guaranteed.
  Resources firm_allowance = kNoQuota;

  friend bool operator==(const QueueAllowance&, const QueueAllowance&) = default;
};

/// QueueAllowances give a cluster the federation's capacity and each queue's allowance.
struct QueueAllowances {
  Resources capacity;
  std::vector<QueueAllowance> queues;
  Time half_life = 0;
  /// Whether a queue that is left out is as before. Otherwise it uses nothing elsewhere.
  bool changes_only = false;

  friend bool operator==(const QueueAllowances&, const QueueAllowances&) = default;
};

/// A Command goes from the global agent to a local agent. Commands must arrive once each and in order.
using Command = std::variant<Assign, Recall, BacklogForecast, Evict, Scale, QueueAllowances, Inquiry,
                             PreemptionInquiry, Preempt>;

}  // namespace fedsched
