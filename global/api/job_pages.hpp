// This function reads a page of jobs for the API's lists. It blocks, so the daemon's loop thread must not
// call it.
#pragma once

#include "global/api/api_json.hpp"
#include "global/api/call.hpp"

namespace fedsched {

/// The page that the query's `state`, `queue`, `name`, `user`, `q`, `before` and `limit` select. Throws
/// InputError.
JobPage read_page(const ApiCall& call);

}  // namespace fedsched
