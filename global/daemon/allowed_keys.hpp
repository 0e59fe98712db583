#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "common/base/time.hpp"
#include "common/storage/event_log.hpp"
#include "common/storage/state_folder.hpp"

namespace fedsched {

/// AllowedKeys says which cluster a local agent's public key belongs to. The state folder has a file for each
/// allowed cluster, which holds its key, and an operator may add or remove one while the daemon runs. Only
/// the daemon's loop thread may call it.
class AllowedKeys {
 public:
  /// Both arguments must outlive this object.
  AllowedKeys(const StateFolder& state, const EventLog& log) : state_(state), log_(log) {}

  /// Whether a peer with this key may connect. A refusal is logged, unless the last one was for the same key.
  bool admits(const std::string& key);
  /// Returns the cluster of a key that has been admitted, and makes this the key that the cluster's frames go
  /// to. Returns null if the key has been withdrawn since, which is noticed within a second.
  const std::string* cluster_of(Time now, const std::string& key);
  /// The key for which `cluster_of` last returned this cluster.
  [[nodiscard]] const std::string& key_of(const std::string& cluster) const { return keys_.at(cluster); }

 private:
  struct Holder {
    std::string cluster;
    std::filesystem::path file;
    bool allowed = true;
    Time recheck_at = 0;
  };

  const StateFolder& state_;
  const EventLog& log_;
  /// By key.
  std::map<std::string, Holder> holders_;
  /// By cluster.
  std::map<std::string, std::string> keys_;
  std::string last_refused_;
};

}  // namespace fedsched
