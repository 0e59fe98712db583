#pragma once

#include "common/base/random.hpp"
#include "traces/synthetic/families.hpp"

namespace fedsched {

/// One of the three families of DRS.
SyntheticCase drs_case(Family family, Random& random);

}  // namespace fedsched
