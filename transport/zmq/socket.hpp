#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace fedsched {

/// No message may be larger. The sender checks, because ZeroMQ drops an oversize frame's connection silently.
inline constexpr std::size_t kMaxMessageBytes = std::size_t{256} << 20;

/// A message and the name of the peer that sent it.
struct Incoming {
  std::string peer;
  std::string bytes;
};

/// A ZeroMQ socket with its own context, for one thread. Closing it drops what is still queued, so a protocol
/// must end with an answer. Failures throw.
///
/// It does not resend. That suits a replay, whose processes share a machine and stop together if one fails.
class Socket {
 public:
  /// A ROUTER that many peers connect to.
  static Socket listen(const std::string& endpoint);
  /// A DEALER, which the listener knows as `name`.
  static Socket connect(const std::string& endpoint, const std::string& name);

  /// A DEALER without a name, for a listener that may come and go. It queues nothing while there is none.
  static Socket call(const std::string& endpoint);

  Socket(Socket&& other) noexcept;
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  /// From a connected socket. Blocks while the listener is far behind.
  void send(std::string_view bytes);
  /// The same, but false if it cannot be sent in time.
  [[nodiscard]] bool try_send(std::string_view bytes, std::chrono::milliseconds timeout);
  /// From a listener, to a peer that it has heard from. False if that peer has gone or does not read.
  [[nodiscard]] bool send_to(std::string_view peer, std::string_view bytes);
  /// Nothing after the time-out or a signal. `peer` is empty on a connected socket.
  std::optional<Incoming> receive(std::chrono::milliseconds timeout);
  /// Waits without limit.
  Incoming receive();

  /// What a listener is bound to, with the port that a `*` stood for.
  [[nodiscard]] std::string endpoint() const;

 private:
  struct State;
  explicit Socket(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace fedsched
