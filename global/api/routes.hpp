// These tables list every path that the global agent serves. To add an API route, write its handler in the
// file of its resource (see handlers.hpp), add a row to `api_routes`, and describe the route in openapi.json.
// A test holds the table and openapi.json to each other.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "global/api/call.hpp"

namespace fedsched {

/// Only the health check and files that are the same for every federation are public. A public route's path
/// has no parameters.
inline constexpr std::optional<Role> kPublic;

struct ApiRoute {
  const char* method;
  /// The route's key in openapi.json; see HttpRoute for how it is matched.
  const char* path;
  HttpResponse (*handler)(ApiCall&);
  /// The least role that may call it, or kPublic.
  std::optional<Role> role;
  /// What the audit log calls it. Null for a route that changes nothing.
  const char* action = nullptr;
};

/// The routes that openapi.json describes.
std::span<const ApiRoute> api_routes();
/// The files that the build embeds: the dashboard's, and openapi.json itself.
std::span<const ApiRoute> file_routes();

}  // namespace fedsched
