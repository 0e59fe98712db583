// The controller `q-learning` sorts each observation into a state, and takes the action that a learned table
// values highest there.
#pragma once

#include <functional>
#include <string>

#include "common/inference/model.hpp"
#include "common/inference/settings.hpp"
#include "global/controllers/controller.hpp"

namespace fedsched {

inline constexpr const char* kQLearning = "q-learning";
/// The model's one network has one layer, whose weights are the table: a row for each state, a value for each
/// Control.
inline constexpr const char* kQTable = "table";
/// Any change to the bins of `control_state`, to what an Observation measures to the mask or to the order of
/// Control needs a new id; see FeatureSet.
inline constexpr FeatureSet kControlFeatureSet = {kQTable, "q-learning-table-v2"};
inline constexpr FeatureSet kControlPaperFeatureSet = {kQTable, "q-learning-table-v1"};
/// The value of an action that training never tried in that state.
inline constexpr float kUntried = -1e6F;

std::size_t control_state_count();
/// The observation's state: the bins of its figures, combined into one number.
std::size_t control_state(const Observation& seen);

/// Makes the controller, with its choices left to `choose`: a table, or a trainer that explores. With the
/// revised settings, it allows no parking while work waits, and no waking while there is plenty of room.
std::unique_ptr<Controller> make_q_controller(Settings settings,
                                              std::function<std::size_t(const Observation&)> choose);

/// Returns a header, then a row for each state that training met: its bins, its best action and each action's
/// value.
std::vector<std::vector<std::string>> describe_q_table(const Model& model);

}  // namespace fedsched
