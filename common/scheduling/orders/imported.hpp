#pragma once

#include <array>

#include "common/inference/decider.hpp"
#include "common/scheduling/order.hpp"

namespace fedsched {

inline constexpr auto kOrderColumns =
    std::to_array<const char*>({"demand_cpu", "demand_memory", "demand_gpu", "width", "instances", "run_time",
                                "path", "job_work", "age", "idle_cpu", "idle_memory", "idle_gpu"});
/// Any change to the rows needs a new id; see FeatureSet.
inline constexpr ChoiceLayout kOrderLayout = {{"order", "imported-order-v1"}, kOrderColumns, 16, 16};

/// Makes the order whose decider picks each next task, among the oldest of each demand that fit now.
std::unique_ptr<Order> make_imported_order(std::shared_ptr<Decider> decider);

}  // namespace fedsched
