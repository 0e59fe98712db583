// `fedsched up` runs a whole federation on this machine: the global agent and each local agent as a child
// process, which it restarts if it dies.
#include <fmt/format.h>

#include "cli/interrupt.hpp"
#include "cli/live/agent_options.hpp"
#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/supervised_agent.hpp"
#include "cli/options.hpp"
#include "common/base/clock.hpp"
#include "common/base/files.hpp"
#include "common/parse/federation_file.hpp"
#include "local/executors/process/cgroup.hpp"
#include "local/executors/process/proc.hpp"
#include "policy/live_policy.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

struct UpRequest {
  fs::path state;
  fs::path federation;
  GlobalSettings global;
  LocalSettings local;
  /// The agents' flags as they were given, to be forwarded to the child processes.
  Arguments for_global;
  Arguments for_local;
};

/// Makes each option also append itself, as it was given, to `arguments`.
std::vector<Option> forwarded_to(std::vector<Option> options, Arguments& arguments) {
  for (Option& option : options) {
    option.set = [&arguments, name = option.name, set = option.set](const std::string& text) {
      set(text);
      arguments.push_back(fmt::format("{}={}", name, text));
    };
  }
  return options;
}

/// Describes this machine as two clusters of one node each, or as one cluster if there is only one core.
Federation divide_host() {
  const Resources host = host_capacity();
  const std::int64_t cores = host.cpu / kCore;
  Federation federation;
  for (const auto& [name, share] : {std::pair("a", cores - (cores / 2)), std::pair("b", cores / 2)}) {
    if (share > 0)
      federation.clusters.push_back(
          {name, {{"node", 1, {share * kCore, host.memory / cores * share / kMebibyte * kMebibyte, 0}}}});
  }
  return federation;
}

/// A HostFederation holds the state folder and supervises the agents. Destroying it stops them.
class HostFederation {
 public:
  explicit HostFederation(const UpRequest& request)
      : request_(request),
        state_(state_folder(request.state)),
        federation_copy_(state_.root() / "federation.yaml") {
    const bool has_copy = request.federation.empty() && fs::exists(federation_copy_);
    federation_ = request.federation.empty() && !has_copy
                      ? divide_host()
                      : load_federation(has_copy ? federation_copy_ : request.federation);
    std::vector<Hello> clusters;
    clusters.reserve(federation_.clusters.size());
    for (const Cluster& cluster : federation_.clusters)
      clusters.push_back(
          {cluster.name, cluster.capacity(), {}, static_cast<std::int64_t>(cluster.node_count())});
    policy_ = request.global.serialized_policy();
    check_policy(policy_, clusters);
    state_.create();
    lock_.emplace(state_, "up");
    if (state_.runs("global"))
      throw InputError(
          printable(state_.root().string()) +
          ": a global agent already runs on this state folder; stop it, or choose another --state");
    fs::remove(state_.ready());
    fs::remove(state_.connected());
    // The agents read copies, so that one which restarts finds what the others found.
    if (has_copy || same_file(request.federation, federation_copy_)) return;
    if (fs::exists(federation_copy_)) fs::rename(federation_copy_, previous_copy());
    write_file(federation_copy_, format_federation(federation_));
    // Rules that have been reloaded last until the user's file is written again.
    if (fs::is_regular_file(request.federation))
      fs::last_write_time(federation_copy_, fs::last_write_time(request.federation));
  }

  ~HostFederation() {
    constexpr Time kGrace = 10 * kSecond;
    std::error_code ignored;
    fs::remove(state_.ready(), ignored);
    try {
      if (fs::exists(previous_copy(), ignored)) rename_durably(previous_copy(), federation_copy_);
    } catch (const std::system_error& problem) {
      std::fprintf(stderr, "fedsched: %s\n", problem.what());
    }
    std::ranges::for_each(agents_, &SupervisedAgent::ask_to_stop);
    for (const Time start = boot_time();
         !std::ranges::all_of(agents_, &SupervisedAgent::has_stopped) && boot_time() < start + kGrace;)
      pause_for(kSecond / 100);
  }

  HostFederation(const HostFederation&) = delete;
  HostFederation& operator=(const HostFederation&) = delete;

