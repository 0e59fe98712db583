#pragma once

#include "global/api/routes.hpp"

namespace fedsched {

/// The Api is the global agent's HTTP API and dashboard. It checks the token and its role, hands each request
/// to its handler in routes.cpp, turns exceptions into status codes, and keeps the audit log. Any thread may
/// call it.
class Api {
 public:
  /// `token` is an admin's, beside those of the context's TokenStore. The context must outlive the Api.
  Api(const ApiContext& context, std::string token) : context_(context), token_(std::move(token)) {}

  /// What an HttpServer needs to serve the API. The Api must outlive that server.
  [[nodiscard]] HttpService service() const;

 private:
  [[nodiscard]] std::optional<Caller> identify(const HttpRequest& request) const;
  [[nodiscard]] HttpResponse serve(const ApiRoute& route, const HttpRequest& request) const;

  const ApiContext& context_;
  std::string token_;
};

}  // namespace fedsched
