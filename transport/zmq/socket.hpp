// A Socket is a plain ZeroMQ socket, without encryption, for replays across processes and for the policy
// service. It keeps ZeroMQ's header out of its users' files.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace fedsched {

/// A CURVE key pair. Each key is 40 characters of Z85.
struct KeyPair {
  std::string secret;
  /// The public key.
  std::string open;
};

/// What a caller needs to reach a listener that uses CURVE.
struct CallerKeys {
  KeyPair own;
  /// The listener's public key.
  std::string listener;
};

/// Whether the endpoint has an IPv6 address, which stands in brackets. A socket must be told before it uses
/// one.
inline bool is_ipv6(std::string_view endpoint) { return endpoint.starts_with("tcp://["); }

/// No message may be larger. The sender checks, because ZeroMQ drops an oversize frame's connection silently.
inline constexpr std::size_t kMaxMessageBytes = std::size_t{256} << 20;

/// A message and the name of the peer that sent it.
struct Incoming {
  std::string peer;
  std::string bytes;
};

/// A Socket has its own ZeroMQ context, and only one thread may use it. Closing it drops what is still
/// queued, so a protocol must end with an answer. Failures throw.
///
/// It does not resend. That suits a replay, whose processes share a machine and stop together if one fails.
class Socket {
 public:
  /// A ROUTER that many peers connect to.
  static Socket listen(const std::string& endpoint);
  /// A DEALER, which the listener knows as `name`.
  static Socket connect(const std::string& endpoint, const std::string& name);

  /// A DEALER without a name, for a listener that may come and go. It queues nothing while there is none.
  static Socket call(const std::string& endpoint, const std::optional<CallerKeys>& keys = std::nullopt);

  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  /// Sends from a connected socket. Blocks while the listener is far behind.
  void send(std::string_view bytes);
  /// Like `send`, but returns false if the message cannot be queued in time.
  [[nodiscard]] bool try_send(std::string_view bytes, std::chrono::milliseconds timeout);
  /// Sends from a listener to a peer that it has heard from. Returns false if that peer has gone or does not
  /// read.
  [[nodiscard]] bool send_to(std::string_view peer, std::string_view bytes);
  /// Returns nothing after the time-out or a signal. `peer` is empty on a connected socket.
  std::optional<Incoming> receive(std::chrono::milliseconds timeout);
  /// Waits without limit.
  Incoming receive();

  /// The endpoint that a listener is bound to, with the real port in place of a `*`.
  [[nodiscard]] std::string endpoint() const;

 private:
  struct State;
  explicit Socket(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace fedsched
