#include "experiments/env/reward_meter.hpp"

#include <map>

#include "common/parse/quantity.hpp"

namespace fedsched {

RewardWeights parse_reward(std::string_view text) {
  const std::map<std::string, double RewardWeights::*> terms = {{"completion", &RewardWeights::completion},
                                                                {"makespan", &RewardWeights::makespan},
                                                                {"utilization", &RewardWeights::utilization},
                                                                {"balance", &RewardWeights::balance},
                                                                {"energy", &RewardWeights::energy}};
  std::vector<std::string> known;
  known.reserve(terms.size());
  for (const auto& [name, weight] : terms) known.push_back(name);
  const std::vector<std::string> named = split(text, ",");
  if (named.empty()) throw InputError(unknown_word("reward", text, known));
  RewardWeights weights;
  for (const std::string_view term : named) {
    const std::size_t equals = term.find('=');
    const std::string name(trim(term.substr(0, equals)));
    if (!terms.contains(name)) throw InputError(unknown_word("reward", name, known));
    weights.*terms.at(name) += equals == std::string_view::npos ? 1 : parse_number(term.substr(equals + 1));
  }
  return weights;
}

RewardMeter::RewardMeter(const Workload& workload, const Federation& federation, const RewardWeights& weights)
    : workload_(workload),
      weights_(weights),
      start_(workload.jobs.front().job.submit),
      balance_(federation),
      energy_(workload, federation),
      last_end_(workload.jobs.size()),
      time_(start_) {
  for (const TraceJob& entry : workload.jobs) {
    std::int64_t& instances = instances_left_.emplace_back();
    for (const Task& task : entry.job.tasks) instances += task.instances;
  }
}

void RewardMeter::add(const ReplayLog& log) {
  if (weights_.utilization != 0 || weights_.balance != 0) balance_.add(log);
  if (weights_.energy != 0) energy_.add(log);
  for (const Refusal& refusal : log.refusals) ends_.push(workload_.jobs[refusal.job].job.submit);
  for (const Run& run : log.runs) {
    last_end_[run.job] = std::max(last_end_[run.job], run.end);
    instances_left_[run.job] -= run.count;
    if (instances_left_[run.job] == 0) ends_.push(last_end_[run.job]);
  }
}

void RewardMeter::count_jobs_until(Time now) {
  job_seconds_ += jobs_in_system_ * to_seconds(now - time_);
  time_ = now;
  for (; submitted_ < workload_.jobs.size() && workload_.jobs[submitted_].job.submit <= now; ++submitted_) {
    job_seconds_ += to_seconds(now - workload_.jobs[submitted_].job.submit);
    ++jobs_in_system_;
  }
  for (; !ends_.empty() && ends_.top() <= now; ends_.pop()) {
    job_seconds_ -= to_seconds(now - ends_.top());
    --jobs_in_system_;
  }
}

double RewardMeter::total_until(Time now) {
  if (now <= start_) return 0;
  count_jobs_until(now);
  const Balance balance = balance_.mean(start_, now);
  const double per_second = (weights_.utilization * balance.utilization) +
                            (weights_.balance * balance.reward()) - weights_.makespan;
  return (per_second * to_seconds(now - start_)) -
         (weights_.energy * energy_.idle_kilowatt_hours(start_, now)) -
         (weights_.completion * job_seconds_ / static_cast<double>(workload_.jobs.size()));
}

}  // namespace fedsched
