#include "global/api/api.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "global/api/parameters.hpp"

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
    return route.role == kPublic && route.method == request.method && route.path == request.path;
  };
  return std::ranges::any_of(api_routes(), opens) || std::ranges::any_of(file_routes(), opens);
}

int status_of(Rejection::Kind kind) {
  constexpr std::array kStatuses = {404, 422, 409, 429, 507, 503, 403};
  return kStatuses.at(static_cast<std::size_t>(kind));
}

HttpResponse run_handler(const ApiRoute& route, ApiCall& call) {
  const auto refuse = [&](int status, const std::string& message) {
    call.audited.emplace_back("error", message);
    return error_response(status, message);
  };
  if (route.role > call.caller.role)
    return refuse(
        403, fmt::format("the token {} has the role {}, and this needs {}", quote(call.caller.name),
                         name_of(call.caller.role), route.role == Role::kAdmin ? "admin" : "user or admin"));
  try {
    return route.handler(call);
  } catch (const Rejection& rejection) {
    return refuse(status_of(rejection.kind()), rejection.what());
  } catch (const InputError& problem) {
    return refuse(400, problem.what());
  } catch (const std::exception& problem) {
    return refuse(500, problem.what());
  }
}

HttpResponse wrong_token() {
  return error_response(
      401,
      "the token is missing or wrong; an admin's is in the file `token` of the global agent's "
      "state folder, and `fedsched token create` makes others");
}

HttpResponse no_such_route(const HttpRequest& request) {
  return error_response(404, fmt::format("there is no route {} {}; see /openapi.json",
                                         printable(request.method), quote(request.path)));
}

}  // namespace

HttpService Api::service() const {
  const auto authorize = [this](const HttpRequest& request) {
    return is_public(request) || identify(request) ? std::nullopt : std::optional(wrong_token());
  };
  HttpService result{authorize, {}, no_such_route};
  for (const std::span<const ApiRoute> table : {api_routes(), file_routes()}) {
    for (const ApiRoute& route : table)
      result.routes.push_back({route.method, route.path,
                               [this, route](const HttpRequest& request) { return serve(route, request); }});
  }
  return result;
}

std::optional<Caller> Api::identify(const HttpRequest& request) const {
  constexpr std::string_view kScheme = "bearer ";
  const std::string given = header_of(request, "authorization");
  if (!lower_case(given).starts_with(kScheme)) return std::nullopt;
  const std::string token = given.substr(kScheme.size());
  return is_same_secret(token, token_) ? first_admin() : context_.tokens.find(token);
}

// The token is checked again, since it may have been revoked while the body arrived.
HttpResponse Api::serve(const ApiRoute& route, const HttpRequest& request) const {
  const std::optional<Caller> caller = route.role == kPublic ? Caller() : identify(request);
  if (!caller) return wrong_token();
  ApiCall call{context_, request, *caller};
  HttpResponse response = run_handler(route, call);
  if (route.action != nullptr || response.status == 403) {
    call.audited.insert(call.audited.begin(),
                        {{"path", request.path}, {"status", static_cast<std::uint64_t>(response.status)}});
    context_.audit.write(
        {audit_event(route.action != nullptr ? route.action : "read", *caller, std::move(call.audited))});
  }
  return response;
}

}  // namespace fedsched
