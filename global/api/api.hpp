#pragma once

#include "global/api/context.hpp"
#include "transport/http/server.hpp"

namespace fedsched {

/// The Api is the global agent's HTTP API and dashboard. It checks the token, hands each request to its
/// handler in routes.cpp, and turns exceptions into status codes. Any thread may call it.
class Api {
 public:
  /// `requests` must outlive the Api.
  Api(RequestQueue& requests, std::string token, ModelLoader load_model, ForecasterMaker make_forecaster)
      : context_{requests, std::move(load_model), std::move(make_forecaster)}, token_(std::move(token)) {}

  /// What an HttpServer needs to serve the API. The Api must outlive that server.
  [[nodiscard]] HttpService service() const;

  [[nodiscard]] const ApiContext& context() const { return context_; }

  /// Says whether the store can be written. While it cannot, /healthz answers 503.
  void set_writable(bool writable) { context_.store_is_writable = writable; }

 private:
  [[nodiscard]] std::optional<HttpResponse> authorize(const HttpRequest& request) const;

  ApiContext context_;
  std::string token_;
};

}  // namespace fedsched
