#include "traces/synthetic/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/random.hpp"

namespace fedsched {
namespace {

using Scores = std::array<double, kTraitCount>;

/// The lower triangle L with L x L' = `covariance`. A direction without variance gets none.
TraitMatrix cholesky(const TraitMatrix& covariance) {
  TraitMatrix lower{};
  for (std::size_t i = 0; i < kTraitCount; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = covariance[i][j];
      for (std::size_t k = 0; k < j; ++k) rest -= lower[i][k] * lower[j][k];
      if (i == j) {
        lower[i][j] = std::sqrt(std::max(rest, 0.0));
      } else if (lower[j][j] > 0) {
        lower[i][j] = rest / lower[j][j];
      }
    }
  }
  return lower;
}

class Generator {
 public:
  Generator(const WorkloadStatistics& statistics, std::uint64_t seed)
      : statistics_(statistics), random_(seed) {
    // What the tasks of a job share is drawn once for the job, and the rest for each task.
    TraitMatrix shared{};
    TraitMatrix own{};
    for (std::size_t a = 0; a < kTraitCount; ++a) {
      for (std::size_t b = 0; b < kTraitCount; ++b) {
        shared[a][b] =
            (a == kTraitTasks || b == kTraitTasks ? statistics.same_task : statistics.same_job)[a][b];
        own[a][b] = statistics.same_task[a][b] - shared[a][b];
      }
    }
    per_job_ = cholesky(shared);
    per_task_ = cholesky(own);
    weigh_job_sizes();
  }

  Time gap() { return std::llround(value_at(statistics_.gaps, random_.uniform())) * kSecond; }

  TraceJob job() {
    const double size = random_.uniform();
    const std::int64_t tasks = std::llround(value_at(statistics_.traits[kTraitTasks], size));
    const Scores shared = draw(per_job_, size_score(size));
    TraceJob entry;
    for (std::int64_t i = 0; i < tasks; ++i) {
      const Scores own = draw(per_task_, 0);
      const auto trait = [&](Trait which, double step) {
        const double value = value_at(statistics_.traits[which], normal_cdf(shared[which] + own[which]));
        return std::max(1.0, std::round(value / step)) * step;
      };
      const Resources demand = {std::llround(trait(kTraitCpu, 0.25) * kCore),
                                std::llround(trait(kTraitMemory, 16)) * kMebibyte, 0};
      entry.job.tasks.push_back({fmt::format("t{}", i),
                                 demand,
                                 static_cast<std::int32_t>(trait(kTraitInstances, 1)),
                                 kNoEstimate,
                                 0,
                                 {}});
      entry.durations.push_back(from_seconds(trait(kTraitDuration, 1)));
    }
    return entry;
  }

 private:
  static constexpr std::size_t kSizeSteps = 1000;

  /// The correlations are measured over tasks, where a job counts once for each of its tasks. The normal
  /// score of a job's size must be weighted likewise.
  void weigh_job_sizes() {
    double total = 0;
    for (std::size_t step = 0; step < kSizeSteps; ++step) {
      const double tasks =
          value_at(statistics_.traits[kTraitTasks], (static_cast<double>(step) + 0.5) / kSizeSteps);
      tasks_below_.push_back(total + (tasks / 2));
      total += tasks;
    }
    for (double& share : tasks_below_) share /= total;
  }

  [[nodiscard]] double size_score(double level) const {
    return normal_quantile(tasks_below_[static_cast<std::size_t>(level * kSizeSteps)]);
  }

  Scores draw(const TraitMatrix& lower, double first) {
    Scores scores{};
    for (std::size_t j = 0; j < kTraitCount; ++j) {
      const double noise = j == 0 ? first : random_.normal();
      for (std::size_t i = j; i < kTraitCount; ++i) scores[i] += lower[i][j] * noise;
    }
    return scores;
  }

  const WorkloadStatistics& statistics_;
  Random random_;
  TraitMatrix per_job_{};
  TraitMatrix per_task_{};
  std::vector<double> tasks_below_;
};

}  // namespace

Workload generate_workload(const GeneratorOptions& options, const WorkloadStatistics& statistics) {
  Generator generator(statistics, derive_seed(options.seed, "generator"));
  Workload workload;
  workload.format = "generated";
  Time now = 0;
  while (std::ssize(workload.jobs) < options.jobs) {
    TraceJob entry = generator.job();
    if (entry.job.instances() > options.max_instances) continue;
    entry.job.id = workload.jobs.size();
    entry.job.name = fmt::format("{}{}", kSyntheticPrefix, entry.job.id);
    entry.job.submit = now;
    for (Task& task : entry.job.tasks) task.not_before = now;
    workload.jobs.push_back(std::move(entry));
    now += generator.gap();
  }
  return workload;
}

}  // namespace fedsched
