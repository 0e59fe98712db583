#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/model/service_messages.hpp"

namespace fedsched {

/// A driver's way to the policy service. For one thread.
class ScoreLink {
 public:
  virtual ~ScoreLink() = default;

  /// The scores, unchecked. They are empty if the service is not there, and a NaN if it refused or its answer
  /// made no sense. Nothing if the query's patience ran out.
  virtual std::optional<std::vector<float>> ask(const ScoreQuery& query) = 0;
};

/// Over ZeroMQ. It reconnects by itself. Throws InputError for an endpoint that is not one.
std::unique_ptr<ScoreLink> connect_to_service(const std::string& endpoint);

}  // namespace fedsched
