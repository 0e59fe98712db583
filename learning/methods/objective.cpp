#include "learning/methods/objective.hpp"

#include <array>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

constexpr auto kObjectives = std::to_array<Objective>({{"balanced", "learned", 0.74, 0.24, 0.02, 0, true},
                                                       {"makespan", "learned-makespan", 0.99, 0.01, 0},
                                                       {"jct", "learned-jct", 0.03, 0.97, 0},
                                                       {"slowdown", "learned-jct", 0, 0.2, 0, 0.8}});

/// Takes the place of the completion times' cost under steady arrivals.
double cost_of_waits(const Metrics& metrics) {
  // Waits that are far shorter than the jobs matter little.
  const double negligible = (0.02 * metrics.bounds.mean_jct) + to_seconds(1);
  const auto excess = [&](double wait) { return std::log1p(std::max(wait, 0.0) / negligible); };
  return (0.12 * excess(metrics.mean_delay)) + (0.05 * std::log(std::max(metrics.bounded_slowdown, 1.0))) +
         (0.04 * excess(metrics.p99_wait)) + (0.03 * excess(metrics.worst_wait));
}

}  // namespace

double Objective::reward(const Metrics& metrics, double emphasis) const {
  const auto excess = [](double seconds, double bound) {
    return std::log((seconds + to_seconds(1)) / (bound + to_seconds(1)));
  };
  const double cost_of_end = emphasis * makespan * excess(metrics.makespan, metrics.bounds.makespan);
  if (is_general && metrics.has_steady_arrivals()) return -(cost_of_end + cost_of_waits(metrics));
  return -(cost_of_end + (mean_jct * excess(metrics.mean_jct, metrics.bounds.mean_jct)) +
           (p99_jct * excess(metrics.p99_jct, metrics.bounds.makespan)) +
           (bounded_slowdown * std::log(std::max(metrics.bounded_slowdown, 1.0))));
}

const Objective& find_objective(std::string_view name) {
  std::vector<std::string> known;
  for (const Objective& objective : kObjectives) {
    if (objective.name == name) return objective;
    known.emplace_back(objective.name);
  }
  throw InputError(unknown_word("objective", name, known));
}

}  // namespace fedsched
