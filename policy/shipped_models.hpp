// The models of the `learned` presets and of `hierrl`, which the build embeds from policy/models.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/inference/model.hpp"

namespace fedsched {

/// The presets that have one.
const std::vector<std::string>& shipped_model_names();
/// Null for any other name.
std::shared_ptr<const Model> shipped_model(const std::string& preset);

}  // namespace fedsched
