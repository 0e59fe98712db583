// The ZeroMQ sockets of a live federation. They always use CURVE, and never wait. Each is for one thread.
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

/// Each is 40 characters of Z85.
struct KeyPair {
  std::string secret;
  std::string open;
};

/// From the file of its secret key, which is made if there is none. Throws InputError.
KeyPair keep_key_pair(const std::filesystem::path& file);
/// Throws InputError.
std::string read_public_key(const std::filesystem::path& file);

/// The global agent's end. A peer is known by its key alone.
class AgentListener {
 public:
  /// `is_allowed(public key)` is asked at each connection. Throws InputError if it cannot listen.
  AgentListener(const std::vector<std::string>& endpoints, const KeyPair& keys,
                std::function<bool(const std::string&)> is_allowed);
  ~AgentListener();

  /// Until something arrives, `other` can be read, a signal comes, or so long.
  void wait(Time longest, int other);
  /// `peer` is the sender's public key.
  std::optional<Incoming> receive();
  /// To where that key last sent from. It is dropped if it cannot go at once.
  void send(const std::string& key, std::string_view bytes);
  /// With the ports that a `*` stood for.
  [[nodiscard]] const std::vector<std::string>& endpoints() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A local agent's end. It reconnects by itself.
class AgentCaller {
 public:
  /// Throws InputError for an endpoint that is not one.
  AgentCaller(const std::string& endpoint, const KeyPair& keys, const std::string& listener_key);
  ~AgentCaller();

  /// As the listener's. `other` may be -1.
  void wait(Time longest, int other);
  std::optional<std::string> receive();
  /// It is dropped if it cannot go at once.
  void send(std::string_view bytes);

  /// Starts over. A connection that was refused, or that died without a word, would otherwise stay so.
  void reconnect();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedsched
