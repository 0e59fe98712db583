#pragma once

#include "common/base/random.hpp"
#include "traces/synthetic/families.hpp"

namespace fedsched {

/// `drs_case` generates a case of one of the three families that imitate the experiments of the DRS paper.
SyntheticCase drs_case(Family family, Random& random);

}  // namespace fedsched
