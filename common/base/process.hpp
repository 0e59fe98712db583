#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fedsched {

struct ChildOptions {
  /// On top of this process's.
  std::map<std::string, std::string> environment;
  /// Descriptors for its standard streams; -1 is this process's own.
  int input = -1;
  int output = -1;
  int errors = -1;
};

/// A program that this one started. Destroying it kills the child and waits for it, so none is left behind.
class ChildProcess {
 public:
  /// A program without a slash is looked for on the PATH. Throws std::system_error if it cannot start.
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
               const ChildOptions& options = {});
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }
  /// How it ended, such as "was killed by signal 9"; nothing while it runs. Never blocks.
  std::optional<std::string> ending();

 private:
  pid_t id_ = 0;
  std::optional<std::string> ending_;
};

/// Has the kernel kill this process when the thread of `parent` that started it ends, however that happens.
void end_with_parent(pid_t parent);

/// Replaces this process with another program. Throws std::system_error if it cannot.
[[noreturn]] void become(const std::filesystem::path& program, std::vector<std::string> arguments);

/// How many threads can run at once here.
std::size_t available_cores();

/// Empty if it is not set.
std::string environment_variable(const std::string& name);

/// Raises the limit on open files as far as is allowed, for child processes too, and returns it.
std::size_t raise_open_file_limit();

/// A new folder that only this user can enter, removed with its content on destruction.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  /// Short enough to hold Unix sockets.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace fedsched
