#pragma once

#include <string>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// `results_csv` returns the text of `results.csv`: a row for each trial, with exact figures.
std::string results_csv(const Comparison& comparison);

}  // namespace fedsched
