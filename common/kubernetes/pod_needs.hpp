#pragma once

#include <set>
#include <string>

#include "common/model/labels.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched::kubernetes {

/// A NeededObject is something in a pod's namespace without which the pod cannot start.
struct NeededObject {
  /// Such as "Secret".
  std::string kind;
  std::string name;

  friend auto operator<=>(const NeededObject&, const NeededObject&) = default;
};

/// PodNeeds are what a task's pods need of a cluster, besides room on a node that their selector allows.
struct PodNeeds {
  /// Whether the cluster's own scheduler must pick the node, since fedsched does not model all that counts.
  enum class Scheduler : std::uint8_t {
    kNo,
    /// For a preference or a volume claim. The pod might run on a node that fedsched picks.
    kAdvised,
    kRequired
  };

  Scheduler scheduler = Scheduler::kNo;
  std::set<NeededObject> objects;
  /// The pods' own labels, by which other pods' anti-affinity may keep them away.
  Labels labels;
};

/// Throws InputError for a malformed template.
PodNeeds needs_of(const TaskProgram& program);

}  // namespace fedsched::kubernetes