  void run() {
    if (request_.local.daemon.executor == ExecutorKind::kProcess) warn_if_beyond_host(federation_.capacity());
    plan_agents();
    for (bool ready = false; !was_interrupted(); pause_for(kSecond / 50)) {
      for (SupervisedAgent& agent : agents_) agent.keep_running(!ready);
      if (ready || !all_have_joined()) continue;
      ready = true;
      announce();
    }
    fmt::print(
        stderr,
        "Stopping the agents. Commands that run go on, and the next `fedsched up` finds them again.\n");
  }

 private:
  /// The last run's federation file, which is restored unless all agents accept the new one.
  [[nodiscard]] fs::path previous_copy() const { return federation_copy_.string() + ".before"; }

  void plan_agents() {
    ::setenv(kParentVariable, std::to_string(::getpid()).c_str(), 1);
    const auto plan = [&](std::string title, Arguments arguments, const Arguments& more) {
      arguments.insert(arguments.end(),
                       {"--state=" + state_.root().string(), "--federation=" + federation_copy_.string()});
      arguments.insert(arguments.end(), more.begin(), more.end());
      agents_.emplace_back(std::move(title), own_executable(), std::move(arguments));
    };
    Arguments global = {"global"};
    for (const auto& [name, model] : policy_.models) {
      write_file(state_.root() / "models" / name, model);
      global.push_back(fmt::format("--model={}={}", name, (state_.root() / "models" / name).string()));
    }
    plan("the global agent", global, request_.for_global);
    std::int64_t gpus = 0;
    for (const Cluster& cluster : federation_.clusters) {
      plan("the local agent of cluster " + quote(cluster.name),
           {"local", "--cluster=" + cluster.name, fmt::format("--first-gpu={}", gpus)}, request_.for_local);
      gpus += cluster.capacity().gpu / kDevice;
    }
  }

  [[nodiscard]] bool all_have_joined() const {
    const std::vector<std::string> connected = split(read_small(state_.connected()), "\n");
    return std::ranges::all_of(federation_.clusters, [&](const Cluster& cluster) {
      return std::ranges::count(connected, percent_encoded(cluster.name)) > 0;
    });
  }

  [[nodiscard]] bool needs_image() const {
    return std::ranges::all_of(federation_.clusters, [](const Cluster& cluster) {
      return cluster.kubernetes && cluster.kubernetes->image.empty();
    });
  }

  void announce() const {
    const std::string url(trim(read_file(state_.server())));
    fs::remove(previous_copy());
    write_file(state_.ready(), url + "\n");
    const std::string flag = request_.state.empty() ? "" : " --state " + shell_word(request_.state.string());
    // The token is shown only to a person, and never written to a log.
    const std::string dashboard = ::isatty(STDOUT_FILENO) != 0
                                      ? fmt::format("{}/#token={}", url, trim(read_file(state_.token())))
                                      : fmt::format("{} (the token is in {})", url, state_.token().string());
    fmt::print(
        "Ready: {}, under the policy {}.\nDashboard: {}\nTry:       fedsched submit{}{} -- echo hello\n",
        describe(federation_), policy_.name, dashboard, flag, needs_image() ? " --image busybox" : "");
    const LocalSettings& local = request_.local;
    if (local.daemon.executor == ExecutorKind::kProcess && federation_.node_count() > 0 &&
        local.cgroup.empty() && delegated_cgroup().empty())
      fmt::print(
          "CPU and memory are reserved but not enforced, since no control group is delegated to this "
          "process.\n");
    std::fflush(stdout);
  }

  const UpRequest& request_;
  StateFolder state_;
  fs::path federation_copy_;
  Federation federation_;
  SerializedPolicy policy_;
  std::optional<AgentLock> lock_;
  std::vector<SupervisedAgent> agents_;
};

}  // namespace

CliCommand up_command() {
  const auto request = std::make_shared<UpRequest>();
  const auto run = [request](const Arguments& /*arguments*/) {
    become_agent();
    HostFederation(*request).run();
  };
  CliCommand command{
      "up",
      "Run a live federation on this machine, until Ctrl-C",
      "fedsched up --state state",
      {state_option(request->state),
       path_option("--federation", "FILE",
                   "YAML or JSON (default: that of the last run, or this machine divided in two)",
                   request->federation),
       model_option(request->global.models), plugin_option()},
      run,
      {}};
  command.add(forwarded_to(global_options(request->global), request->for_global));
  command.add(forwarded_to(local_options(request->local), request->for_local));
  return command;
}

}  // namespace fedsched
