#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/model/service_messages.hpp"
#include "transport/zmq/socket.hpp"

namespace fedsched {

/// A ScoreLink is a driver's connection to the policy service, which scores the candidates of a placement.
/// The agents do no I/O, so their driver asks for them. Only one thread may use it.
class ScoreLink {
 public:
  virtual ~ScoreLink() = default;

  /// Returns the service's scores, unchecked. The list is empty if the service is unreachable, and a single
  /// NaN if it refused or its answer was malformed. Returns nothing if the query's `timeout` ran out.
  virtual std::optional<std::vector<float>> ask(const ScoreQuery& query) = 0;
};

/// Returns a link over ZeroMQ that reconnects by itself. Throws InputError for a malformed endpoint.
std::unique_ptr<ScoreLink> connect_to_service(const std::string& endpoint,
                                              const std::optional<CallerKeys>& keys = std::nullopt);

/// Whether other machines can reach the endpoint, so that a service there uses the agents' keys.
bool is_beyond_loopback(const std::string& endpoint);

}  // namespace fedsched
