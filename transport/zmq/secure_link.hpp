// These are the ZeroMQ sockets between the agents of a live federation. They always encrypt and authenticate
// with CURVE, and only `wait` blocks. Only one thread may use each. They may drop a message; a Channel makes
// up for that.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "transport/zmq/socket.hpp"

namespace fedsched {

/// Reads a key pair from the file of its secret key, and first creates that file if there is none. Throws
/// InputError.
KeyPair keep_key_pair(const std::filesystem::path& file);
/// Throws InputError unless the file holds a key.
std::string read_public_key(const std::filesystem::path& file);

/// An AgentListener is the global agent's socket. It knows a peer by its public key alone.
class AgentListener {
 public:
  /// `is_allowed(public key)` is asked at each connection. Throws InputError if it cannot listen.
  AgentListener(const std::vector<std::string>& endpoints, const KeyPair& keys,
                std::function<bool(const std::string&)> is_allowed);
  ~AgentListener();

  /// Blocks until a message arrives, the descriptor `other` can be read or a signal comes, and at most for
  /// `longest` or a second. New connections are authenticated only here.
  void wait(Time longest, int other);
  /// The next message, if one has arrived. Its `peer` is the sender's public key.
  std::optional<Incoming> receive();
  /// Sends over the connection on which this key last sent. The message is dropped if it cannot be queued at
  /// once.
  void send(const std::string& key, std::string_view bytes);
  /// The bound endpoints, with the real port in place of a `*`.
  [[nodiscard]] const std::vector<std::string>& endpoints() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// An AgentCaller is a local agent's socket to the AgentListener. It reconnects by itself.
class AgentCaller {
 public:
  /// Throws InputError for a malformed endpoint.
  AgentCaller(const std::string& endpoint, const KeyPair& keys, const std::string& listener_key);
  ~AgentCaller();

  /// Blocks as AgentListener::wait does. `other` may be -1.
  void wait(Time longest, int other);
  std::optional<std::string> receive();
  /// The message is dropped if it cannot be queued at once.
  void send(std::string_view bytes);

  /// Replaces the socket. ZeroMQ does not by itself recover a connection that was refused or that died
  /// silently.
  void reconnect();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
