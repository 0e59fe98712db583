#pragma once

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// `print_results` prints the inputs and the tables of a comparison that has been run. Warnings go to
/// standard error.
void print_results(const Comparison& comparison);

}  // namespace fedsched
