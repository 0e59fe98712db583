#pragma once

#include "experiments/forecast/bound_calibration.hpp"
#include "global/prediction/start_forecast.hpp"
#include "policy/policy.hpp"

namespace fedsched {

/// Returns a forecaster that replays a few futures under this policy, for replays and live federations alike.
/// The calibration serves one federation, and one call at a time.
StartForecaster make_start_forecaster(
    Policy policy, std::uint64_t seed,
    std::shared_ptr<BoundCalibration> calibration = std::make_shared<BoundCalibration>());

}  // namespace fedsched
