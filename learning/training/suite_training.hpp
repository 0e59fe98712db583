// A suite can ask for models to be trained before its policies are compared. These functions carry out those
// trainings.
#pragma once

#include <functional>
#include <map>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// How many episodes `train_for_comparison` will take in all.
std::int64_t episodes_to_train(const Comparison& comparison);

/// Carries out the suite's trainings, once for each seed, and gives the comparison their models and curves.
/// Returns the text of each model's file, by file name. `on_progress` gets the episodes done since its last
/// call, from any thread, and may throw.
std::map<std::string, std::string> train_for_comparison(Comparison& comparison, std::size_t threads,
                                                        const std::function<void(std::int64_t)>& on_progress);

}  // namespace fedsched
