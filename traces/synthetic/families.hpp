#pragma once

#include <array>
#include <cstdint>

#include "common/model/federation.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// A Family is a kind of generated case: a workload with a federation. The families call for different
/// scheduling decisions, so training and comparisons use several.
enum class Family : std::uint8_t {
  /// Single-instance jobs, all submitted at once, on a few clusters of one tiny node.
  kSmall,
  /// Jobs of many instances, all submitted at once, on unequal clusters.
  kBatch,
  /// Jobs of many instances that arrive over time, at a load near 1.
  kStream,
  /// Graphs of mostly short tasks, all submitted at once.
  kDag,
  /// Pods that want fractions of GPUs or whole ones, all submitted at once, on clusters of different nodes.
  kGpu,
  /// GPU pods that arrive over time, at a load of 0.8.
  kGpuStream,
  /// The three workloads of DRS, on its four nodes.
  kDrsEven,
  kDrsRandom,
  kDrsCpu,
  /// A week or two of a computing site, with its users, their time limits and gangs.
  kSite
};
/// The names of the first families, which imitate Alibaba's traces.
inline constexpr std::array<const char*, 5> kFamilyNames = {"small", "batch", "stream", "dag", "gpu"};

/// The names of the other families.
inline constexpr std::array<const char*, 5> kOtherFamilyNames = {"gpu-stream", "drs-even", "drs-random",
                                                                 "drs-cpu", "site"};

/// Throws InputError, listing the names.
Family parse_family(std::string_view name);

struct SyntheticCase {
  Workload workload;
  Federation federation;
};

/// A random workload of the family, with a random federation on which it has to queue. The jobs follow
/// statistics of the training parts of real traces; the sizes, shapes and loads vary with the seed.
SyntheticCase generate_case(Family family, std::uint64_t seed);

}  // namespace fedsched
