#include "global/prediction/run_time_distribution.hpp"

#include <algorithm>
#include <span>

namespace fedsched {

RunTimeDistribution::RunTimeDistribution(std::vector<Outcome> outcomes) : outcomes_(std::move(outcomes)) {
  std::ranges::sort(outcomes_, {},
                    [](const Outcome& outcome) { return std::pair(outcome.time, outcome.weight); });
}

Time RunTimeDistribution::quantile_beyond(Time elapsed, double level) const {
  constexpr double kHighestLevel = 0.99;
  const std::span longer(std::ranges::upper_bound(outcomes_, elapsed, {}, &Outcome::time), outcomes_.end());
  if (longer.empty()) return from_seconds(to_seconds(elapsed) / (1 - std::min(level, kHighestLevel)));
  double wanted = 0;
  for (const Outcome& outcome : longer) wanted += level * outcome.weight;
  for (const auto& [time, weight] : longer) {
    wanted -= weight;
    if (wanted < 0) return time;
  }
  return longer.back().time;
}

}  // namespace fedsched
