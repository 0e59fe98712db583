#include "traces/estimates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/random.hpp"

namespace fedsched {
namespace {

constexpr auto kNames = std::to_array<const char*>({"given", "exact", "noisy", "none"});

std::int64_t count_given(const Workload& workload) {
  std::int64_t given = 0;
  for (const TraceJob& entry : workload.jobs) {
    given +=
        std::ranges::count_if(entry.job.tasks, [](const Task& task) { return task.estimate != kNoEstimate; });
  }
  return given;
}

Time estimate_of(const TraceJob& entry, std::size_t index, Estimates estimates, std::uint64_t seed,
                 double noise) {
  const Task& task = entry.job.tasks[index];
  if (estimates == Estimates::kNone) return kDefaultEstimate;
  if (estimates == Estimates::kExact) return entry.durations[index];
  if (estimates == Estimates::kGiven && task.estimate != kNoEstimate) return task.estimate;
  Random random(derive_seed(seed, entry.job.name, stable_hash(task.name)));
  constexpr double kMostSeconds = 1e12;
  return from_seconds(
      std::min(to_seconds(entry.durations[index]) * std::exp(noise * random.normal()), kMostSeconds));
}

}  // namespace

Estimates parse_estimates(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    throw InputError(unknown_word("kind of estimates", name, {kNames.begin(), kNames.end()}));
  return static_cast<Estimates>(found - kNames.begin());
}

std::string name_of(Estimates estimates) { return kNames.at(static_cast<std::size_t>(estimates)); }

Estimates resolve_estimates(const Workload& workload, std::optional<Estimates> asked) {
  const bool has_some = count_given(workload) > 0;
  if (asked == Estimates::kGiven && !has_some) {
    throw InputError(
        "the workload gives no estimates; add an `estimate` column, or ask for exact, noisy or none");
  }
  return asked.value_or(has_some ? Estimates::kGiven : Estimates::kNoisy);
}

std::string describe_estimates(const Workload& workload, Estimates estimates, double noise) {
  if (estimates == Estimates::kExact) return "exact: the true durations, which no live scheduler has";
  if (estimates == Estimates::kNoisy)
    return fmt::format("noisy: duration x lognormal(0, {}), the same for every policy", noise);
  if (estimates == Estimates::kNone) return "none: every task has the same estimate";
  const std::int64_t missing = workload.tasks() - count_given(workload);
  return missing == 0
             ? "given by the workload"
             : fmt::format("given by the workload, and noisy for {} without one", counted(missing, "task"));
}

std::vector<JobPtr> jobs_with_estimates(const Workload& workload, Estimates estimates, std::uint64_t seed,
                                        double scale, double noise) {
  std::vector<JobPtr> jobs;
  jobs.reserve(workload.jobs.size());
  for (const TraceJob& entry : workload.jobs) {
    auto job = std::make_shared<Job>(entry.job);
    for (std::size_t i = 0; i < job->tasks.size(); ++i) {
      constexpr double kLongest = 1e18;
      const auto estimate = static_cast<double>(estimate_of(entry, i, estimates, seed, noise));
      job->tasks[i].estimate = std::llround(std::min(estimate * scale, kLongest));
    }
    jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace fedsched
