// This is the part of `fedsched train` that needs libtorch, and so is linked only into `fedsched-learn`.
#pragma once

#include "cli/offline/train.hpp"

namespace fedsched {

/// Trains as requested, and prints the progress and the result.
void run_training(const TrainRequest& request, const Arguments& arguments);

}  // namespace fedsched
