// An HTTP client for many requests at once, which never waits. libcurl's header stays in one file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// How to reach a server. Its certificate is always verified.
struct WebServer {
  /// Such as https://host:6443, to which paths are appended.
  std::string url;
  /// PEM. If empty, the system's authorities are trusted.
  std::string authority;
  /// The name that its certificate must have, if not the one in `url`.
  std::string name;
  /// If empty, the environment's, except for loopback.
  std::string proxy;
};

struct WebRequest {
  std::string method;
  std::string path;
  std::string body = {};
  Time timeout = 30 * kSecond;
  /// If set, it gets the body of a successful reply piece by piece, beginning with an empty one.
  std::function<void(std::string_view)> stream = {};
  /// Whole lines.
  std::vector<std::string> headers = {};
  /// The client's, as PEM; empty for none.
  std::string certificate = {};
  std::string key = {};
};

struct WebReply {
  /// 0 if no whole reply came. The request may or may not have been carried out then.
  int status = 0;
  /// Or what went wrong.
  std::string body;
  Time retry_after = 0;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
};

/// For one thread.
class WebClient {
 public:
  using Done = std::function<void(WebReply)>;

  /// Throws InputError for an address that is not one, and for plain HTTP beyond loopback.
  explicit WebClient(const WebServer& server);
  ~WebClient();

  void send(WebRequest request, Done done);
  /// Moves the requests on. Their functions are called only from here, and may `send`.
  void poll();
  // When to call that: within this time, or when this descriptor can be read.
  [[nodiscard]] Time patience() const;
  [[nodiscard]] int descriptor() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
