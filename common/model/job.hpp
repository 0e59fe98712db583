// A Job is a graph of tasks, and a Task is a number of identical instances, each of which runs on one node.
// This is all that agents and policies know of the work: it has estimates, but no true durations or commands.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/labels.hpp"
#include "common/model/rates.hpp"
#include "common/model/resources.hpp"
#include "common/model/rules.hpp"

namespace fedsched {

/// Jobs are numbered in the order of their submission.
using JobId = std::uint64_t;
/// A task's position in its job.
using TaskIndex = std::uint32_t;

inline constexpr std::int32_t kMaxInstances = 100'000'000;

/// A Task is one or more identical instances. It has no true duration, since policies must not know that.
struct Task {
  std::string name;
  /// The resources that each instance requests.
  Resources demand;
  std::int32_t instances = 1;
  /// The user's estimate of one instance's run time, such as a time limit. The agents take it as the upper
  /// bound, and as the expected run time too until they know better.
  Time estimate = 0;
  /// A task submitted later than its job waits until this moment.
  Time not_before = 0;
  /// The task's parents: the tasks that must end before it starts.
  std::vector<TaskIndex> after;
  /// The network and disk bandwidth that each instance uses at full speed.
  Rates rates = {};
  /// Gang scheduling: the instances start together or not at all.
  bool gang = false;
  /// Selects the nodes that the task may run on.
  Selector selector = {};
  /// The most instances that may run at once. Only live jobs set a limit, and never on a gang.
  std::int32_t parallelism = kAnyNumber;

  /// How many instances must start together: all of a gang's, and otherwise one.
  [[nodiscard]] std::int32_t unit() const { return gang ? instances : 1; }
  /// Whether the task is no gang of several instances and has no selector, so that room for one instance is
  /// all that it needs.
  [[nodiscard]] bool plain() const { return unit() == 1 && selector.empty(); }
  /// 0 for a plain task, and otherwise a hash of its gang size and selector. Queues group tasks by this.
  [[nodiscard]] std::uint32_t kind() const;

  friend bool operator==(const Task&, const Task&) = default;
};

/// A Job is a graph of tasks that runs wholly in one cluster.
struct Job {
  JobId id = 0;
  std::string name;
  Time submit = 0;
  std::vector<Task> tasks;
  /// Higher goes first.
  std::int32_t priority = 0;
  /// The queue whose fair share and quota the job counts against.
  std::string queue = kDefaultQueue;
  /// Cluster names. An empty `allowed_clusters` allows every cluster.
  std::vector<std::string> allowed_clusters = {};
  std::vector<std::string> preferred_clusters = {};
  /// Overrides the federation's `Rules::max_wait`.
  std::optional<Time> max_wait = std::nullopt;
  /// Whether the job may be stopped and run again in another cluster.
  bool movable = true;
  /// Whether its tasks name container images.
  bool has_images = false;
  /// Who submitted the job; empty if that is not known. A user's past run times predict the next ones.
  std::string user = {};

  [[nodiscard]] std::int64_t instances() const;
  friend bool operator==(const Job&, const Job&) = default;
};

/// An InstanceRange is `count` instances of one task, numbered from `first`.
struct InstanceRange {
  TaskIndex task = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;

  friend auto operator<=>(const InstanceRange&, const InstanceRange&) = default;
};

using JobPtr = std::shared_ptr<const Job>;

/// Returns, for each task, the tasks that list it as a parent.
std::vector<std::vector<TaskIndex>> children_of(const Job& job);
/// Returns the tasks with parents before children. Tasks on or behind a cycle are left out.
std::vector<TaskIndex> topological_order(const Job& job);
/// Returns the tasks of one cycle: each comes after the next, and the last after the first. Empty if there is
/// no cycle.
std::vector<TaskIndex> find_cycle(const Job& job);
/// Whether the agents can run the job: it has tasks, valid amounts, known parents and no cycle.
bool well_formed(const Job& job);

/// For each task, the longest path from its start to the job's end, given each task's length.
std::vector<Time> paths_to_end(const Job& job, std::vector<Time> lengths);
/// The tasks' expected run times: `predicted` if that has one for each task, and else their estimates.
std::vector<Time> expected_run_times(const Job& job, const std::vector<Time>& predicted = {});

/// A JobProfile is what routing needs to know about a job, all computed from expected run times. A job's
/// *first tasks* are those without parents that are submitted earliest: the ones that can start on arrival.
struct JobProfile {
  /// The estimated amount x seconds of all instances.
  Amounts work;
  Time critical_path = 0;
  /// The largest number of instances in any one task.
  std::int32_t most_instances = 0;
  /// The summed demand of the first tasks' instances, as many as may run at once.
  Amounts first_demand;
  /// The first tasks' distinct demands, leaving out any demand that contains a smaller one.
  std::vector<Resources> first_shapes;
  /// The shortest expected run time of the first tasks.
  Time first_length = 0;
  /// The first tasks, which point into the job. A plain one is left out if an earlier one asks for no more.
  std::vector<const Task*> first_tasks = {};
  /// How many instances of the first of these would ask for all of `first_demand`.
  std::int32_t first_instances = 1;
};

JobProfile profile_of(const Job& job, const std::vector<Time>& predicted = {});

/// Whether the job sets a priority, a queue, a `max_wait`, a gang, or a constraint on clusters or nodes.
bool has_rules(const Job& job);

}  // namespace fedsched
