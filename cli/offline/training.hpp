#pragma once

#include "cli/offline/train.hpp"

namespace fedsched {

/// The whole of `train`, in the executable with libtorch.
void run_training(const TrainRequest& request, const Arguments& arguments);

}  // namespace fedsched
