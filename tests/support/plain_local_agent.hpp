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
/// No node fails.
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

 private:
  struct PlainJob;
  struct PlainTask {
    PlainJob* job = nullptr;
    TaskIndex index = 0;
    const Task* spec = nullptr;
    std::int32_t unstarted = 0;
    std::int32_t unfinished = 0;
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
  };
  struct Instance {
    PlainTask* task;
    NodeId node;
    DeviceSet devices;
    Time start;
    Time end;
  };
  struct Reservation {
    const PlainTask* holder;
    Time time;
    /// The nodes at that time, with the holder on them.
    PlainNodes later;
  };
  /// The waiting tasks, in the order in which they go.
  using Line = std::vector<PlainTask*>;

  void finish_due();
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

  [[nodiscard]] PlainNodes nodes_at(Time time) const;
  [[nodiscard]] std::optional<Reservation> reserve(const PlainTask& head) const;
  /// The room that is free now and that the reservation will not need.
  [[nodiscard]] PlainNodes spare(const Reservation& reservation) const;

  /// Whether it has room and quota, whatever is reserved.
  [[nodiscard]] bool can_start(const Line& line, const PlainTask& task) const;
  /// Lets the next task start instances. False if none may.
  bool take_turn();
  bool backfill(const Line& line, Reservation& reservation);
  /// Starts up to `most` of a turn's instances in `room`, and also enters them in `later` if that is given.
  void start(PlainTask& task, std::int32_t turn, std::int32_t most, PlainNodes room, PlainNodes* later);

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
  std::optional<Reservation> reservation_;
  std::vector<Start> starts_;
  std::uint64_t readied_ = 0;
  Time now_ = 0;
};

/// What the order ranks a task by; lower goes first. `unstarted_work` is its job's.
double plain_rank(const std::string& order, const Job& job, TaskIndex task, const Amounts& unstarted_work,
                  const Resources& capacity);

}  // namespace fedsched
