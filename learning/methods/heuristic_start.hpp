#pragma once

#include "common/inference/model.hpp"
#include "learning/methods/objective.hpp"

namespace fedsched {

/// Networks that decide like a heuristic, and have spare neurons whose effects cancel until training parts
/// them.
Model heuristic_start(const Objective& objective, std::uint64_t seed);

}  // namespace fedsched
