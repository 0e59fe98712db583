#pragma once

#include <string>
#include <string_view>

#include "experiments/metrics/metrics_recorder.hpp"

namespace fedsched {

/// A Target is the most that one of the times in `summary.json` may be.
struct Target {
  std::string figure;
  double (*of)(const Metrics&) = nullptr;
  double seconds = 0;
};

/// Parses text such as "p90_wait=1h". Throws InputError.
Target parse_target(std::string_view text);

}  // namespace fedsched
