#include "common/process.hpp"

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

/// Puts the program's name first. The result points into `arguments`.
std::vector<char*> argument_vector(const fs::path& program, std::vector<std::string>& arguments) {
  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

ChildProcess::ChildProcess(const fs::path& program, std::vector<std::string> arguments) {
  const int error = ::posix_spawn(&id_, program.c_str(), nullptr, nullptr,
                                  argument_vector(program, arguments).data(), environ);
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

void become(const fs::path& program, std::vector<std::string> arguments) {
  ::execv(program.c_str(), argument_vector(program, arguments).data());
  throw std::system_error(errno, std::generic_category(), "cannot start " + program.string());
}

std::size_t available_cores() {
  cpu_set_t allowed{};
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<std::size_t>(CPU_COUNT(&allowed))
                                                               : 1;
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
