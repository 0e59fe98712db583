#pragma once

#include "common/random.hpp"
#include "traces/families.hpp"

namespace fedsched {

/// One of the three families of DRS.
SyntheticCase drs_case(Family family, Random& random);

}  // namespace fedsched
