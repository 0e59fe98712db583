// A comparison as JSON text. Fields may be added to the two files, but never renamed or removed.
#pragma once

#include <string>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// `summary.json`, of a comparison's first trial.
std::string summary_json(const Comparison& comparison);
/// `results.json`: the answers, the standings, and the summary of every trial.
std::string results_json(const Comparison& comparison);
/// What the report's script draws, safe to put in a <script> element.
std::string chart_json(const Comparison& comparison);

}  // namespace fedsched
