// This header declares the measure of GPU fragmentation that the placer `fgd` minimises.
#pragma once

#include <span>

#include "local/policies/gpu_packing.hpp"

namespace fedsched {

/// The milli-GPUs of the node that a typical task could not use: all idle ones if the task wants no GPU or
/// cannot run there, and otherwise those on devices that have less free than the task wants of each device.
double fragmentation(const FreeState& node, std::span<const Expected> typical);

}  // namespace fedsched
