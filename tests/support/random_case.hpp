#pragma once

#include <cstdint>

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay.hpp"
#include "experiments/replay/replay_log.hpp"
#include "policy/policy.hpp"

namespace fedsched {

/// A small, crowded case with graphs, GPUs, ties in time, instances of no length and jobs that fit nowhere.
/// One seed in four gives clusters of up to some hundred nodes.
Case random_case(std::uint64_t seed, std::size_t jobs);

/// A small one in which jobs have priorities, queues, gangs and constraints, queues have quotas, waits are
/// short, and nodes and clusters fail.
Case ruled_case(std::uint64_t seed, std::size_t jobs);

/// Half of the ROUTE/ORDER/PLACE with this route, so that over all routes any two parts meet several times.
std::vector<std::string> policies_with(const std::string& route);
std::vector<std::string> all_routes();

/// The policy, with random weights for its learned parts: the rules must hold whatever a model says.
Policy policy_with_random_models(const std::string& name, const Federation& federation, std::uint64_t seed);

/// Gives all clusters the same number of nodes, as `drs` needs.
void even_out_nodes(Federation& federation);

/// The whole log of a replay in process. The test fails if a learned part fell back to its heuristic, since
/// the log would then say nothing about the model.
ReplayLog replay_log(const Case& input, const Policy& policy, std::uint64_t seed,
                     const std::vector<Time>& explain_at = {});
/// The same without that check, for tests of the fallback itself.
ReplayLog replay_log_allowing_fallback(const Case& input, const Policy& policy, std::uint64_t seed,
                                       const std::vector<Time>& explain_at = {});

ReplayLog whole_log(const ReplayInput& input, const PolicyParts& parts);

/// A case from the text of a workload CSV.
Case case_of(const std::string& csv, Federation federation);

}  // namespace fedsched
