// These functions are what the HttpServer does with a request that needs no socket.
#pragma once

#include <optional>
#include <string_view>

#include "transport/http/server.hpp"

namespace fedsched {

/// Sets the request's path and query from its target, such as /v1/jobs?limit=5.
void set_target(std::string_view target, HttpRequest& request);

HttpResponse too_large_response();

/// Undoes the Content-Encoding of the request's body. Returns the refusal, if there is one.
std::optional<HttpResponse> decode_body(HttpRequest& request);

/// Calls the first route that matches, after filling in the request's `path_parameters`.
HttpResponse route(const HttpService& service, HttpRequest& request);

}  // namespace fedsched
