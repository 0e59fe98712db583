#pragma once

#include "common/inference/decider.hpp"
#include "global/controllers/controller.hpp"

namespace fedsched {

inline constexpr auto kControlColumns =
    std::to_array<const char*>({"cpu", "memory", "network", "backlog", "imbalance", "awake", "missing"});
/// One row, and an action for each Control. Any change to those needs a new id; see FeatureSet.
inline constexpr ChoiceLayout kControlLayout = {
    {"control", "imported-control-v1"}, kControlColumns, 1, kControlNames.size()};

/// Makes the controller whose decider takes each period's action.
std::unique_ptr<Controller> make_imported_controller(std::shared_ptr<Decider> decider);

}  // namespace fedsched
