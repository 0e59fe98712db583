#include "local/policies/hole_prices.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fedsched {
namespace {

/// A filling's odds fall by this factor for each milli-GPU that it leaves.
constexpr double kSmoothing = 0.875;

/// A natural logarithm that is good to 1e-5 and, unlike the C library's, the same on every machine.
double logarithm(double x) {
  int exponent = 0;
  const double mantissa = 2 * std::frexp(x, &exponent);
  const double t = (mantissa - 1) / (mantissa + 1);
  const double u = t * t;
  return ((exponent - 1) * std::numbers::ln2) +
         (2 * t * (1 + (u * (1.0 / 3 + (u * (1.0 / 5 + (u * (1.0 / 7 + (u / 9)))))))));
}

}  // namespace

void HolePrices::set_sizes(const std::map<std::int64_t, double>& wanted) {
  double all = 0;
  for (const auto& [share, devices] : wanted) all += static_cast<double>(share) * devices;
  std::erase_if(sizes_,
                [&](const auto& size) { return !wanted.contains(static_cast<std::int64_t>(size.first)); });
  for (const auto& [share, devices] : wanted) sizes_[static_cast<std::size_t>(share)].demand = devices / all;
}

// A filling is a sequence of sizes, and its odds are the product of theirs and of the smoothing for what it
// leaves. `ways` sums those for each hole, `flow` sends the cluster's holes down the fillings, and each
// size's odds then move so that its use meets its demand.
void HolePrices::step(const NodePool& nodes) {
  std::array<double, kDevice + 1> ways{};
  std::array<double, kDevice + 1> flow{};
  double idle = 0;
  for (const NodeId node : nodes.all()) {
    for (const std::int64_t free : nodes.devices(node)) {
      ++flow[static_cast<std::size_t>(free)];
      idle += static_cast<double>(free);
    }
  }
  const std::vector<std::pair<std::size_t, Size>> sizes(sizes_.begin(), sizes_.end());
  double unfilled = 1;
  for (std::size_t free = 0; free < ways.size(); ++free, unfilled *= kSmoothing) {
    ways[free] = unfilled;
    for (std::size_t i = 0; i < sizes.size() && sizes[i].first <= free; ++i)
      ways[free] += sizes[i].second.odds * ways[free - sizes[i].first];
    flow[free] /= ways[free];
    waste_[free] = logarithm(ways[free]) / logarithm(kSmoothing);
  }
  std::vector<double> used(sizes.size());
  for (std::size_t free = kDevice; free > 0; --free) {
    for (std::size_t i = 0; flow[free] > 0 && i < sizes.size() && sizes[i].first <= free; ++i) {
      const std::size_t rest = free - sizes[i].first;
      flow[rest] += flow[free] * sizes[i].second.odds;
      used[i] += flow[free] * sizes[i].second.odds * ways[rest];
    }
  }
  // These keep the ratio finite, and a sum over very many fillings too.
  constexpr double kLeastUse = 0.01;
  constexpr double kLeastOdds = 1e-200;
  auto use = used.begin();
  for (auto& [share, size] : sizes_)
    size.odds = std::clamp(size.odds * std::sqrt(((size.demand * idle) + kLeastUse) / (*use++ + kLeastUse)),
                           kLeastOdds, 1.0);
}

}  // namespace fedsched
