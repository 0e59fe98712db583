// A Reason's text is exact and long. This file gives its gist, for those who do not know the scheduler's
// terms.
#pragma once

#include <string>

#include "common/model/job.hpp"
#include "common/model/reason.hpp"

namespace fedsched {

/// A sentence such as "It needs 2 cores and 4 GiB of memory, and no node has that much free."
std::string plain_reason(const Reason& reason, const Job& job);

}  // namespace fedsched
