#pragma once

#include <filesystem>
#include <string>

#include "common/base/descriptor.hpp"

namespace fedsched {

/// A StateFolder names the files that a live federation's agents keep under `--state`. Agents and clients all
/// take their paths from it, and so find each other's address, keys and token.
class StateFolder {
 public:
  using Path = std::filesystem::path;

  explicit StateFolder(const Path& root);

  /// Creates the folder and its subfolders if they are missing, for their owner alone. Throws InputError.
  void create() const;

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Path store() const { return root_ / "global.db"; }
  /// The file that holds the highest job id that has been given out.
  [[nodiscard]] Path last_id() const { return root_ / "last-id"; }
  [[nodiscard]] Path token() const { return root_ / "token"; }
  /// The folder of the other tokens' hashes; see TokenStore.
  [[nodiscard]] Path tokens() const { return root_ / "tokens"; }
  /// The file that holds the API's address.
  [[nodiscard]] Path server() const { return root_ / "server"; }
  /// The file that holds the path of the API's certificate, if the API has one.
  [[nodiscard]] Path certificate() const { return root_ / "certificate"; }
  /// A copy of that certificate, since the user's file may be renewed while the API runs.
  [[nodiscard]] Path served_certificate() const { return root_ / "certificate.pem"; }
  /// The file that lists the connected clusters' names, percent-encoded, one on each line.
  [[nodiscard]] Path connected() const { return root_ / "connected"; }
  /// The file that `fedsched up` writes once every cluster has joined.
  [[nodiscard]] Path ready() const { return root_ / "ready"; }
  [[nodiscard]] Path cluster(const std::string& name) const;
  /// The folder of the public keys of the clusters that may join, each in a file with its cluster's name.
  [[nodiscard]] Path allowed_keys() const { return root_ / "keys" / "allowed"; }
  [[nodiscard]] Path allowed_key(const std::string& cluster) const;
  /// The file in that folder which holds this key; empty if there is none.
  [[nodiscard]] Path file_allowing(const std::string& key) const;

  // An agent is "up", "global", or what `local_agent` returns.
  static std::string local_agent(const std::string& cluster);
  [[nodiscard]] Path secret_key(const std::string& agent) const { return root_ / "keys" / (agent + ".key"); }
  [[nodiscard]] Path log(const std::string& agent) const { return root_ / "logs" / (agent + ".log"); }
  [[nodiscard]] Path audit_log() const { return log("audit"); }
  /// Whether a process holds that agent's AgentLock.
  [[nodiscard]] bool runs(const std::string& agent) const;

  /// The endpoint at which local agents that share this folder reach its global agent. It is an abstract
  /// socket, which has no file, so the folder's path may be of any length.
  [[nodiscard]] std::string own_endpoint() const;

 private:
  Path root_;
};

/// An AgentLock ensures that only one process acts as a given agent of a state folder, and keeps the file
/// AGENT.pid. The kernel frees the lock however the process ends.
class AgentLock {
 public:
  /// Throws InputError if another process holds the lock.
  AgentLock(const StateFolder& state, const std::string& agent);
  ~AgentLock();

 private:
  Descriptor lock_;
  std::filesystem::path pid_file_;
};

/// Whether this file of `allowed_keys` can be read, is not hidden, and holds the key.
bool holds_key(const std::filesystem::path& file, const std::string& key);

/// 32 hexadecimal digits from the kernel's random source.
std::string random_word();
/// Reads a file that only its owner may read. A missing file is first made, durably, with the text `fresh`.
/// Throws InputError if the file is empty or open to others.
std::string load_or_create_secret(const std::filesystem::path& file, const std::string& fresh);

}  // namespace fedsched
