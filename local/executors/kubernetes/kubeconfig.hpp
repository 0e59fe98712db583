#pragma once

#include <filesystem>
#include <map>

#include "common/model/federation.hpp"
#include "transport/http/client.hpp"

namespace fedsched::kubernetes {

/// A value that a kubeconfig holds itself, or names the file of.
struct Secret {
  std::string text;
  std::filesystem::path file;

  /// Empty if there is neither. Throws InputError.
  [[nodiscard]] std::string read() const;
};

/// A program that prints a credential.
struct Plugin {
  std::filesystem::path command;
  std::vector<std::string> arguments;
  /// With KUBERNETES_EXEC_INFO.
  std::map<std::string, std::string> environment;
  std::string install_hint;
};

struct Identity {
  Secret token;
  Secret certificate;
  Secret key;
  std::optional<Plugin> plugin;
};

struct Connection {
  HttpEndpoint server;
  Identity identity;
  std::string space;
};

/// From a kubeconfig, or the pod's own service account. Throws InputError, also for what is not supported.
Connection find_connection(const KubernetesCluster& cluster);

}  // namespace fedsched::kubernetes
