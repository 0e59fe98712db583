// These helpers wrap what the operating system offers a process: children, the environment, limits and
// temporary folders.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fedsched {

struct ChildOptions {
  /// Variables that the child gets on top of this process's environment.
  std::map<std::string, std::string> environment;
  /// Descriptors for the child's standard streams; -1 inherits this process's stream.
  int input = -1;
  int output = -1;
  int errors = -1;
};

/// A ChildProcess owns a running program. Destroying it kills the child and waits for it, so no child is left
/// behind.
class ChildProcess {
 public:
  /// A program without a slash is looked for on the PATH. Throws std::system_error if it cannot start.
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
               const ChildOptions& options = {});
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }
  /// Says how the child ended, such as "was killed by signal 9"; nothing while it runs. Never blocks.
  std::optional<std::string> ending();

 private:
  pid_t id_ = 0;
  std::optional<std::string> ending_;
};

/// Has the kernel kill this process when the thread of `parent` that started it ends, however that happens.
void end_with_parent(pid_t parent);

/// Replaces this process with another program. Throws std::system_error if it cannot.
[[noreturn]] void exec_program(const std::filesystem::path& program, std::vector<std::string> arguments);

/// How many threads can run at once here.
std::size_t available_cores();

/// Returns an empty string for a variable that is not set.
std::string environment_variable(const std::string& name);

/// Raises the limit on open files as far as is allowed, for child processes too, and returns it.
std::size_t raise_open_file_limit();

/// A TemporaryFolder is a new folder that only this user can enter. It is removed with its content on
/// destruction.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  /// The path is short enough for Unix sockets in the folder.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace fedsched
