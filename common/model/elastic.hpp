#pragma once

// An *elastic* node is off until work needs it, and stops when it is idle. Every other node is *fixed*. The
// agents tell the two apart by a label, so that a selector can keep a job on fixed nodes until its queue's
// `burst_after` has passed.

#include "common/model/job.hpp"

namespace fedsched {

/// The agents put this label on each elastic node. Its value is the name of the node's group.
inline constexpr const char* kElasticLabel = "fedsched/elastic";

inline bool is_elastic(const Labels& labels) { return labels.contains(kElasticLabel); }

/// Adds a rule to each task's selector that excludes elastic nodes, unless it is there already.
void keep_on_fixed_nodes(Job& job);
/// Removes that rule.
void allow_elastic_nodes(Job& job);
void allow_elastic_nodes(Selector& selector);
bool is_kept_on_fixed_nodes(const Task& task);

}  // namespace fedsched
