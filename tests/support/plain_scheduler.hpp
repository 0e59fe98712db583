// The plain scheduler is written to be obviously right: for each decision it scans every task and node and
// adds everything up anew. The real one, with its indexes, must decide exactly as it does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"
#include "policy/policy.hpp"
#include "tests/support/plain_local_agent.hpp"

namespace fedsched {

/// A start for each instance, sorted.
std::vector<Start> starts_of(const std::vector<Run>& runs);

/// The starts of a whole plain federation, sorted, for a case without rules in which all nodes or none have
/// GPUs. Its global agent knows the routes least-load, late and first-fit, and every order of PlainLocalAgent
/// but easy.
std::vector<Start> plain_schedule(const Case& input, const Policy& policy, std::uint64_t seed);

/// A Distortion changes what the plain clusters are told, so that a test can see whether it mattered.
struct Distortion {
  std::function<void(NodeGroup&)> nodes = [](NodeGroup&) {};
  std::function<void(Job&)> job = [](Job&) {};
  std::function<void(Assign&)> assign = [](Assign&) {};
  std::function<void(QueueAllowance&)> queue = [](QueueAllowance&) {};
};

/// Replays a case, which may have rules but no outages and no memory in its fair share, and gives the real
/// global agent's commands to each real local agent and to a plain one. Describes the first step at which
/// they differ; empty if there is none.
std::string first_local_difference(const Case& input, const Policy& policy, std::uint64_t seed,
                                   const Distortion& distortion = {});

}  // namespace fedsched
