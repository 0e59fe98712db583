// A Job is a graph of tasks. This is all that agents and policies know of the work: it has estimates, but no
// true durations or commands.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/model/instances.hpp"
#include "common/model/rules.hpp"
#include "common/model/task.hpp"

namespace fedsched {

/// Jobs are numbered in the order of their submission.
using JobId = std::uint64_t;
/// A Job runs in one cluster at a time, unless it is split.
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
  /// Whether it may be stopped for other work. If this is not set, its queue says.
  std::optional<bool> preemptible = std::nullopt;
  /// Whether its instances may run in several clusters; see pieces.hpp.
  bool split = false;
  /// How many instances may fail for good without failing the job.
  std::int32_t max_failed = 0;
  /// The Kubernetes namespace of its pods; empty for each cluster's own.
  std::string kube_namespace = {};
  /// Whether its programs have settings that an agent of the first release would ignore.
  bool needs_current_agent = false;

  [[nodiscard]] std::int64_t instances() const;
  [[nodiscard]] bool has_named_gangs() const;
  [[nodiscard]] Job without_tasks() const;
  friend bool operator==(const Job&, const Job&) = default;
};

using JobPtr = std::shared_ptr<const Job>;

/// Returns, for each task, the tasks that list it as a parent.
std::vector<std::vector<TaskIndex>> children_of(const Job& job);
/// Returns the tasks with parents before children. Tasks on or behind a cycle are left out.
std::vector<TaskIndex> topological_order(const Job& job);
/// Returns the tasks of one cycle: each comes after the next, and the last after the first. Empty if there is
/// no cycle.
std::vector<TaskIndex> find_cycle(const Job& job);
/// Whether the agents can run the job: it has tasks, valid amounts, known parents, joined gangs and no
/// cycle.
bool well_formed(const Job& job);

/// For each task, the longest path from its start to the job's end, given each task's length.
std::vector<Time> paths_to_end(const Job& job, std::vector<Time> lengths);
/// The tasks' expected run times: `predicted` if that has one for each task, and else their estimates.
std::vector<Time> expected_run_times(const Job& job, const std::vector<Time>& predicted = {});

/// Whether the job sets a priority, a queue, a `max_wait`, a gang, or a constraint on clusters or nodes.
bool has_rules(const Job& job);

}  // namespace fedsched
