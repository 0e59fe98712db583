#pragma once

// Verdicts are a comparison's conclusions in words: which policy to choose, and which is best on each figure.

#include <string>
#include <vector>

#include "experiments/compare/aggregates.hpp"

namespace fedsched {

/// The figures that a report shows for each policy: makespan, mean completion time and wait, and cost if
/// there are prices.
std::vector<const Criterion*> shown_criteria(const Comparison& comparison);

/// Whether the policy has a value for the figure, which `as-ran` may not have for the cost.
bool is_known(const Comparison& comparison, const Criterion& criterion, std::size_t policy);
/// Whether a policy's figures can be set against the others'. They cannot if its federation leaves out more
/// jobs than another does, or if it is a history that these nodes could not have held.
bool is_comparable(const Comparison& comparison, std::size_t policy);

/// Whether the policy has the figure, and can be compared at all.
bool can_compete(const Comparison& comparison, const Criterion& criterion, std::size_t policy);

/// Returns the policies' positions from the best to the worst over those cases, or over all.
///
/// They are ranked by the geometric mean of makespan, mean completion time and cost. The makespan is left out
/// where jobs keep arriving, and the cost where it is only the makespan again. A federation that cannot run
/// some of the jobs comes after those that can, and the baseline wins a tie.
std::vector<std::size_t> ranking(const Comparison& comparison, const std::vector<std::size_t>& cases = {});

struct Recommendation {
  std::size_t policy = 0;
  /// What it gains over the baseline, what it gives up, and why it is chosen, in whole sentences.
  std::string text;
};

/// The comparison must have several policies.
Recommendation recommend(const Comparison& comparison);

/// A BestPolicy says which policy is best on one figure, by how much, and at what price on the others.
struct BestPolicy {
  std::string figure;
  std::string winner;
  /// The winner's figure, for people.
  std::string value;
  /// The verdict in whole sentences, which name the winner.
  std::string text;
};

/// Returns the best policy for makespan and for mean completion time, for mean wait if several policies meet
/// steady arrivals in every case, and for cost if there are prices. The `ranking` breaks a tie.
std::vector<BestPolicy> best_policies(const Comparison& comparison);

/// Formats a figure's value for people.
std::string describe_value(const Criterion& criterion, double value);
std::string describe_cost(double cost);

}  // namespace fedsched
