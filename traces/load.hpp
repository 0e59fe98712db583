// These functions load a workload or a federation from a file in any known format, which they recognise by
// its content. A new workload format is a reader in formats/ and a row of `kWorkloadFormats` in load.cpp.
// Every failure is an InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "common/model/federation.hpp"
#include "traces/selection.hpp"

namespace fedsched {

Workload load_workload(const std::filesystem::path& path, const Selection& selection = {});

/// A MachineCut says how to divide a trace's machine table into clusters.
struct MachineCut {
  static constexpr std::int64_t kDefaultClusters = 4;

  /// Machines with consecutive numbers form a cluster, and the clusters differ by one machine at most.
  std::optional<std::int64_t> clusters;
  /// Takes only this many machines, from the first.
  std::optional<std::int64_t> nodes;
};

/// Reads YAML, JSON or a machine table. Only a machine table can be cut.
Federation load_federation(const std::filesystem::path& path, const MachineCut& cut = {});
/// The same for the global agent, whose file may have only rules and a hub.
Federation load_global_settings(const std::filesystem::path& path);

bool is_kubectl_list(const std::filesystem::path& path);
/// Joins lists of pods, Jobs and Workloads into one workload, or makes a cluster of each list of nodes.
/// `notes` is told which nodes were left out.
std::variant<Workload, Federation> load_kubectl_lists(const std::vector<std::filesystem::path>& paths,
                                                      const Selection& selection,
                                                      std::vector<std::string>& notes);

/// Loads whichever of the two the file holds; a pipe is taken to hold a workload. Options that suit only the
/// other kind are an error.
std::variant<Workload, Federation> load_either(const std::filesystem::path& path, const Selection& selection,
                                               const MachineCut& cut);

}  // namespace fedsched
