#include "global/api/api.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "global/api/parameters.hpp"
#include "global/api/routes.hpp"

namespace fedsched {
namespace {

/// Compares in a time that does not tell how much of `given` is right, nor how long the secret is.
bool is_same_secret(std::string_view given, std::string_view secret) {
  unsigned difference = given.size() == secret.size() ? 0 : 1;
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

bool is_public(const HttpRequest& request) {
  const auto opens = [&](const ApiRoute& route) {
    return route.access == ApiAccess::kPublic && route.method == request.method && route.path == request.path;
  };
  return std::ranges::any_of(api_routes(), opens) || std::ranges::any_of(file_routes(), opens);
}

int status_of(Rejection::Kind kind) {
  constexpr std::array kStatuses = {404, 422, 409, 429, 507, 503, 403};
  return kStatuses.at(static_cast<std::size_t>(kind));
}

HttpResponse run_handler(const ApiRoute& route, const ApiContext& context, const HttpRequest& request) {
  try {
    return route.handler(context, request);
  } catch (const Rejection& rejection) {
    return error_response(status_of(rejection.kind()), rejection.what());
  } catch (const InputError& problem) {
    return error_response(400, problem.what());
  } catch (const std::exception& problem) {
    return error_response(500, problem.what());
  }
}

HttpResponse no_such_route(const HttpRequest& request) {
  return error_response(404, fmt::format("there is no route {} {}; see /openapi.json",
                                         printable(request.method), quote(request.path)));
}

}  // namespace

HttpService Api::service() const {
  HttpService result{[this](const HttpRequest& request) { return authorize(request); }, {}, no_such_route};
  for (const std::span<const ApiRoute> table : {api_routes(), file_routes()}) {
    for (const ApiRoute& route : table) {
      result.routes.push_back({route.method, route.path, [this, route](const HttpRequest& request) {
                                 return run_handler(route, context_, request);
                               }});
    }
  }
  return result;
}

std::optional<HttpResponse> Api::authorize(const HttpRequest& request) const {
  if (is_public(request)) return std::nullopt;
  constexpr std::string_view kScheme = "bearer ";
  const std::string given = header_of(request, "authorization");
  if (lower_case(given).starts_with(kScheme) && is_same_secret(given.substr(kScheme.size()), token_))
    return std::nullopt;
  return error_response(
      401, "the token is missing or wrong; it is in the file `token` of the global agent's state folder");
}

}  // namespace fedsched
