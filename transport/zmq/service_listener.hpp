#pragma once

#include <chrono>
#include <optional>

#include "common/storage/state_folder.hpp"
#include "transport/zmq/secure_link.hpp"

namespace fedsched {

/// A ServiceListener is the policy service's socket. Only one thread may use it.
class ServiceListener {
 public:
  /// With a global agent's state folder, it shows that agent's key, and admits only the clusters that the
  /// folder allows. Without one, it admits anybody. Throws InputError.
  ServiceListener(const std::string& endpoint, const std::optional<StateFolder>& keys);

  [[nodiscard]] std::string endpoint() const;
  /// Throws ProtocolError for a malformed message.
  std::optional<Incoming> receive(std::chrono::milliseconds timeout);
  /// The message is dropped if the peer has gone or does not read.
  void send(const std::string& peer, std::string_view bytes);

 private:
  /// Exactly one of these two is set.
  std::unique_ptr<Socket> open_;
  std::unique_ptr<AgentListener> secure_;
};

}  // namespace fedsched
