// A *future* is one replay from the Present on, by the real agents. Its run times are drawn from their
// predicted distributions, and its arrivals are those of an earlier day.
#pragma once

#include "experiments/forecast/present.hpp"
#include "policy/policy.hpp"

namespace fedsched {

/// Says which of several futures is meant. Together they cover each user's quick and slow runs evenly.
struct FutureNumber {
  std::size_t index = 0;
  std::size_t count = 1;
  std::uint64_t seed = 0;
};

/// Returns when each of these waiting jobs starts in that future; kNever if it does not.
std::vector<Time> starts_in_future(const Snapshot& snapshot, const Present& present, const Policy& policy,
                                   std::span<const JobId> jobs, const FutureNumber& number);

}  // namespace fedsched
