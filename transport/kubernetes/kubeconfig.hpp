// A Connection says how to reach a Kubernetes API server and as whom. It comes from a kubeconfig or, inside a
// pod, from the service account.
#pragma once

#include <filesystem>
#include <map>

#include "common/model/federation.hpp"
#include "transport/http/client.hpp"

namespace fedsched::kubernetes {

/// A Secret is a value that a kubeconfig holds itself, or names the file of.
struct Secret {
  std::string text;
  std::filesystem::path file;

  /// Returns an empty string if there is neither text nor file. Throws InputError.
  [[nodiscard]] std::string read() const;
};

/// A Plugin is a kubeconfig's `exec` program, which prints a credential.
struct Plugin {
  std::filesystem::path command;
  std::vector<std::string> arguments;
  /// Includes KUBERNETES_EXEC_INFO.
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
  /// The namespace for pods whose jobs name none.
  std::string kube_namespace;
};

/// Throws InputError, also for a kubeconfig feature that is not supported.
Connection find_connection(const KubernetesCluster& cluster);

}  // namespace fedsched::kubernetes
