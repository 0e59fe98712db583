#pragma once

#include <string>

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// The first rule that a replay broke, or an empty text. It shares no logic with the agents.
///
/// Every instance of every job that some cluster can hold runs once, for its duration, in that job's one
/// cluster, after its submission and its parents. No node and no GPU device is ever over-committed.
std::string broken_rule(const Case& input, const ReplayLog& log);

}  // namespace fedsched
