#include "traces/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fedsched {
namespace {

Quantiles quantiles_of(std::vector<double> values) {
  std::ranges::sort(values);
  Quantiles result{};
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = quantile(values, kQuantileLevels[i]);
  return result;
}

/// Each value's mid-rank, mapped onto a normal distribution, then given mean 0 and variance 1.
std::vector<double> normal_scores(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(values.size());
  std::map<double, double> score_of;
  double sum = 0;
  double squares = 0;
  for (auto first = sorted.begin(); first != sorted.end();) {
    const auto last = std::upper_bound(first, sorted.end(), *first);
    const auto ties = static_cast<double>(last - first);
    const double score = normal_quantile((static_cast<double>(first - sorted.begin()) + (ties / 2)) / count);
    score_of[*first] = score;
    sum += ties * score;
    squares += ties * score * score;
    first = last;
  }
  const double mean = sum / count;
  const double deviation = score_of.size() > 1 ? std::sqrt((squares / count) - (mean * mean)) : 1;
  std::vector<double> scores;
  scores.reserve(values.size());
  for (const double value : values) scores.push_back((score_of[value] - mean) / deviation);
  return scores;
}

using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

TraitMatrix correlate(const std::array<std::vector<double>, kTraitCount>& scores, const Pairs& pairs) {
  TraitMatrix matrix{};
  for (const auto& [i, j] : pairs) {
    for (std::size_t a = 0; a < kTraitCount; ++a) {
      for (std::size_t b = 0; b < kTraitCount; ++b) {
        const double both_ways = (scores[a][i] * scores[b][j]) + (scores[a][j] * scores[b][i]);
        matrix[a][b] += both_ways / (2 * static_cast<double>(pairs.size()));
      }
    }
  }
  return matrix;
}

}  // namespace

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double normal_quantile(double level) {
  double z = 0;
  for (int halvings = 0; halvings < 22; ++halvings)
    z += std::ldexp(normal_cdf(z) < level ? 4.0 : -4.0, -halvings);
  return z;
}

double quantile(std::span<const double> sorted, double level) {
  if (sorted.empty()) return 0;
  const double rank = std::ceil((level * static_cast<double>(sorted.size())) - 1e-9);
  return sorted[static_cast<std::size_t>(std::max(rank, 1.0)) - 1];
}

double value_at(const Quantiles& quantiles, double level) {
  std::size_t upper = 1;
  while (upper + 1 < kQuantileLevels.size() && kQuantileLevels[upper] < level) ++upper;
  const double part =
      (level - kQuantileLevels[upper - 1]) / (kQuantileLevels[upper] - kQuantileLevels[upper - 1]);
  return std::expm1(std::lerp(std::log1p(quantiles[upper - 1]), std::log1p(quantiles[upper]), part));
}

WorkloadStatistics measure(const Workload& workload) {
  std::vector<double> gaps;
  std::vector<double> tasks_per_job;
  std::array<std::vector<double>, kTraitCount> columns;
  Pairs tasks;
  Pairs neighbours;
  for (const auto& [job, durations, real_runs] : workload.jobs) {
    if (job.id > 0) gaps.push_back(to_seconds(job.submit - workload.jobs[job.id - 1].job.submit));
    tasks_per_job.push_back(static_cast<double>(job.tasks.size()));
    for (std::size_t i = 0; i < job.tasks.size(); ++i) {
      const std::size_t row = tasks.size();
      tasks.emplace_back(row, row);
      if (i > 0) neighbours.emplace_back(row - 1, row);
      const Amounts demand = shares(job.tasks[i].demand, {kCore, kMebibyte, kDevice});
      columns[kTraitTasks].push_back(tasks_per_job.back());
      columns[kTraitInstances].push_back(job.tasks[i].instances);
      columns[kTraitDuration].push_back(to_seconds(durations[i]));
      columns[kTraitCpu].push_back(demand[0]);
      columns[kTraitMemory].push_back(demand[1]);
    }
  }
  WorkloadStatistics statistics;
  statistics.gaps = quantiles_of(gaps);
  for (std::size_t trait = 0; trait < kTraitCount; ++trait) {
    statistics.traits[trait] = quantiles_of(trait == kTraitTasks ? tasks_per_job : columns[trait]);
    columns[trait] = normal_scores(columns[trait]);
  }
  statistics.same_task = correlate(columns, tasks);
  statistics.same_job = correlate(columns, neighbours);
  return statistics;
}

}  // namespace fedsched
