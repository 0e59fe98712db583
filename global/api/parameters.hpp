// These functions read a request's headers and its path and query parameters for the API's handlers.
#pragma once

#include "common/base/random.hpp"
#include "common/parse/document.hpp"
#include "global/daemon/job_table.hpp"
#include "transport/http/server.hpp"

namespace fedsched {

/// The largest id or offset that a query may give.
inline constexpr std::int64_t kLargestQueryNumber = kMaxSeed;

/// `name` is in lower case. Returns an empty string for a header that is absent.
std::string header_of(const HttpRequest& request, const std::string& name);
/// The request's JSON, which messages call `name`. Throws InputError.
Document body_of(const HttpRequest& request, const std::string& name);

/// Returns an empty string for a parameter that is absent.
std::string query_text(const HttpRequest& request, const std::string& key);

/// A query parameter from 0 to `most`. Throws InputError for any other value.
std::int64_t query_number(const HttpRequest& request, const std::string& key, std::int64_t most,
                          std::int64_t if_absent);
/// The path's first parameter, as a job's id. Throws a Rejection of an unknown job if it is no number.
JobId job_id_of(const HttpRequest& request);
/// The parameter `forecast`, or else `usual`.
bool wants_forecast(const HttpRequest& request, bool usual);
}  // namespace fedsched
