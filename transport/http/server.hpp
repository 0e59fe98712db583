// This is the HTTP server behind the global agent's API. It keeps Boost.Beast's headers in one file, and
// knows nothing of the API's routes, which are in global/api/routes.cpp.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "transport/http/address.hpp"

namespace fedsched {

inline constexpr std::size_t kMaxRequestBytes = std::size_t{8} << 20;

/// An HttpRequest is a request as a handler sees it.
struct HttpRequest {
  /// HEAD is given as GET; the server then leaves out the response's body.
  std::string method;
  /// Percent-decoded, without the query.
  std::string path;
  std::string body = {};
  /// By their names in lower case.
  std::map<std::string, std::string> headers = {};
  std::map<std::string, std::string> query = {};
  /// What the `{parameters}` of the route's path stand for, in order.
  std::vector<std::string> path_parameters = {};
};

struct HttpResponse {
  int status = 200;
  std::string body;
  /// The Content-Type header.
  std::string type = "application/json";
};

/// A response with the body {"error": message}.
HttpResponse error_response(int status, const std::string& message);

using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

struct HttpRoute {
  /// GET, POST or PUT.
  std::string method;
  /// A template as in OpenAPI, such as /v1/jobs/{id}/logs/{stream}. No parameter is empty. The last one may
  /// hold slashes, as a cluster's name can.
  std::string path;
  HttpHandler handler;
};

/// An HttpService is what a server serves. Its functions are called from many threads at once.
struct HttpService {
  /// Sees every request before it is routed and before its body is read, and may refuse it with a response.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> authorize;
  /// The first route that matches gets the request.
  std::vector<HttpRoute> routes;
  /// Gets the requests that no route matches, whether for their path or for their method.
  HttpHandler not_found;
};

struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

/// An HttpServer serves on threads of its own until it is destroyed.
class HttpServer {
 public:
  /// Throws InputError if it cannot listen, or would do so beyond loopback without TLS.
  HttpServer(const HttpAddress& address, const TlsFiles& tls, const HttpService& service);
  ~HttpServer();

  /// The URL at which a client on this machine reaches the server.
  [[nodiscard]] const std::string& url() const;
  /// The certificate that the server shows, as PEM; empty without TLS.
  [[nodiscard]] std::string certificate() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
