#pragma once

#include <string>
#include <string_view>

namespace fedsched {

/// An HttpAddress is the host and port of an HTTP server. Both the server and the client allow plain HTTP
/// only if the address is on loopback.
struct HttpAddress {
  /// A name or an IP address. An IPv6 address has no brackets here.
  std::string host = "127.0.0.1";
  /// A server that is given 0 listens on any free port.
  int port = 0;

  /// Reads HOST:PORT or [HOST]:PORT. Throws InputError.
  static HttpAddress parse(std::string_view text);
  [[nodiscard]] bool is_loopback() const;
};

}  // namespace fedsched
