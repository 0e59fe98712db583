// The route, order and placer of `learned` share these helpers. Each part scores its candidates with one
// small network, on features that are ratios, so one model serves any number of clusters and nodes and any
// scale of time.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

#include "common/inference/inference.hpp"
#include "common/inference/model.hpp"

namespace fedsched {

/// The name of the three parts and of their model's method.
inline constexpr const char* kLearned = "learned";

/// A task with at least this many instances may run one early, as a probe, to learn how long the others will
/// take.
inline constexpr std::int32_t kFewestToProbe = 8;

/// About log2(a / b) / 8, within -2 and 2. It is read off the bits of the ratio, and so is linear between
/// powers of two, which is quick and, unlike the C library's logarithm, the same on every machine.
inline float log_ratio(double a, double b) {
  constexpr double kTiny = 1e-9;
  const auto bits = std::bit_cast<std::int64_t>(std::clamp((a + kTiny) / (b + kTiny), 0x1p-16, 0x1p16));
  return static_cast<float>((static_cast<double>(bits) * 0x1p-52) - 1023) / 8;
}

/// a / b, at most `most`.
inline float capped_ratio(double a, double b, double most) {
  return static_cast<float>(a >= most * b ? most : a / b);
}

/// A Scorer runs one network of a `learned` model, and remembers whether that has ever given an unusable
/// score.
class Scorer {
 public:
  /// Throws InputError unless the model has a network for this feature set, with `width` inputs and one
  /// output.
  Scorer(const Model& model, const FeatureSet& features, std::size_t width)
      : network_(model.network(features, width, 1)) {}

  /// Returns a score for each row, valid until the next call. Once any score is not finite, this call and all
  /// later ones return nothing, and the part must fall back to a heuristic.
  std::span<const float> score(std::span<const float> rows) {
    const std::span<const float> scores = inference_.run(network_, rows);
    failed_ = failed_ || !std::ranges::all_of(scores, [](float score) { return std::isfinite(score); });
    return failed_ ? std::span<const float>() : scores;
  }

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  Network network_;
  Inference inference_;
  bool failed_ = false;
};

/// LearnedFeatures names the two feature sets of the route or the order of `learned`. The first is the
/// beginning of the current one, but is computed from the estimates and not from predictions.
struct LearnedFeatures {
  FeatureSet current;
  std::size_t width;
  FeatureSet first;
  std::size_t first_width;

  [[nodiscard]] bool are_first_in(const Model& model) const {
    return model.feature_set_id(first.network) == first.id;
  }
  [[nodiscard]] std::size_t width_in(const Model& model) const {
    return are_first_in(model) ? first_width : width;
  }
  [[nodiscard]] Scorer scorer_for(const Model& model) const {
    return {model, are_first_in(model) ? first : current, width_in(model)};
  }
};

}  // namespace fedsched
