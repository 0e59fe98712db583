#pragma once

#include <queue>

#include "experiments/metrics/balance.hpp"
#include "experiments/metrics/energy.hpp"

namespace fedsched {

/// RewardWeights say what an environment's reward is a weighted sum of. Over an episode, the terms add up to:
struct RewardWeights {
  /// Minus the mean completion time and minus the makespan, in seconds.
  double completion = 0;
  double makespan = 0;
  /// The utilisation, and RLSK's reward, times the makespan.
  double utilization = 0;
  double balance = 0;
  /// Minus the kilowatt-hours that the nodes draw just for being on.
  double energy = 0;
};

/// Parses NAME[=WEIGHT],... Throws InputError.
RewardWeights parse_reward(std::string_view text);

/// A RewardMeter adds up the reward of a replay while that runs. It counts only what has happened so far,
/// though the log may already tell of later ends.
class RewardMeter {
 public:
  /// The workload must outlive the meter.
  RewardMeter(const Workload& workload, const Federation& federation, const RewardWeights& weights);

  void add(const ReplayLog& log);
  /// The reward from the first submission on. The log must have been added up to `now`, which never goes
  /// back.
  double total_until(Time now);

 private:
  /// Brings `job_seconds_` up to that time.
  void count_jobs_until(Time now);

  const Workload& workload_;
  RewardWeights weights_;
  Time start_;
  BalanceCurve balance_;
  EnergyMeter energy_;
  /// By job: how many of its instances the log has not shown yet, and the latest end that it has.
  std::vector<std::int64_t> instances_left_;
  std::vector<Time> last_end_;
  std::priority_queue<Time, std::vector<Time>, std::greater<>> ends_;
  std::size_t submitted_ = 0;
  double jobs_in_system_ = 0;
  double job_seconds_ = 0;
  Time time_;
};

}  // namespace fedsched
