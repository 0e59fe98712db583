#pragma once

#include <mutex>
#include <optional>

#include "common/storage/state_folder.hpp"
#include "global/access/caller.hpp"

namespace fedsched {

/// Throws InputError.
Role parse_role(const std::string& text);

/// A TokenStore keeps the tokens that `fedsched token` creates: one file for each, named by the token's
/// SHA-256 hash. They are outside the job store, so that restoring a backup revives none that was revoked.
/// Nothing is cached, so a change counts from the next request on. Any thread may call it.
class TokenStore {
 public:
  explicit TokenStore(const StateFolder& state) : folder_(state.tokens()) {}

  /// Returns the new token, once its hash is on the disk. A user without queues gets the default queue.
  /// Throws InputError, also if the name is taken.
  std::string create(Caller& caller);
  /// Returns whether there was a token of that name.
  bool revoke(const std::string& name);

  [[nodiscard]] std::optional<Caller> find(const std::string& token) const;
  /// By name.
  [[nodiscard]] std::vector<Caller> list() const;

 private:
  /// The files that hold a token, each with its caller.
  [[nodiscard]] std::vector<std::pair<std::filesystem::path, Caller>> files() const;

  std::filesystem::path folder_;
  std::mutex changing_;
};

}  // namespace fedsched
