#include "local/executors/process/executor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <set>
#include <tuple>

#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "common/base/text.hpp"
#include "local/executors/process/host_meter.hpp"
#include "local/executors/process/proc.hpp"
#include "local/executors/process/run_file.hpp"
#include "local/executors/run_folder.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

/// The supervisor gets a session of its own, no descriptor but the pipe, and default signal handling.
void spawn_supervisor(const fs::path& program, const fs::path& file, const Descriptor& control) {
  posix_spawn_file_actions_t actions{};
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, control.get(), kControlDescriptor);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, kControlDescriptor + 1);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  sigset_t signals{};
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  std::string name = program;
  std::string argument = file;
  const std::array<char*, 3> arguments = {name.data(), argument.data(), nullptr};
  const int error = ::posix_spawn(nullptr, program.c_str(), &actions, &attributes, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + program.string());
}

/// Each run that is watched takes an open file, and the rest of the agent needs some too.
std::size_t most_watched_runs() {
  const std::size_t limit = raise_open_file_limit();
  return limit - std::min<std::size_t>(limit, 256);
}

class ProcessExecutor final : public Executor {
 public:
  ProcessExecutor(const Cluster& cluster, const fs::path& folder, const AgentClock& clock,
                  ProcessOptions options)
      : cluster_(cluster.name),
        lease_(folder / "lease"),
        runs_(folder / "runs"),
        clock_(clock),
        options_(std::move(options)),
        program_(own_executable().replace_filename("fedsched-run")),
        events_(checked(::epoll_create1(EPOLL_CLOEXEC), "cannot watch runs")),
        most_watched_(most_watched_runs()),
        meter_(cluster) {
    if (::access(program_.c_str(), X_OK) != 0)
      throw InputError(program_.string() + " is missing; keep it beside fedsched");
    std::int64_t next = options_.first_gpu;
    for (const NodeGroup& group : cluster.groups) {
      for (std::int32_t node = 0; node < group.count; ++node)
        first_gpus_.push_back(std::exchange(next, next + (group.capacity.gpu / kDevice)));
    }
  }

  [[nodiscard]] const char* name() const override { return "process"; }
  [[nodiscard]] Capabilities capabilities() const override { return {false, true, true}; }

  void start(const RunRequest& request) override {
    if (attach(request) || has_begun(request.id)) return;
    if (request.program().command.empty()) {
      ended_.push_back({request.id,
                        {RunResult::Kind::kFailed, -1, "has no command, and this cluster emulates nothing",
                         clock_.now()}});
    } else {
      spawn(request);
    }
  }

  void stop(const RunRequest& request) override {
    if (attach(request)) {
      const std::string order = "s" + (request.grace ? std::to_string(*request.grace) : "");
      // It may just have ended.
      if (const Descriptor control = open_control(request.id)) {
        [[maybe_unused]] const ssize_t written = ::write(control.get(), order.data(), order.size());
      }
    } else if (!has_begun(request.id)) {
      ended_.push_back({request.id, stopped_result(clock_.now())});
    }
  }

  void renew_lease(Time until) override { write_lease(lease_, clock_.to_boot_time(until)); }

  std::vector<RunEnd> collect(Time now) override {
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    std::array<epoll_event, 256> events{};
    const int count = ::epoll_wait(events_.get(), events.data(), events.size(), 0);
    for (int i = 0; i < count; ++i) {
      const RunId id = by_descriptor_.extract(events.at(static_cast<std::size_t>(i)).data.fd).mapped();
      ::epoll_ctl(events_.get(), EPOLL_CTL_DEL, supervised_.at(id).control.get(), nullptr);
      supervised_.erase(id);
      orphaned_.insert(id);
    }
    if (now >= next_probe_) probe_unwatched(now);
    std::erase_if(orphaned_, [&](const RunId& id) { return collect_orphan(now, id); });
    next_poll_ = now + (kSecond / 20);
    return std::exchange(ended_, {});
  }

  [[nodiscard]] Time wake_time() const override {
    if (!ended_.empty()) return 0;
    return std::min(orphaned_.empty() ? kNever : next_poll_, unwatched_.empty() ? kNever : next_probe_);
  }

  [[nodiscard]] int descriptor() const override { return events_.get(); }

  void measure(Time now, Monitor& monitor) override {
    std::map<pid_t, NodeId> nodes;
    for (auto& [id, run] : supervised_) {
      if (run.supervisor == 0) run.supervisor = read_status(runs_.file(id, ".run")).supervisor;
      if (run.supervisor != 0) nodes[run.supervisor] = run.node;
    }
    meter_.measure(now, nodes, monitor);
  }

  [[nodiscard]] LogPage logs(const Attempt& attempt, std::int64_t skip) const override {
    return runs_.logs(attempt, skip);
  }
  [[nodiscard]] std::string read_log(const Attempt& attempt, const std::string& stream,
                                     std::int64_t offset) const override {
    return runs_.read_log(attempt, stream, offset);
  }
  void delete_old_logs(const std::function<bool(const Attempt&)>& in_use) override {
    runs_.delete_old_logs(options_.keep_logs, in_use);
  }

 private:
  struct Supervised {
    /// Closed for a run that is probed instead of watched.
    Descriptor control;
    NodeId node = 0;
    pid_t supervisor = 0;
  };

