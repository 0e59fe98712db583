#pragma once

#include <filesystem>
#include <memory>

#include "cli/command.hpp"
#include "common/base/process.hpp"
#include "common/base/time.hpp"

namespace fedsched {

/// An agent as a child process that is started again whenever it dies: at once, and less eagerly if it keeps
/// failing.
class SupervisedAgent {
 public:
  /// `title` is for messages.
  SupervisedAgent(std::string title, std::filesystem::path program, Arguments arguments)
      : title_(std::move(title)), program_(std::move(program)), arguments_(std::move(arguments)) {}

  /// Starts it if that is due. With `strict`, an agent that gives up by itself is an exception.
  void look_after(bool strict);
  /// Asks it to stop, for good. Destroying this kills it.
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
