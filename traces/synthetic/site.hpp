#pragma once

#include "common/base/random.hpp"
#include "traces/synthetic/families.hpp"

namespace fedsched {

/// Makes one or two weeks of a computing site: users with habits, round time limits, gangs, heavy tails and
/// daily cycles, on three or four unequal clusters that they load to 60-80%.
SyntheticCase site_case(Random& random);

}  // namespace fedsched
