#pragma once

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// Prints the inputs and the tables of a comparison that has been run. Warnings go to standard error.
void print_results(const Comparison& comparison);

}  // namespace fedsched
