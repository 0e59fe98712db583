// Training `learned` from scratch starts from the model made here, which already decides like a good
// heuristic.
#pragma once

#include "common/base/random.hpp"
#include "common/inference/model.hpp"
#include "learning/methods/objective.hpp"

namespace fedsched {

/// The networks also have pairs of spare neurons, whose effects cancel until training moves them apart.
Model heuristic_start(const Objective& objective, std::uint64_t seed);
/// Gives the model a network for its placer, which imitates `best-fit`.
void add_heuristic_placer(Model& model, Random& random);

}  // namespace fedsched
