#pragma once

#include <string>

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// The first rule that a replay broke, or an empty text. It shares no logic with the agents.
///
/// Every instance of every job that the federation can hold runs to its end once, for what its checkpoints
/// have left of its duration, after its submission and its parents. A gang starts whole. No node and no GPU
/// device is ever over-committed. referee_limits.hpp and referee_preemption.hpp have the other rules.
std::string broken_rule(const Case& input, const ReplayLog& log);

}  // namespace fedsched
