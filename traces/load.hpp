// Reads workloads and federations in any format that is known, recognised by content. Throws InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "common/model/federation.hpp"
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

bool is_kubectl_list(const std::filesystem::path& path);
/// One workload of all the lists of pods, or a cluster of each list of nodes. `notes` gets the nodes that
/// were left out.
std::variant<Workload, Federation> load_kubectl_lists(const std::vector<std::filesystem::path>& paths,
                                                      const Selection& selection,
                                                      std::vector<std::string>& notes);

/// Whichever of the two a file holds; a pipe is taken to hold a workload. Options for the other are an error.
std::variant<Workload, Federation> load_either(const std::filesystem::path& path, const Selection& selection,
                                               const MachineCut& cut);

}  // namespace fedsched
