#pragma once

#include "common/model.hpp"
#include "learning/objective.hpp"

namespace fedsched {

/// Networks that decide like a heuristic, and have spare neurons whose effects cancel until training parts
/// them.
Model heuristic_start(const Objective& objective, std::uint64_t seed);

}  // namespace fedsched
