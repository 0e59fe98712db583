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

/// One or more identical instances. There is no true duration here: agents and policies cannot know it.
struct Task {
  std::string name;
  /// For each instance.
  Resources demand;
  std::int32_t instances = 1;
  Time estimate = 0;
  /// A task submitted later than its job waits until this moment.
  Time not_before = 0;
  /// The tasks that must end first.
  std::vector<TaskIndex> after;
  /// For each instance, at full speed.
  Rates rates = {};
  /// Its instances start together or not at all.
  bool gang = false;
  /// The nodes that it may run on.
  Selector selector = {};
  /// The most of its instances that run at once. Only a live job has a limit, and then it is no gang.
  std::int32_t parallelism = kAnyNumber;

  /// The fewest instances that can start.
  [[nodiscard]] std::int32_t unit() const { return gang ? instances : 1; }
  /// Whether it can start on any node with room for one instance.
  [[nodiscard]] bool plain() const { return unit() == 1 && selector.empty(); }
  /// 0 if it is plain, and else a hash of what makes it otherwise.
  [[nodiscard]] std::uint32_t kind() const;

  /// Estimated amount x seconds for `count` instances.
  [[nodiscard]] Amounts work(std::int32_t count) const {
    return to_amounts(demand) * (to_seconds(estimate) * count);
  }
  friend bool operator==(const Task&, const Task&) = default;
};

/// A graph of tasks that runs wholly in one cluster.
struct Job {
  JobId id = 0;
  std::string name;
  Time submit = 0;
  std::vector<Task> tasks;
  /// Higher goes first.
  std::int32_t priority = 0;
  std::string queue = kDefaultQueue;
  /// By name. Empty allows all.
  std::vector<std::string> allowed_clusters = {};
  std::vector<std::string> preferred_clusters = {};
  /// Instead of the federation's.
  std::optional<Time> max_wait = std::nullopt;
  /// Whether it may be stopped, to run again in another cluster.
  bool movable = true;
  /// Whether its tasks name container images.
  bool has_images = false;

  [[nodiscard]] std::int64_t instances() const;
  friend bool operator==(const Job&, const Job&) = default;
};

/// Instances of one task, numbered from `first`.
struct InstanceRange {
  TaskIndex task = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;

  friend auto operator<=>(const InstanceRange&, const InstanceRange&) = default;
};

using JobPtr = std::shared_ptr<const Job>;

/// For each task, the tasks that come after it.
std::vector<std::vector<TaskIndex>> children_of(const Job& job);
/// Parents before children. Tasks on or behind a cycle are left out.
std::vector<TaskIndex> topological_order(const Job& job);
/// Tasks that each come after the next, the last after the first; empty when there is no cycle.
std::vector<TaskIndex> find_cycle(const Job& job);
/// Whether the agents can run it: it has tasks, sound amounts, known parents and no cycle.
bool well_formed(const Job& job);

/// For each task, the longest path from its start to the job's end, given each task's length.
std::vector<Time> paths_to_end(const Job& job, std::vector<Time> lengths);
/// The same by the tasks' estimates.
std::vector<Time> estimated_paths(const Job& job);

/// What routing needs to know about a job, all from estimates.
struct JobProfile {
  Amounts work;
  Time critical_path = 0;
  /// Of the task that has the most.
  std::int32_t most_instances = 0;
  /// The sum over every instance of the first tasks: of those without parents, the ones submitted first.
  Amounts first_demand;
  /// The first tasks' distinct demands, without those that can only fit where a smaller one does.
  std::vector<Resources> first_shapes;
  /// The shortest estimate of the first tasks.
  Time first_estimate = 0;
  /// Copies of the first tasks, unless all of them are plain.
  std::vector<Task> first_tasks = {};
};

JobProfile profile_of(const Job& job);

/// Whether the job has anything that only some workloads have: a priority, a queue, a gang or a constraint.
bool has_rules(const Job& job);

}  // namespace fedsched
