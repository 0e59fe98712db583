// This is the project's HTTP client, which talks to Kubernetes and to the global agent's API. It runs many
// requests at once without blocking, and keeps libcurl's header in one file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.hpp"

struct ssl_ctx_st;  // OpenSSL's SSL_CTX

namespace fedsched {

/// An HttpEndpoint says how to reach a server and how to verify its certificate, which is always done.
struct HttpEndpoint {
  /// The base to which paths are appended, such as https://host:6443.
  std::string url;
  /// The certificate authorities to trust, as PEM. If empty, the system's are trusted.
  std::string authority = {};
  /// The name that the server's certificate must have, if not the host in `url`.
  std::string name = {};
  /// The proxy's URL. If empty, the environment's proxy variables apply, except to loopback.
  std::string proxy = {};
  bool ignores_proxy_variables = false;
  Time connect_timeout = 10 * kSecond;
  /// If set, it is called before each TLS handshake to install the caller's own check of the certificate,
  /// names included. A context that it leaves alone trusts no server.
  std::function<void(ssl_ctx_st*)> install_verifier = {};
};

struct ClientRequest {
  std::string method;
  /// Percent-encoded, with the query. It is sent as it is.
  std::string path;
  std::string body = {};
  /// The limit on the whole request; 0 for none.
  Time timeout = 30 * kSecond;
  /// If set, it receives the body of a response with status 200 piece by piece, beginning with an empty
  /// piece.
  std::function<void(std::string_view)> stream = {};
  /// Whole lines, such as "Accept: */*".
  std::vector<std::string> headers = {};
  /// The client's certificate and its key, as PEM; empty for none.
  std::string certificate = {};
  std::string key = {};
  /// How long the server may stay silent, in whole seconds; 0 for no limit.
  Time idle_timeout = 0;
};

/// The step at which a request failed to get a response.
enum class HttpFailure : std::uint8_t { kNone, kConnect, kConnectTimeout, kHandshake, kSend, kReceive };

struct ClientResponse {
  /// 0 if no whole response came. The request may or may not have been carried out then.
  int status = 0;
  /// With a status of 0, libcurl's description of the failure.
  std::string body;
  /// The Retry-After header, up to an hour.
  Time retry_after = 0;
  HttpFailure failure = HttpFailure::kNone;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
};

/// An HttpClient sends requests to one server and reuses its connections. Only one thread may use it.
class HttpClient {
 public:
  using Done = std::function<void(ClientResponse)>;

  /// Throws InputError for a malformed URL, and for plain HTTP beyond loopback.
  explicit HttpClient(const HttpEndpoint& server);
  ~HttpClient();

  /// Starts a request. `done` gets the response, or the failure, from a later `poll`.
  void send(ClientRequest request, Done done);
  /// Advances the requests without blocking. Their callbacks are called only from here, and may call `send`.
  void poll();
  // `poll` must be called again within `time_to_next_poll()`, or as soon as `descriptor()` can be read.
  [[nodiscard]] Time time_to_next_poll() const;
  [[nodiscard]] int descriptor() const;

  /// Sends a request and polls until it is done, for a caller without an event loop.
  ClientResponse send_and_wait(ClientRequest request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
