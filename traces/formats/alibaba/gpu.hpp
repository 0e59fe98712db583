// These are the readers of the pod and node lists of Alibaba's 2023 GPU trace (Weng et al., USENIX ATC 2023).
#pragma once

#include <vector>

#include "common/model/federation.hpp"
#include "traces/text/csv.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// The label that a node's model and a pod's `gpu_spec` become.
inline constexpr const char* kGpuModelLabel = "gpu_model";

bool recognise_gpu_pods(const std::vector<Cells>& sample);
bool recognise_gpu_nodes(const std::vector<Cells>& sample);

/// Makes a job of each pod. A pod that was never scheduled has no duration, so it is skipped unless
/// `untimed`. Throws InputError.
Workload read_gpu_pods(TextReader& text, bool untimed);
/// Returns a group of one node for each row, in the file's order.
std::vector<NodeGroup> read_gpu_nodes(TextReader& text);

}  // namespace fedsched
