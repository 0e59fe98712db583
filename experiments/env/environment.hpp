// An environment lets another program make the decisions of one part of a policy, in replays by the real
// agents. The replay blocks in the part's Decider until that program has answered.
#pragma once

#include "experiments/env/env_link.hpp"
#include "experiments/env/reward_meter.hpp"
#include "experiments/replay/case.hpp"
#include "policy/policy.hpp"

namespace fedsched {

struct EnvSettings {
  /// route, order, place or control.
  std::string part;
  RewardWeights reward = {.completion = 1};
  /// Above 0, an episode is a random window of so many consecutive jobs.
  std::int64_t episode_jobs = 0;
  /// Above 0, an episode is truncated after so many actions.
  std::int64_t max_steps = 0;
  /// For the first reset that names none. Each later such reset takes the seed after the last.
  std::uint64_t seed = 1;
};

/// Serves episodes until the link's input ends. The policy supplies the other parts. Throws InputError,
/// before it greets, if those cannot be made.
void serve_environment(const Case& input, const Policy& policy, const EnvSettings& settings, EnvLink& link);

}  // namespace fedsched
