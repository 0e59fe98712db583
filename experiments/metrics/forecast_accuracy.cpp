#include "experiments/metrics/forecast_accuracy.hpp"

#include <fmt/format.h>

#include "traces/statistics.hpp"

namespace fedsched {

void ForecastAccuracy::add(const ReplayLog& log) {
  for (const std::vector<Run>* runs : {&log.runs, &log.extra.lost}) {
    for (const Run& run : *runs)
      starts_[run.job] = std::min(starts_[run.job], run.start - input_.start_delay);
  }
  forecasts_.insert(forecasts_.end(), log.extra.forecasts.begin(), log.extra.forecasts.end());
}

std::string ForecastAccuracy::describe() const {
  constexpr double kPaddingSeconds = 600;
  std::vector<double> factors;
  double held = 0;
  for (const auto& [job, likely, bound] : forecasts_) {
    const Time submit = input_.workload.jobs[job].job.submit;
    if (starts_[job] <= submit || starts_[job] == kNever || likely == kNever) continue;
    const double ratio = (to_seconds(likely - submit) + kPaddingSeconds) /
                         (to_seconds(starts_[job] - submit) + kPaddingSeconds);
    factors.push_back(std::max(ratio, 1 / ratio));
    held += starts_[job] <= bound ? 1 : 0;
  }
  if (factors.empty()) return "No job with a forecast had to wait.";
  std::ranges::sort(factors);
  return fmt::format(
      "Of {} that waited, {:.1f}% started by their bound. In the median, the likely wait was off by a factor "
      "of {:.2f}, with ten minutes added to both waits.",
      counted(std::ssize(factors), "job"), 100 * held / static_cast<double>(factors.size()),
      quantile(factors, 0.5));
}

}  // namespace fedsched