  /// Follows the run's supervisor from now on. Returns whether that lives, or did at the last `collect`.
  bool attach(const RunRequest& request) {
    if (supervised_.contains(request.id)) return true;
    Descriptor control = open_control(request.id);
    if (!control) return false;
    if (by_descriptor_.size() >= most_watched_) {
      unwatched_.insert(request.id);
      supervised_[request.id] = {Descriptor(), request.node};
      return true;
    }
    epoll_event event{};  // a pipe that has lost its reader is always reported
    event.data.fd = control.get();
    checked(::epoll_ctl(events_.get(), EPOLL_CTL_ADD, control.get(), &event), "cannot watch a run");
    by_descriptor_[control.get()] = request.id;
    supervised_[request.id] = {std::move(control), request.node};
    return true;
  }

  /// Returns a closed descriptor unless the run's supervisor lives.
  [[nodiscard]] Descriptor open_control(const RunId& id) const {
    const int control = ::open(runs_.file(id, ".ctl").c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (control < 0 && (errno == ENOENT || errno == ENXIO)) return Descriptor();
    return Descriptor(checked(control, "cannot reach a run"));
  }

  void probe_unwatched(Time now) {
    next_probe_ = now + (kSecond / 10) + (std::ssize(unwatched_) * kSecond / 10'000);
    std::erase_if(unwatched_, [&](const RunId& id) {
      if (open_control(id)) return false;
      supervised_.erase(id);
      orphaned_.insert(id);
      return true;
    });
  }

  /// Whether a run without a supervisor has ever had one. If so, `collect` will report its end.
  bool has_begun(const RunId& id) {
    if (!orphaned_.contains(id) && read_status(runs_.file(id, ".run")).supervisor == 0) return false;
    orphaned_.insert(id);
    next_poll_ = 0;
    return true;
  }

  void spawn(const RunRequest& request) {
    const fs::path folder = runs_.of(request.id.attempt);
    // Only the first run makes and syncs the folder of all runs. The supervisor syncs what is below it.
    std::ignore = create_folders(folder.parent_path());
    fs::create_directories(folder);
    const fs::path file = runs_.file(request.id, ".run");
    const fs::path pipe = runs_.file(request.id, ".ctl");
    write_request(file, process_request(request, file));
    ::mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR);
    const Descriptor reader(
        checked(::open(pipe.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), "cannot open " + pipe.string()));
    attach(request);
    spawn_supervisor(program_, file, reader);
  }

  [[nodiscard]] ProcessRequest process_request(const RunRequest& request, const fs::path& file) const {
    const JobSpec& spec = *request.spec;
    ProcessRequest result{request.program().command,
                          environment_of(request, cluster_, /*gang_address=*/"127.0.0.1"),
                          spec.directory,
                          request.program().time_limit,
                          options_.log_limit,
                          {},
                          {},
                          request.task().demand};
    std::error_code absent;
    if (result.directory.empty())
      result.directory =
          fs::is_directory(spec.submitted_from, absent) ? spec.submitted_from : file.parent_path().string();
    if (spec.job.movable) result.lease = lease_;
    if (!options_.cgroup.empty())
      result.cgroup = options_.cgroup /
                      fmt::format("{}.{}", file.parent_path().filename().string(), file.stem().string());
    std::vector<std::string> devices;
    for (int device = 0; device < kMaxDevices; ++device) {
      if ((request.devices >> device & 1) != 0)
        devices.push_back(std::to_string(first_gpus_[request.node] + device));
    }
    result.env[kRunVariable] = file;
    result.env["FEDSCHED_GPUS"] = result.env["CUDA_VISIBLE_DEVICES"] = join(devices, ",");
    return result;
  }

  /// Ends a run whose supervisor has gone. Returns false while its processes are still being killed.
  bool collect_orphan(Time now, const RunId& id) {
    const fs::path file = runs_.file(id, ".run");
    const std::optional<RunResult> result = read_status(file).result;
    if (!result) {
      const std::vector<pid_t> leftovers = processes_with(fmt::format("{}={}", kRunVariable, file.string()));
      for (const pid_t leftover : leftovers) ::kill(leftover, SIGKILL);
      if (!leftovers.empty()) return false;
    }
    ::unlink(runs_.file(id, ".ctl").c_str());
    ended_.push_back(
        {id, result.value_or(RunResult{RunResult::Kind::kFailed, -1,
                                       "was lost with its supervisor, as when the machine restarts", now})});
    return true;
  }

  std::string cluster_;
  std::vector<std::int64_t> first_gpus_;
  fs::path lease_;
  RunFolder runs_;
  AgentClock clock_;
  ProcessOptions options_;
  fs::path program_;
  Descriptor events_;
  std::size_t most_watched_;
  HostMeter meter_;

  std::map<RunId, Supervised> supervised_;
  std::map<int, RunId> by_descriptor_;
  /// The runs whose supervisor has gone, until `collect_orphan` has ended them.
  std::set<RunId> orphaned_;
  Time next_poll_ = 0;
  /// The runs beyond `most_watched_`.
  std::set<RunId> unwatched_;
  Time next_probe_ = 0;
  std::vector<RunEnd> ended_;
};

}  // namespace

std::unique_ptr<Executor> make_process_executor(const Cluster& cluster, const fs::path& folder,
                                                const AgentClock& clock, const ProcessOptions& options) {
  return std::make_unique<ProcessExecutor>(cluster, folder, clock, options);
}

}  // namespace fedsched
