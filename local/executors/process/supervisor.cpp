// The supervisor, `fedsched-run RUN.run`, runs one command, and needs no agent to see it through. It captures
// the output, keeps the time limit and the lease, ends every process that the command leaves, and stores the
// result. See run_file.hpp.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "common/base/clock.hpp"
#include "common/base/process.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "local/executors/executor.hpp"
#include "local/executors/process/bounded_log.hpp"
#include "local/executors/process/cgroup.hpp"
#include "local/executors/process/proc.hpp"
#include "local/executors/process/run_file.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;
using Kind = RunResult::Kind;

/// The usual time between SIGTERM and SIGKILL.
constexpr Time kGrace = 5 * kSecond;

Time wall_time() { return read_clock(CLOCK_REALTIME); }

std::array<Descriptor, 2> make_pipe() {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

class Supervisor {
 public:
  explicit Supervisor(const fs::path& file)
      : file_(file),
        request_(read_request(file)),
        log_(fs::path(file).replace_extension(".log"), request_.log_limit),
        cgroup_(request_.cgroup, request_.demand) {
    ::fcntl(kControlDescriptor, F_SETFD, FD_CLOEXEC);
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t watched{};
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGXFSZ}) ::sigaddset(&watched, signal);
    ::sigprocmask(SIG_BLOCK, &watched, nullptr);
    ::sigdelset(&watched, SIGXFSZ);
    signals_ =
        Descriptor(checked(::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch signals"));
  }

  RunResult run() {
    // In this order: the agent asks a stale run to stop before it renews the lease.
    if (has_lapsed()) return lapsed_result(wall_time());
    if (read_stop()) return stopped_result(wall_time());
    record_start(file_, ::getpid());
    start();
    while (reap()) {
      wait();
      enforce();
    }
    while (copy_output()) {
    }
    log_.close();
    RunResult result = forced_result_.value_or(result_of_status(status_.value_or(0)));
    result.end = wall_time();
    return result;
  }

 private:
  void start() {
    auto [output, output_end] = make_pipe();
    auto [failures, failures_end] = make_pipe();
    const pid_t self = ::getpid();
    command_ = checked(::fork(), "cannot fork");
    if (command_ == 0) become_command(self, output_end, failures_end);
    deadline_ = request_.time_limit == kNever ? kNever : boot_time() + request_.time_limit;
    failures_end = Descriptor();
    std::array<char, 256> text{};
    if (::read(failures.get(), text.data(), text.size() - 1) > 0)
      forced_result_ = {Kind::kFailed, 127, std::string("could not start: ") + text.data(), 0};
    output_ = std::move(output);
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  }

  [[noreturn]] void become_command(pid_t supervisor, const Descriptor& output, const Descriptor& failures) {
    ::setpgid(0, 0);
    end_with_parent(supervisor);
    sigset_t none{};
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::dup2(output.get(), STDOUT_FILENO);
    ::dup2(output.get(), STDERR_FILENO);
    ::unsetenv("FEDSCHED_TOKEN");
    ::setenv("PWD", request_.directory.c_str(), 1);
    for (const auto& [name, value] : request_.env) ::setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> arguments;
    arguments.reserve(request_.command.size() + 1);
    for (std::string& word : request_.command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    std::string subject = "its control group";
    if (cgroup_.enter()) {
      subject = "the folder " + quote(request_.directory);
      if (::chdir(request_.directory.c_str()) == 0) {
        subject = quote(request_.command.front());
        ::execvp(arguments.front(), arguments.data());
      }
    }
    const std::string text = subject + ": " + std::generic_category().message(errno);
    [[maybe_unused]] const ssize_t written = ::write(failures.get(), text.data(), text.size());
    std::_Exit(127);
  }

  /// Waits for the children that have ended, and returns whether any process is left. The supervisor is a
  /// subreaper, so all of the command's processes stay its descendants.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == command_) status_ = status;
    }
    if (ended < 0) return false;
    if (status_ && kill_at_ == kNever) kill_at_ = 0;  // what the command has left behind
    return true;
  }

  void wait() {
    // A wait does not count the time that the machine sleeps, so a lease is looked at often.
    const Time longest = request_.lease.empty() ? 60 * kSecond : kSecond / 10;
    const Time span = std::clamp<Time>(
        std::min({kill_at_ == kNever && !status_ ? deadline_ : kNever, kill_at_, strays_at_}) - boot_time(),
        kSecond / 200, longest);
    std::array<pollfd, 3> watched = {
        {{output_.get(), POLLIN, 0}, {kControlDescriptor, POLLIN, 0}, {signals_.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), static_cast<int>(span / 1000));
    copy_output();
  }

  void enforce() {
    const std::optional<Time> grace = read_stop();
    bool terminated = false;
    for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;)
      terminated |= signal.ssi_signo != SIGCHLD;
    if (!reap()) return;
    if (has_lapsed()) stop(lapsed_result(0), 0);
    if (grace) stop(stopped_result(0), *grace);
    if (terminated)
      stop({Kind::kFailed, -1, "was stopped, because its supervisor was told to end", 0}, kGrace);
    if (boot_time() >= deadline_) stop(timed_out_result(0, request_.time_limit), kGrace);
    if (boot_time() >= kill_at_) {
      kill_all();
    } else if (boot_time() >= strays_at_) {
      strays_at_ = kNever;
      // A later one may be the command's own answer to SIGTERM, such as saving a checkpoint.
      for (const pid_t process : descendants(terminated_at_)) {
        if (::getpgid(process) != command_) ::kill(process, SIGTERM);
      }
    }
  }

  /// A search for descendants reads all of /proc, and a thousand supervisors may be told to stop at once. So
  /// the command's process group is signalled first, and the search is made only if that was not enough.
  void kill_all() {
    strays_at_ = kNever;
    if (!status_ && !std::exchange(has_killed_group_, true)) {
      ::kill(-command_, SIGKILL);
      kill_at_ = boot_time() + (kSecond / 10);
      return;
    }
    for (const pid_t process : descendants()) ::kill(process, SIGKILL);
  }

  void stop(const RunResult& result, Time grace) {
    if (!forced_result_ && !status_) forced_result_ = result;
    if (kill_at_ == kNever && grace > 0) {
      terminated_at_ = boot_time();
      ::kill(-command_, SIGTERM);
      strays_at_ = boot_time() + std::min(grace / 4, kSecond / 2);
    }
    if (!has_killed_group_) kill_at_ = std::min(kill_at_, boot_time() + grace);
  }

  /// Copies one block of the command's output to the log. Returns whether there was any.
  bool copy_output() {
    const ssize_t size = output_ ? ::read(output_.get(), block_.data(), block_.size()) : 0;
    if (size == 0) output_ = Descriptor();
    if (size > 0) log_.add({block_.data(), static_cast<std::size_t>(size)});
    return size > 0;
  }

  bool has_lapsed() {
    if (request_.lease.empty() || boot_time() < lease_) return false;
    lease_ = read_lease(request_.lease);
    return boot_time() >= lease_;
  }

  /// Returns the grace period if the agent has asked the run to stop.
  static std::optional<Time> read_stop() {
    std::array<char, 4096> order{};
    const ssize_t size = ::read(kControlDescriptor, order.data(), order.size());
    if (size <= 0) return std::nullopt;
    Time grace = kGrace;
    std::from_chars(order.data() + 1, order.data() + size, grace);
    return grace;
  }

  [[nodiscard]] RunResult result_of_status(int status) const {
    const int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    std::string text = WIFSIGNALED(status) ? "was killed by signal " + std::to_string(WTERMSIG(status))
                                           : "exited with status " + std::to_string(code);
    if (code != 0 && cgroup_.ran_out_of_memory())
      text = "exceeded its memory of " + format_memory(request_.demand.memory);
    return {code == 0 ? Kind::kSucceeded : Kind::kFailed, code, text, 0};
  }

  fs::path file_;
  ProcessRequest request_;
  BoundedLog log_;
  RunCgroup cgroup_;
  Descriptor signals_;
  Descriptor output_;
  std::array<char, 65536> block_{};

  pid_t command_ = 0;
  /// The command's wait status, once it has ended.
  std::optional<int> status_;
  /// The run's result if the command was stopped or could not start.
  std::optional<RunResult> forced_result_;
  bool has_killed_group_ = false;
  // By `boot_time`:
  Time deadline_ = kNever;
  Time kill_at_ = kNever;
  /// When the processes that have left the command's group get SIGTERM too.
  Time strays_at_ = kNever;
  Time terminated_at_ = 0;
  Time lease_ = 0;
};

RunResult supervise(const fs::path& file) {
  try {
    return Supervisor(file).run();
  } catch (const std::exception& problem) {
    return {Kind::kFailed, -1, std::string("could not start: ") + problem.what(), wall_time()};
  }
}

}  // namespace
}  // namespace fedsched

int main(int argc, char** argv) {
  try {
    if (argc != 2 || ::fcntl(fedsched::kControlDescriptor, F_GETFD) < 0)
      throw std::runtime_error("only a local agent starts this program");
    fedsched::write_status(argv[1], {::getpid(), fedsched::supervise(argv[1])});
    return 0;
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "fedsched-run: %s\n", problem.what());
    return 1;
  }
}
