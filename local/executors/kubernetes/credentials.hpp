#pragma once

#include "common/base/descriptor.hpp"
#include "common/base/process.hpp"
#include "local/executors/kubernetes/kubeconfig.hpp"

namespace fedsched::kubernetes {

struct Credential {
  std::string token;
  std::string certificate;
  std::string key;
  Time expires = kNever;
};

/// Keeps an identity's credential fresh. It reads files again each minute, and runs a plugin again shortly
/// before its credential expires. It never waits.
class Credentials {
 public:
  explicit Credentials(Identity identity) : identity_(std::move(identity)) {}

  void refresh(Time now);
  /// When to call that.
  [[nodiscard]] Time wake_time() const { return due_; }
  [[nodiscard]] const std::optional<Credential>& current() const { return current_; }
  /// Why there is none; empty while the first is on its way.
  [[nodiscard]] std::string problem() const { return current_ ? "" : problem_; }
  /// The server has not accepted it.
  void reject();

 private:
  /// Nothing while the plugin runs. Throws InputError.
  std::optional<Credential> ask_plugin(Time now, const Plugin& plugin);

  Identity identity_;
  std::optional<Credential> current_;
  std::string problem_;
  Time due_ = 0;
  /// Of the latest attempt.
  Time begun_ = 0;
  std::unique_ptr<ChildProcess> process_;
  /// In memory, so that no credential is written to a disk.
  Descriptor output_;
  Descriptor errors_;
};

}  // namespace fedsched::kubernetes
