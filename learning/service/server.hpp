// The server puts a PolicyService behind a ZeroMQ socket and keeps its checkpoint. `fedsched serve-policy`
// runs it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "common/storage/state_folder.hpp"

namespace fedsched {

struct ServerPlan {
  std::string listen;
  /// The server resumes from this file if it exists, and saves to it.
  std::filesystem::path checkpoint;
  /// A checkpoint of a service, or of `fedsched train --policy ppo`, to start from while `checkpoint` does
  /// not exist.
  std::filesystem::path from;
  /// If not empty, the model is written here with each checkpoint.
  std::filesystem::path out;
  std::uint64_t seed = 1;
  /// The global agent's folder, if only its clusters may ask.
  std::optional<StateFolder> keys = std::nullopt;
};

/// Runs the policy service over ZeroMQ until `stop` is true, and saves after each update. It learns on a
/// second thread, so answers never wait for that. `log_line` gets a line for each event. Throws InputError
/// for a plan that cannot work.
void serve_policy(const ServerPlan& plan, const std::function<bool()>& stop,
                  const std::function<void(const std::string&)>& log_line);

}  // namespace fedsched
