// HTTP, behind an interface that keeps the library's header in one file.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "transport/http/address.hpp"

namespace fedsched {

inline constexpr std::size_t kMaxRequestBytes = std::size_t{8} << 20;

struct HttpRequest {
  std::string method;
  /// A server gets it decoded and without the query; a client gives it encoded and with it.
  std::string path;
  std::string body = {};
  /// By their names in lower case.
  std::map<std::string, std::string> headers = {};
  std::map<std::string, std::string> query = {};
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string type = "application/json";
};

/// {"error": message}.
HttpResponse error_response(int status, const std::string& message);

struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

/// Serves on threads of its own until it is destroyed.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;
  /// Sees a request before its body is read, and may refuse it.
  using Gate = std::function<std::optional<HttpResponse>(const HttpRequest&)>;

  /// Throws InputError if it cannot listen, or would do so beyond loopback without TLS.
  HttpServer(const HttpAddress& address, const TlsFiles& tls, Gate gate, Handler handler);
  ~HttpServer();

  /// Where a client on this machine reaches it.
  [[nodiscard]] const std::string& url() const;
  /// The one that it serves, as PEM; empty without TLS.
  [[nodiscard]] std::string certificate() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
