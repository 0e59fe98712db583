// The packing test of Weng et al. (USENIX ATC 2023) measures how well a placer avoids GPU fragmentation: pods
// arrive one by one at one cluster, and none leaves.
#pragma once

#include <string_view>

#include "experiments/metrics/metrics_recorder.hpp"
#include "experiments/replay/case.hpp"
#include "policy/policy.hpp"

namespace fedsched {

/// Parses the GPU demand as a multiple of the capacity. Throws InputError.
double parse_pack(std::string_view text);

/// Throws InputError unless the case suits the test.
void check_packing(const Case& input);

/// Returns the arriving pods: one for each instance, shuffled, and then random copies, for as long as their
/// GPU demand stays within `input.pack` times the capacity.
std::vector<Task> packing_order(const Case& input, std::uint64_t seed);

/// Offers those pods to a local agent with the policy's placer. A pod that fits nowhere is dropped.
/// `on_progress`, if given, gets an empty log now and then, and may throw to end the test.
Packing run_packing(const Case& input, const Policy& policy, std::uint64_t seed,
                    const LogSink& on_progress = {});

}  // namespace fedsched
