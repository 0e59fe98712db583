#pragma once

#include <span>

#include "local/policies/gpu_packing.hpp"

namespace fedsched {

/// The milli-GPUs of the node that a typical task could not use: all that are idle if it wants none or cannot
/// run there, and else those on devices with less free than it wants of each.
double fragmentation(const FreeState& node, std::span<const Expected> typical);

}  // namespace fedsched
