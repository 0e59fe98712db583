#include "local/executor.hpp"

#include "common/quantity.hpp"

namespace fedsched {

RunResult stopped_result(Time end) { return {RunResult::Kind::kStopped, -1, "was stopped", end}; }

RunResult lapsed_result(Time end) {
  return {RunResult::Kind::kLapsed, -1, "was stopped when its cluster's lease lapsed", end};
}

RunResult timed_out_result(Time end, Time limit) {
  return {RunResult::Kind::kFailed, -1, "exceeded its time limit of " + format_seconds(limit) + " s", end};
}

}  // namespace fedsched
