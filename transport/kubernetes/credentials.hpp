// Credentials keep the token or client certificate for a Kubernetes API server fresh, since both may be
// rotated while the agent runs.
#pragma once

#include "common/base/descriptor.hpp"
#include "common/base/process.hpp"
#include "transport/kubernetes/kubeconfig.hpp"

namespace fedsched::kubernetes {

struct Credential {
  std::string token;
  std::string certificate;
  std::string key;
  Time expires = kNever;
};

/// Files are read again each minute, and a plugin is run again shortly before its credential expires. No
/// method waits.
class Credentials {
 public:
  explicit Credentials(Identity identity) : identity_(std::move(identity)) {}

  void refresh(Time now);
  /// When to call `refresh` next.
  [[nodiscard]] Time wake_time() const { return due_; }
  [[nodiscard]] const std::optional<Credential>& current() const { return current_; }
  /// Why there is no credential; empty while the first is on its way.
  [[nodiscard]] std::string problem() const { return current_ ? "" : problem_; }
  /// Notes that the server has not accepted the current credential.
  void reject();

 private:
  /// Returns nothing while the plugin still runs. Throws InputError.
  std::optional<Credential> ask_plugin(Time now, const Plugin& plugin);

  Identity identity_;
  std::optional<Credential> current_;
  std::string problem_;
  Time due_ = 0;
  /// When the latest attempt to get a credential began.
  Time begun_ = 0;
  std::unique_ptr<ChildProcess> process_;
  /// The plugin's output goes to files in memory, so that no credential is written to a disk.
  Descriptor output_;
  Descriptor errors_;
};

}  // namespace fedsched::kubernetes
