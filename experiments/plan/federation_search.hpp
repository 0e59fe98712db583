#pragma once

#include <functional>
#include <map>

#include "experiments/plan/sizes.hpp"

namespace fedsched {

/// An Appraisal is what a replay says of one federation.
struct Appraisal {
  /// Whether it can run all the jobs that any federation of its space can. If not, the rest means nothing.
  bool runs_all = false;
  bool meets_targets = false;
  double cost = 0;
  std::int64_t nodes = 0;
  /// In seconds, one for each target.
  std::vector<double> figures = {};
};

/// A FederationSearch looks for the cheapest federation of a SizeSpace that meets some targets.
///
/// It first scales all counts together, by doubling and then by bisection. From there it is a pattern search:
/// it shrinks one group, or trades nodes of one group for cheaper ones of another, in ever smaller steps. So
/// it finds a federation that no such step improves, which need not be the cheapest of all.
class FederationSearch {
 public:
  using Evaluate = std::function<Appraisal(const Sizes&)>;

  /// `space` must outlive the search.
  FederationSearch(const SizeSpace& space, Evaluate evaluate)
      : space_(space), evaluate_(std::move(evaluate)) {}

  /// The most replays that `run` makes, besides those that it needs to scale the counts.
  [[nodiscard]] static std::int64_t budget_for(const SizeSpace& space);

  /// `first_scale` is the factor by which the given counts are first multiplied.
  void run(double first_scale);
  /// Evaluates a federation, unless that has been done. Returns whether it is the best so far.
  bool consider(const Sizes& sizes);

  /// Nothing if no federation has met the targets.
  [[nodiscard]] const std::optional<Sizes>& best() const { return best_; }
  [[nodiscard]] const std::map<Sizes, Appraisal>& tried() const { return tried_; }

 private:
  /// Returns the least scale that it finds to meet the targets, or nothing if more nodes do not help.
  std::optional<double> grow(double scale);
  void shrink_together(double enough);
  /// Each of these tries steps of this share of a count from `from`, and returns whether one has led to a
  /// better federation.
  bool resize_one(const Sizes& from, double share);
  bool trade(const Sizes& from, double share);
  bool try_step(const Sizes& sizes);

  const SizeSpace& space_;
  Evaluate evaluate_;
  std::map<Sizes, Appraisal> tried_;
  std::optional<Sizes> best_;
  std::int64_t replays_left_ = 0;
};

}  // namespace fedsched
