#include "learning/methods/objective.hpp"

#include <array>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

constexpr auto kObjectives = std::to_array<Objective>({{"balanced", "learned", 0.74, 0.24, 0.02},
                                                       {"makespan", "learned-makespan", 0.99, 0.01, 0},
                                                       {"jct", "learned-jct", 0.03, 0.97, 0},
                                                       {"slowdown", "learned-jct", 0, 0.2, 0, 0.8}});

}  // namespace

double Objective::reward(const Metrics& metrics) const {
  const auto excess = [](double seconds, double bound) {
    return std::log((seconds + to_seconds(1)) / (bound + to_seconds(1)));
  };
  return -((makespan * excess(metrics.makespan, metrics.bounds.makespan)) +
           (mean_jct * excess(metrics.mean_jct, metrics.bounds.mean_jct)) +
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
