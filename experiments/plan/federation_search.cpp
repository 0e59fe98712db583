#include "experiments/plan/federation_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fedsched {
namespace {

bool is_cheaper(const Appraisal& a, const Appraisal& b) {
  const double rounding = 1e-9 * b.cost;
  return a.cost < b.cost - rounding || (a.cost <= b.cost + rounding && a.nodes < b.nodes);
}

std::int32_t step_of(std::int32_t count, double share) {
  return std::max(static_cast<std::int32_t>(count * share), 1);
}

}  // namespace

std::int64_t FederationSearch::budget_for(const SizeSpace& space) {
  return 40 + (10 * std::min<std::int64_t>(std::ssize(space.parts()), 8));
}

bool FederationSearch::consider(const Sizes& sizes) {
  if (tried_.contains(sizes)) return false;
  const Appraisal& outcome = tried_[sizes] = evaluate_(sizes);
  replays_left_ -= outcome.runs_all ? 1 : 0;
  if (!outcome.meets_targets || (best_ && !is_cheaper(outcome, tried_.at(*best_)))) return false;
  best_ = sizes;
  return true;
}

void FederationSearch::run(double first_scale) {
  const std::optional<double> enough = grow(first_scale);
  if (!enough) return;
  shrink_together(*enough);
  replays_left_ = budget_for(space_);
  // Shrinking comes first, so that a search which runs out of replays has no group that is plainly too large.
  for (const bool trades : {false, true}) {
    for (double share = 1; best_ && replays_left_ > 0;) {
      const Sizes from = *best_;
      if (trades ? trade(from, share) || (share < 0.5 && resize_one(from, share * share))
                 : resize_one(from, share))
        continue;
      if (step_of(std::ranges::max(from), share) == 1) break;
      share /= trades ? 4 : 2;
    }
  }
  for (bool shrinks = true; shrinks && best_;) {
    replays_left_ = std::ssize(space_.parts());
    shrinks = resize_one(Sizes(*best_), 0);
  }
}

std::optional<double> FederationSearch::grow(double scale) {
  constexpr int kMostDoublings = 20;
  const Appraisal* before = nullptr;
  int in_vain = 0;
  for (int doublings = 0; doublings <= kMostDoublings && in_vain < 2; ++doublings, scale *= 2) {
    const Sizes sizes = scaled(space_.given_sizes(), scale);
    consider(sizes);
    const Appraisal& outcome = tried_.at(sizes);
    if (outcome.meets_targets) return scale;
    if (!outcome.runs_all) continue;
    in_vain = before != nullptr && before->figures == outcome.figures ? in_vain + 1 : 0;
    before = &outcome;
  }
  return std::nullopt;
}

void FederationSearch::shrink_together(double enough) {
  // Finer steps are left to the pattern search.
  constexpr double kPrecision = 0.97;
  const double finest = 0.5 / std::ranges::max(space_.given_sizes());
  for (double too_few = 0; too_few < kPrecision * enough && enough - too_few > finest;) {
    // A federation that is far too small takes longest to replay, so the first steps are short.
    const double scale = too_few == 0 ? 0.75 * enough : std::midpoint(too_few, enough);
    const Sizes sizes = scaled(space_.given_sizes(), scale);
    consider(sizes);
    (tried_.at(sizes).meets_targets ? enough : too_few) = scale;
  }
}

bool FederationSearch::try_step(const Sizes& sizes) {
  if (replays_left_ <= 0 || !best_ || std::ranges::min(sizes) < 0) return false;
  // Without elastic nodes, the cost is known before the replay.
  if (!space_.has_elastic_parts() && space_.fixed_rate(sizes) >= space_.fixed_rate(*best_)) return false;
  return consider(sizes);
}

bool FederationSearch::resize_one(const Sizes& from, double share) {
  const std::vector<SizeSpace::Part>& parts = space_.parts();
  std::vector<std::size_t> dearest(parts.size());
  std::iota(dearest.begin(), dearest.end(), 0);
  std::ranges::stable_sort(dearest, std::greater<>(),
                           [&](std::size_t i) { return parts[i].price * step_of(from[i], share); });
  Sizes sizes = from;
  for (const std::size_t i : dearest) {
    // More fixed nodes may spare dearer elastic ones.
    for (const int sign : {-1, 1}) {
      Sizes next = sizes;
      next[i] += sign * step_of(sizes[i], share);
      if ((sign > 0 && parts[i].is_elastic) || !try_step(next)) continue;
      sizes = next;
      break;
    }
  }
  return sizes != from;
}

bool FederationSearch::trade(const Sizes& from, double share) {
  const std::vector<SizeSpace::Part>& parts = space_.parts();
  for (std::size_t less = 0; less < parts.size(); ++less) {
    for (std::size_t more = 0; more < parts.size(); ++more) {
      if (less == more || from[less] == 0) continue;
      std::int32_t taken = step_of(from[less], share);
      // As many as still save something. Elastic nodes cost only while they work, so twice as many may do.
      const double ratio = parts[less].price / parts[more].price;
      double given = parts[more].is_elastic ? 2 * taken * std::max(ratio, 1.0) : std::ceil(taken * ratio) - 1;
      if (parts[less].is_elastic || given < 1) {
        given = parts[less].is_elastic ? taken : 1;
        taken = parts[less].is_elastic
                    ? taken
                    : static_cast<std::int32_t>(std::min<double>(std::floor(1 / ratio) + 1, kMaxNodes));
      }
      Sizes sizes = from;
      sizes[less] -= taken;
      sizes[more] += static_cast<std::int32_t>(std::min<double>(given, kMaxNodes));
      if (try_step(sizes)) return true;
    }
  }
  return false;
}

}  // namespace fedsched
