#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/labels.hpp"
#include "common/model/rates.hpp"
#include "common/model/resources.hpp"

namespace fedsched {

/// A task's position in its job.
using TaskIndex = std::uint32_t;

inline constexpr std::int32_t kMaxInstances = 100'000'000;
/// Stands in for the estimate of a task of which nothing is known.
inline constexpr Time kDefaultEstimate = 60 * kSecond;

/// A Task is one or more identical instances, each of which runs on one node. It has no true duration, since
/// policies must not know that.
struct Task {
  std::string name;
  /// The resources that each instance requests.
  Resources demand;
  std::int32_t instances = 1;
  /// The user's estimate of one instance's run time, such as a time limit. The agents expect it until they
  /// know better.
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
  /// A job's gangs with the same name are one gang; see gang.hpp.
  std::string gang_name = {};
  /// How often an instance saves its work, so that a stop loses only the rest.
  Time checkpoint = kNever;
  /// In a piece of a split job: the task's position in the whole job.
  std::optional<TaskIndex> position_in_whole = std::nullopt;
  /// Whether the user gave no estimate, so that the global agent has put in a prediction. Only it knows this.
  bool estimate_is_guess = false;

  /// How many instances must start together: all of a gang's, and otherwise one.
  [[nodiscard]] std::int32_t unit() const { return gang ? instances : 1; }
  /// Whether an instance may have to start together with others.
  [[nodiscard]] bool is_in_gang() const { return gang && (instances > 1 || !gang_name.empty()); }
  /// How much of a run of this length its checkpoints have saved.
  [[nodiscard]] Time saved_of(Time run) const { return run - (run % checkpoint); }

  friend bool operator==(const Task&, const Task&) = default;
};

}  // namespace fedsched
