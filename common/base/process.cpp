#include "common/base/process.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace fedsched {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& more) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!more.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : more) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

/// Puts the program's name first. The result points into `arguments`.
std::vector<char*> argument_vector(const fs::path& program, std::vector<std::string>& arguments) {
  arguments.insert(arguments.begin(), program.string());
  return pointers_to(arguments);
}

}  // namespace

ChildProcess::ChildProcess(const fs::path& program, std::vector<std::string> arguments,
                           const ChildOptions& options) {
  std::vector<std::string> environment = environment_with(options.environment);
  posix_spawn_file_actions_t actions{};
  ::posix_spawn_file_actions_init(&actions);
  for (const auto& [given, stream] :
       {std::pair(options.input, STDIN_FILENO), std::pair(options.output, STDOUT_FILENO),
        std::pair(options.errors, STDERR_FILENO)}) {
    if (given >= 0) ::posix_spawn_file_actions_adddup2(&actions, given, stream);
  }
  const int error =
      ::posix_spawnp(&id_, program.c_str(), &actions, nullptr, argument_vector(program, arguments).data(),
                     pointers_to(environment).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + program.string());
}

ChildProcess::~ChildProcess() {
  if (ending_) return;
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<std::string> ChildProcess::ending() {
  if (ending_) return ending_;
  int status = 0;
  const pid_t ended = ::waitpid(id_, &status, WNOHANG);
  if (ended == id_) {
    ending_ = WIFSIGNALED(status) ? fmt::format("was killed by signal {}", WTERMSIG(status))
                                  : fmt::format("exited with status {}", WEXITSTATUS(status));
  } else if (ended < 0 && errno == ECHILD) {
    ending_ = "ended";  // SIGCHLD is ignored, so the kernel kept no status
  }
  return ending_;
}

void end_with_parent(pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) std::_Exit(1);  // it ended before the request took effect
}

void exec_program(const fs::path& program, std::vector<std::string> arguments) {
  ::execv(program.c_str(), argument_vector(program, arguments).data());
  throw std::system_error(errno, std::generic_category(), "cannot start " + program.string());
}

std::size_t available_cores() {
  cpu_set_t allowed{};
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<std::size_t>(CPU_COUNT(&allowed))
                                                               : 1;
}

std::string environment_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::size_t raise_open_file_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

TemporaryFolder::TemporaryFolder() {
  constexpr std::size_t kLongestBase = 64;
  std::error_code error;
  fs::path base = fs::temp_directory_path(error);
  if (error || base.native().size() > kLongestBase) base = "/tmp";
  std::string name = (base / "fedsched-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make a folder in " + base.string());
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace fedsched
