#pragma once

#include <list>
#include <map>
#include <tuple>

#include "common/model/messages.hpp"
#include "tests/support/plain_cluster.hpp"

namespace fedsched {

/// A Start says when an instance of which job and task started, and on which cluster, node and devices.
using Start = std::tuple<Time, JobId, TaskIndex, ClusterId, NodeId, DeviceSet>;

/// A PlainLocalAgent is one cluster of the plain scheduler: a local agent and its executor, written to be
/// obviously right. It keeps the rules of docs/rules.md, and for each decision scans every task and node and
/// adds everything up anew.
///
/// It knows the orders fifo, shortest, longest and easy, and the commands Assign, Recall and QueueAllowances.
/// No node fails, fair share has no memory, and no job waits for the default `max_wait`.
class PlainLocalAgent {
 public:
  /// `cluster` and the true `durations`, by job and task, must outlive it.
  PlainLocalAgent(ClusterId id, const Cluster& cluster, std::string order, PlainPlacer placer,
                  const std::vector<std::vector<Time>>& durations);

  /// Ends the instances that are due, carries out the commands, and returns what then starts.
  std::vector<Start> step(Time now, const std::vector<Command>& commands);
  /// When an instance next ends or a task's own submit time comes; kNever if neither will.
  [[nodiscard]] Time next_event() const;

  [[nodiscard]] const PlainNodes& nodes() const { return nodes_; }
  /// What the running and the ready instances want.
  [[nodiscard]] Resources demand() const;
  /// Whether some ready task could use the node if it were empty.
  [[nodiscard]] bool is_wanted(const PlainNode& node) const;

 private:
  struct PlainJob;
  struct PlainTask {
    PlainJob* job = nullptr;
    TaskIndex index = 0;
    const Task* spec = nullptr;
    std::int32_t unstarted = 0;
    std::int32_t unfinished = 0;
    Time expected = 0;
    /// Whether its parents have ended.
    bool unblocked = false;
    /// Its place in the order in which tasks became ready, from 1; 0 until then.
    std::uint64_t sequence = 0;

    [[nodiscard]] bool waits() const { return sequence > 0 && unstarted > 0; }
  };
  struct PlainJob {
    Assign assign;
    std::vector<PlainTask> tasks;
    /// When a later arrival first started during its present wait.
    Time overtaken = kNever;
    bool starves = false;
    bool started = false;
    /// Until its next start: whether a rule has given it a reservation, and the earliest one that it has had
    /// while starving.
    bool reserved = false;
    Time promised = kNever;
  };
  struct Instance {
    PlainTask* task;
    NodeId node;
    DeviceSet devices;
    Time start;
    Time end;
    Time expected_end;
    /// Whether it has outlasted its task's estimate.
    bool overdue = false;
  };
  /// A node that is reserved from `time` on. `spare` is the node at that time, with the holder on it; none if
  /// it is drained.
  struct Hold {
    Time time;
    std::optional<PlainNode> spare;
    bool holder_wants_gpus;
  };
  /// The waiting tasks, in the order in which they go.
  using Line = std::vector<PlainTask*>;

  void finish_due();
  void revise_overruns();
  void receive(const Command& command);
  void unblock(PlainJob& job);

  static Tier tier(const PlainTask& task);
  [[nodiscard]] QueueAllowance terms(const PlainTask& task) const;
  [[nodiscard]] Resources used_by_queue(const PlainTask& task) const;
  [[nodiscard]] double weighted_share(const PlainTask& task) const;
  Line line_up();
  /// How many instances of the task its queue's quota lets start.
  [[nodiscard]] std::int32_t within_quota(const Line& line, const PlainTask& task) const;
  /// How many it may start before its queue's share passes another's.
  [[nodiscard]] std::int32_t within_share(const Line& line, const PlainTask& task) const;

  /// The first task of each pool.
  [[nodiscard]] Line heads_of(const Line& line) const;
  [[nodiscard]] bool wants_reservation(const PlainTask& head) const;
  /// The nodes once all that is expected to end by then has ended. Those that are reserved take nothing.
  [[nodiscard]] PlainNodes nodes_at(Time time, bool without_overdue = false) const;
  void reserve(const PlainTask& head);
  /// The nodes, with the limits that the reservations and the GPU nodes set for the task.
  [[nodiscard]] PlainNodes room_for(const PlainTask& task) const;

  [[nodiscard]] bool can_start(const Line& line, const PlainTask& task) const;
  /// Lets the next task start instances. False if none may.
  bool take_turn();
  void start(const Line& line, PlainTask& task);

  ClusterId id_;
  const Cluster& cluster_;
  std::string order_;
  PlainPlacer placer_;
  const std::vector<std::vector<Time>>& durations_;
  PlainNodes nodes_;
  std::map<JobId, PlainJob> jobs_;
  std::list<Instance> running_;
  /// The federation's capacity once the global agent has told it, and until then the cluster's.
  Resources capacity_;
  std::map<std::string, QueueAllowance> queues_;
  std::map<NodeId, Hold> holds_;
  std::vector<Start> starts_;
  std::uint64_t readied_ = 0;
  Time now_ = 0;
};

/// What the order ranks a task by; lower goes first. `unstarted_work` is its job's.
double plain_rank(const std::string& order, const Job& job, TaskIndex task, const Amounts& unstarted_work,
                  const Resources& capacity, const std::vector<Time>& predicted = {});

}  // namespace fedsched
