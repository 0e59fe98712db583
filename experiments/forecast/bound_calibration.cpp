#include "experiments/forecast/bound_calibration.hpp"

#include <algorithm>

namespace fedsched {
namespace {

bool is_unfinished(JobId job, const Snapshot& snapshot) {
  return std::ranges::binary_search(
      snapshot.jobs, job, {}, [](const Snapshot::JobState& each) { return whole_of(each.portion.job->id); });
}

/// The margin that would have covered nine in ten of these scores. While they are few, it stays near the one
/// that suits the first halves of four sites' logs.
double margin_for(std::vector<double> scores) {
  constexpr double kUsualMargin = 1.5;
  constexpr double kUsualWeight = 100;
  constexpr double kLevel = 0.92;  // a little more, since the scores of jobs that still wait are too low
  if (scores.empty()) return kUsualMargin;
  const auto count = static_cast<double>(scores.size());
  const auto at_level = scores.begin() + static_cast<std::ptrdiff_t>(kLevel * count);
  std::ranges::nth_element(scores, at_level);
  return kUsualMargin * std::pow(std::max(*at_level, 1.0) / kUsualMargin, count / (count + kUsualWeight));
}

}  // namespace

void BoundCalibration::update(const Snapshot& snapshot) {
  constexpr std::size_t kMostScores = 3000;
  constexpr double kPaddingOfHorizon = 0.05;
  now_ = snapshot.now;
  padding_ = (kPaddingOfHorizon * snapshot.horizon_seconds) + to_seconds(1);
  for (const auto& [job, start] : snapshot.starts) {
    const auto open = open_.find(job);
    if (open == open_.end() || start < open->second.made) continue;
    scores_.push_back(open->second.score(start));
    if (scores_.size() > kMostScores) scores_.pop_front();
    open_.erase(open);
  }
  std::erase_if(open_, [&](const auto& open) { return !is_unfinished(open.first, snapshot); });

  // A job that has outwaited all its futures counts already, or long waits would be heard of too late.
  std::vector<double> scores(scores_.begin(), scores_.end());
  for (const auto& [job, open] : open_) {
    if (const double so_far = open.score(now_); so_far > 1) scores.push_back(so_far);
  }
  margin_ = margin_for(std::move(scores));
}

Time BoundCalibration::bound_for(JobId job, Time latest) {
  constexpr double kMostSeconds = 1e11;
  if (latest == kNever) return kNever;
  const double wait = to_seconds(latest - now_);
  open_.try_emplace(job, OpenForecast{now_, wait, padding_});
  return std::max(latest,
                  now_ + from_seconds(std::min((margin_ * (wait + padding_)) - padding_, kMostSeconds)));
}

}  // namespace fedsched
