// These functions turn weights that were trained outside fedsched into a model of the parts named `imported`.
#pragma once

#include <filesystem>
#include <vector>

#include "common/inference/decider.hpp"

namespace fedsched {

/// The layout of the part route, order, place or control. Throws InputError for any other name.
ChoiceLayout layout_of_part(std::string_view part, std::size_t clusters);

/// Reads a JSON file of weights for each part. Throws InputError.
Model import_model(const std::vector<std::filesystem::path>& files);

}  // namespace fedsched
