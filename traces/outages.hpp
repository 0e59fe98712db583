#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/model/federation.hpp"

namespace fedsched {

inline constexpr std::size_t kMaxOutages = 1'000'000;

/// A node, or a whole cluster, is down from `start` until `end`. Outages may overlap.
struct Outage {
  ClusterId cluster = 0;
  std::optional<NodeId> node;
  Time start = 0;
  Time end = 0;

  friend bool operator==(const Outage&, const Outage&) = default;
};

/// Means of exponential distributions.
struct FailureRates {
  /// From a repair to the next failure, for each node and for each cluster.
  Time node_mtbf = kNever;
  Time cluster_mtbf = kNever;
  Time repair = 600 * kSecond;

  [[nodiscard]] bool any() const { return node_mtbf != kNever || cluster_mtbf != kNever; }
};

/// From a CSV with the columns cluster, node, start and end. Throws InputError.
std::vector<Outage> load_outages(const std::filesystem::path& path, const Federation& federation);

/// Those that start from `from` until `until`. Throws InputError if there would be too many.
std::vector<Outage> draw_outages(const Federation& federation, const FailureRates& rates, Time from,
                                 Time until, std::uint64_t seed);

}  // namespace fedsched
