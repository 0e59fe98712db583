// A QueuedJob is the record that a TaskQueue holds for one job, with a QueuedTask for each of its tasks. All
// parts of the queue share the one record, so that starting a task touches little memory.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <vector>

#include "common/model/gang.hpp"
#include "common/model/pieces.hpp"
#include "common/scheduling/waiting_line.hpp"

namespace fedsched {

/// A job's position in QueuedJobs. It is reused once the job has left the queue.
using JobHandle = std::uint32_t;

/// Names a task of a job in a TaskQueue. It is valid until the job leaves the queue.
struct TaskRef {
  JobHandle job = 0;
  TaskIndex task = 0;

  friend bool operator==(const TaskRef&, const TaskRef&) = default;
};

inline constexpr TaskIndex kNoTask = std::numeric_limits<TaskIndex>::max();

struct QueuedTask {
  // Counts of instances.
  std::int32_t unstarted = 0;
  std::int32_t unfinished = 0;
  /// The instances that the task's parallelism holds back. They are not `unstarted`, but their work counts.
  std::int32_t deferred = 0;
  /// The number of the instance that starts next, and how many unstarted instances are numbered consecutively
  /// from it.
  std::int32_t next_instance = 0;
  std::int32_t in_range = 0;
  /// That of those instances.
  InstanceHistory history = {};
  /// Tasks with the same demand and kind fit or fail together.
  std::uint32_t kind = 0;
  /// The position of its gang in the job's `gangs`; kNoTask unless that gang has other tasks too.
  TaskIndex gang = kNoTask;

  std::size_t parents_left = 0;
  PoolId pool = 0;
  /// How long an instance is expected to run: the mean of the `ended` ones if there are any. Until then it is
  /// revised as instances overrun.
  Time expected = 0;
  std::int32_t ended = 0;
  /// The longest expected path from the task's start to the job's end, in seconds.
  double path = 0;

  /// Set by ReadyTasks: the task's place in the order of becoming ready, and the next task of its lane.
  std::uint64_t sequence = 0;
  TaskIndex next_in_lane = kNoTask;
  /// Set by TaskRanker: whether one instance goes ahead of everything, to measure how long the rest will
  /// take, and whether the order wants room reserved for the task.
  bool probing = false;
  bool reserves = false;
};

struct QueuedJob {
  /// A lane lists a job's ready tasks of one shape and one rank, in the order in which they became ready.
  /// Only the first is in the WaitingLine, so a job with many like tasks is cheap to rank again.
  struct Lane {
    TaskIndex first = 0;
    TaskIndex last = 0;
    /// A stuck lane has no entry in the line.
    bool stuck = false;
    WaitingLine::Handle entry = 0;
  };
  /// A lane's shape, and its only task, or kNoTask if the order gives all of a job's tasks one rank.
  using LaneKey = std::pair<WaitingIndex::Shape, TaskIndex>;

  JobPtr job;
  /// Set for a job that came with a limit to fixed nodes: `job` is then this copy, which can lose the limit.
  std::shared_ptr<Job> own_copy;
  Time fixed_until = 0;
  QueueId queue = 0;
  Time max_wait = 0;
  bool paced = false;
  bool has_gang = false;
  // These three are as in its Standing.
  bool preemptible = false;
  bool firm = false;
  bool resumes = false;
  /// The gangs of several tasks.
  std::vector<Members> gangs;

  // The job's progress.
  std::vector<QueuedTask> tasks;
  std::vector<std::vector<TaskIndex>> children;
  /// The sorted ranges of unstarted instances that follow each task's current range. Only a job that has run
  /// elsewhere, lost instances or deferred some has any.
  std::vector<InstanceRange> later_ranges;
  Amounts unstarted_work;
  std::size_t unfinished_tasks = 0;
  bool started = false;
  Time last_start = 0;
  /// When the paths of the tasks that have wholly started are expected to end, in seconds.
  double started_paths_end = 0;

  // For ReadyTasks.
  std::map<LaneKey, Lane> lanes;
  /// When the job was overtaken before it came to this cluster. This counts only for its first wait here.
  Time overtaken = kNever;
  /// A job that starves does so until none of its tasks is ready.
  bool starving = false;

  // For StartRules, until the job next starts an instance: whether a rule has given it a reservation and, if
  // it starves, the earliest time for which it has had one.
  bool reserved = false;
  Time promised = kNever;

  // For TaskRanker: the paths of the ready tasks, and the work when they were last
  // ranked.
  std::multiset<double> ready_paths;
  double ranked_work = 0;

  [[nodiscard]] Tier tier() const {
    return starving ? starving_tier(whole_of(job->id)) : priority_tier(job->priority);
  }
};

}  // namespace fedsched
