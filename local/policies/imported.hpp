#pragma once

#include <array>

#include "common/inference/decider.hpp"
#include "local/placer.hpp"

namespace fedsched {

inline constexpr auto kPlaceColumns = std::to_array<const char*>(
    {"left", "demand_cpu", "demand_memory", "demand_gpu", "idle_cpu", "idle_memory", "idle_gpu",
     "device_left", "size", "net_in", "net_out", "disk_read", "disk_write"});
/// Any change to the rows, or to which nodes get one, needs a new id; see FeatureSet.
inline constexpr ChoiceLayout kPlaceLayout = {{"place", "imported-place-v1"}, kPlaceColumns, 16, 16};

/// Makes the placer whose decider picks each instance's node.
std::unique_ptr<Placer> make_imported_placer(std::shared_ptr<Decider> decider);

}  // namespace fedsched
