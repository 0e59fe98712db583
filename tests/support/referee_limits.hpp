// This is the referee's own account of what a federation can hold, and of what each queue may use.
#pragma once

#include <string>

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

QueueSpec queue_of(const Case& input, const Job& job);
bool is_preemptible(const Case& input, const Job& job);
bool is_allowed(const Job& job, const Cluster& cluster);
/// The tasks that start together with this one, itself included.
std::vector<TaskIndex> gang_of(const Job& job, TaskIndex task);
/// A node that lists no ephemeral storage has more than any test asks for.
Resources usable_capacity(const NodeGroup& node);

/// Whether the job would run in the empty federation. It tries every placement of a named gang.
bool can_ever_run(const Case& input, const Job& job);

/// Says if a queue ever exceeds its quota, or work that cannot be preempted borrows an idle guarantee.
std::string broken_limit(const Case& input, const std::vector<Run>& runs);

}  // namespace fedsched
