#pragma once

#include <filesystem>
#include <memory>

#include "cli/command.hpp"
#include "common/base/process.hpp"
#include "common/base/time.hpp"

namespace fedsched {

/// A SupervisedAgent is an agent that `fedsched up` runs as a child process and restarts whenever it dies: at
/// once, and with a growing delay if it keeps failing.
class SupervisedAgent {
 public:
  /// `title` names the agent in messages.
  SupervisedAgent(std::string title, std::filesystem::path program, Arguments arguments)
      : title_(std::move(title)), program_(std::move(program)), arguments_(std::move(arguments)) {}

  /// Starts or restarts the process if that is due. With `must_start`, it throws instead if the agent has
  /// exited by itself, rather than by a signal.
  void keep_running(bool must_start);
  /// Sends the process SIGTERM. Destroying the SupervisedAgent kills a process that still runs.
  void ask_to_stop();
  [[nodiscard]] bool has_stopped() { return !process_ || process_->ending(); }

 private:
  std::string title_;
  std::filesystem::path program_;
  Arguments arguments_;
  std::unique_ptr<ChildProcess> process_;
  Time started_ = 0;
  Time delay_ = 0;
  Time start_at_ = 0;
};

}  // namespace fedsched
