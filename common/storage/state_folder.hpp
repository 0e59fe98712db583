#pragma once

#include <filesystem>
#include <string>

#include "common/base/descriptor.hpp"

namespace fedsched {

/// Where a live federation's agents keep their files.
class StateFolder {
 public:
  using Path = std::filesystem::path;

  explicit StateFolder(const Path& root);

  /// Makes it if it is missing, for its owner alone. Throws InputError.
  void create() const;

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Path store() const { return root_ / "global.db"; }
  [[nodiscard]] Path token() const { return root_ / "token"; }
  /// Holds the API's address.
  [[nodiscard]] Path server() const { return root_ / "server"; }
  /// Holds the path of the API's certificate, if it has one.
  [[nodiscard]] Path certificate() const { return root_ / "certificate"; }
  /// A copy of it, since the user's file may be renewed while the API runs.
  [[nodiscard]] Path served_certificate() const { return root_ / "certificate.pem"; }
  /// The names of the clusters that are connected, percent-encoded, one on each line.
  [[nodiscard]] Path connected() const { return root_ / "connected"; }
  [[nodiscard]] Path ready() const { return root_ / "ready"; }
  [[nodiscard]] Path cluster(const std::string& name) const;
  /// The public keys of the clusters that may join, each in a file with its cluster's name.
  [[nodiscard]] Path allowed_keys() const { return root_ / "keys" / "allowed"; }
  [[nodiscard]] Path allowed_key(const std::string& cluster) const;

  // An agent is "up", "global", or what `local_agent` returns.
  static std::string local_agent(const std::string& cluster);
  [[nodiscard]] Path secret_key(const std::string& agent) const { return root_ / "keys" / (agent + ".key"); }
  [[nodiscard]] Path log(const std::string& agent) const { return root_ / "logs" / (agent + ".log"); }
  [[nodiscard]] bool runs(const std::string& agent) const;

  /// Where agents with this very folder reach its global agent. It is a socket without a file, so its length
  /// has no limit.
  [[nodiscard]] std::string own_endpoint() const;

 private:
  Path root_;
};

/// Says that this process is that agent, and keeps its AGENT.pid. The kernel frees it however the process
/// ends.
class AgentLock {
 public:
  /// Throws InputError if another process is.
  AgentLock(const StateFolder& state, const std::string& agent);
  ~AgentLock();

 private:
  Descriptor lock_;
  std::filesystem::path pid_file_;
};

/// 32 hexadecimal digits from the kernel's random source.
std::string random_word();
/// The text of a file that only its owner may read. If there is none, it is made with `fresh`.
std::string keep_secret(const std::filesystem::path& file, const std::string& fresh);

}  // namespace fedsched
