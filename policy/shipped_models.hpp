// The build embeds the shipped models from policy/models, so that their presets need no file.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/inference/model.hpp"

namespace fedsched {

/// The presets that have one shipped model for all their parts, which `--model PRESET=FILE` replaces.
const std::vector<std::string>& shipped_model_names();
/// Returns null for any other name.
std::shared_ptr<const Model> shipped_model(const std::string& preset);

/// The model that a preset of several methods has for one of them, or null.
std::shared_ptr<const Model> shipped_model(const std::string& preset, const std::string& method);

bool is_shipped(const Model& model);

}  // namespace fedsched
