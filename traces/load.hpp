// Reads workloads and federations in any format that is known, recognised by content. Throws InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "common/federation.hpp"
#include "traces/selection.hpp"

namespace fedsched {

Workload load_workload(const std::filesystem::path& path, const Selection& selection = {});

/// How to make a federation of a trace's machine table.
struct MachineCut {
  static constexpr std::int64_t kDefaultClusters = 4;

  /// Machines with consecutive numbers form a cluster, and the clusters differ by one machine at most.
  std::optional<std::int64_t> clusters;
  /// Takes only the first so many machines.
  std::optional<std::int64_t> nodes;
};

/// Reads YAML, JSON or a machine table. Only a machine table can be cut.
Federation load_federation(const std::filesystem::path& path, const MachineCut& cut = {});

/// Whichever of the two a file holds; a pipe is taken to hold a workload. Options for the other are an error.
std::variant<Workload, Federation> load_either(const std::filesystem::path& path, const Selection& selection,
                                               const MachineCut& cut);

}  // namespace fedsched
