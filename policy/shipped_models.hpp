// The shipped models are those of the `learned` presets and of `hierrl`. The build embeds them from
// policy/models, so that these presets need no file.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/inference/model.hpp"

namespace fedsched {

/// The presets that have a shipped model.
const std::vector<std::string>& shipped_model_names();
/// Returns null for any other name.
std::shared_ptr<const Model> shipped_model(const std::string& preset);

}  // namespace fedsched
