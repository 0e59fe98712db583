// An Outage is a period in which a node or a cluster is down during a replay. Outages are read from a file,
// or drawn at random from failure rates.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/model/federation.hpp"

namespace fedsched {

inline constexpr std::size_t kMaxOutages = 1'000'000;

/// The node, or without one the whole cluster, is down from `start` until `end`. Outages may overlap.
struct Outage {
  ClusterId cluster = 0;
  std::optional<NodeId> node;
  Time start = 0;
  Time end = 0;

  friend bool operator==(const Outage&, const Outage&) = default;
};

/// FailureRates are the means of the exponential distributions that random outages are drawn from.
struct FailureRates {
  /// The mean time between a repair and the next failure, for each node and for each cluster.
  Time node_mtbf = kNever;
  Time cluster_mtbf = kNever;
  Time repair = 600 * kSecond;

  [[nodiscard]] bool any() const { return node_mtbf != kNever || cluster_mtbf != kNever; }
};

/// Reads a CSV with the columns cluster, node, start and end. Throws InputError.
std::vector<Outage> load_outages(const std::filesystem::path& path, const Federation& federation);

/// Draws the outages that start between `from` and `until`. Throws InputError if there would be too many.
std::vector<Outage> draw_outages(const Federation& federation, const FailureRates& rates, Time from,
                                 Time until, std::uint64_t seed);

}  // namespace fedsched
