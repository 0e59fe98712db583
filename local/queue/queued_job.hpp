// What a TaskQueue keeps of each job.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <vector>

#include "common/model/job.hpp"
#include "common/scheduling/waiting_index.hpp"
#include "local/rules/fair_queues.hpp"

namespace fedsched {

/// A task of a job in a TaskQueue. Valid until the job finishes or is withdrawn.
struct TaskRef {
  std::uint32_t job = 0;
  TaskIndex task = 0;

  friend bool operator==(const TaskRef&, const TaskRef&) = default;
};

inline constexpr TaskIndex kNoTask = std::numeric_limits<TaskIndex>::max();

/// Tasks of one shape fit or fail together.
inline WaitingIndex::Shape shape_of(const Task& task) { return {task.demand, task.kind()}; }

struct QueuedTask {
  std::int32_t unstarted = 0;
  std::int32_t unfinished = 0;
  std::size_t parents_left = 0;
  Time estimate = 0;
  double path = 0;
  /// The number of the instance that starts next, and how many unstarted ones are numbered on from it.
  std::int32_t next_instance = 0;
  std::int32_t in_range = 0;
  /// While it is ready: when it became so, and the next task of its lane.
  std::uint64_t sequence = 0;
  TaskIndex behind = kNoTask;
  bool scouting = false;
  /// Beyond its parallelism. They are not among the `unstarted`, but their work counts.
  std::int32_t deferred = 0;
};

struct QueuedJob {
  /// Its ready tasks of one shape and one rank, as they became ready. Only the first is in the index.
  struct Lane {
    WaitingIndex::Handle first = 0;
    TaskIndex last = 0;
  };
  /// A lane's shape and, unless the order gives a job's tasks one rank, its only task.
  using LaneName = std::pair<WaitingIndex::Shape, TaskIndex>;

  JobPtr job;
  std::vector<QueuedTask> tasks;
  std::vector<std::vector<TaskIndex>> children;
  std::map<LaneName, Lane> lanes;
  /// For a job that has run elsewhere or lost instances: the ranges that its tasks have not begun, sorted.
  std::vector<InstanceRange> later_ranges;
  Amounts unstarted_work;
  std::size_t unfinished_tasks = 0;
  /// For an order that plans: the paths of its ready tasks, and its work when they were last ranked.
  std::multiset<double> ready_paths;
  double ranked_work = 0;
  bool started = false;
  /// For an order that plans: when the paths of the tasks that have wholly started are expected to end.
  double due = 0;
  FairQueues::Number queue = 0;
  Time max_wait = 0;
  /// As it was assigned; only for its first wait.
  Time overtaken = kNever;
  /// Until none of its tasks is ready.
  bool starving = false;
  bool has_gang = false;
  /// Whether some task is not plain.
  bool picky = false;

  [[nodiscard]] Tier tier() const { return starving ? starving_tier(job->id) : priority_tier(job->priority); }
};

}  // namespace fedsched
