// These functions write a comparison as JSON. Users' programs read the two files, so fields may be added to
// them, but never renamed or removed.
#pragma once

#include <string>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// The text of `summary.json`, for a comparison's first trial.
std::string summary_json(const Comparison& comparison);
/// The text of `results.json`: the best policies, the aggregates, and the summary of every trial.
std::string results_json(const Comparison& comparison);
/// The data that the report's script draws.
std::string chart_json(const Comparison& comparison);

}  // namespace fedsched
