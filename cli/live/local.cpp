// `fedsched local` runs one cluster's local agent in this process.
#include "cli/interrupt.hpp"
#include "cli/live/agent_options.hpp"
#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/options.hpp"
#include "local/executors/process/cgroup.hpp"
#include "policy/live_policy.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

struct LocalRequest {
  std::filesystem::path state;
  std::filesystem::path federation;
  std::string cluster;
  LocalSettings settings;
};

/// A Kubernetes cluster serves the hub's namespaces without being told.
Cluster serving_hub(Cluster cluster, const std::optional<HubSettings>& hub) {
  if (!cluster.kubernetes || !hub) return cluster;
  std::vector<std::string>& served = cluster.kubernetes->namespaces;
  for (const auto& [name, queue] : hub->queues) {
    if (std::ranges::count(served, name) == 0) served.push_back(name);
  }
  return cluster;
}

Cluster own_cluster(const LocalRequest& request) {
  const Federation federation = load_federation(request.federation);
  std::vector<std::string> names;
  for (const Cluster& cluster : federation.clusters) {
    if (cluster.name == request.cluster || (request.cluster.empty() && federation.clusters.size() == 1))
      return serving_hub(cluster, federation.hub);
    names.push_back(cluster.name);
  }
  if (request.cluster.empty())
    throw InputError("the federation has several clusters; name one with --cluster");
  throw InputError(unknown_word("cluster", request.cluster, names));
}

void run_local(const LocalRequest& request) {
  const bool under_up = become_agent();
  const Cluster cluster = own_cluster(request);
  LocalDaemonOptions options = request.settings.daemon;
  if (options.global.empty() != options.global_key.empty())
    throw InputError("give both --global and --global-key");
  if (options.executor == ExecutorKind::kProcess && !cluster.kubernetes) {
    if (!under_up) warn_if_beyond_host(cluster.capacity());
    const std::string& cgroup = request.settings.cgroup;
    if (cgroup != "none")
      options.process.cgroup = cgroup.empty() ? delegated_cgroup() : std::filesystem::absolute(cgroup);
    if (!options.process.cgroup.empty()) prepare_cgroup(options.process.cgroup);
  }
  run_local_daemon(state_folder(request.state), cluster, options, make_local_parts, was_interrupted);
}

}  // namespace

CliCommand local_command() {
  const auto request = std::make_shared<LocalRequest>();
  LocalDaemonOptions& daemon = request->settings.daemon;
  CliCommand command{
      "local",
      "Run only one cluster's local agent",
      "fedsched local --federation east.yaml --global tcp://scheduler.example:7401 --global-key global.pub",
      {state_option(request->state),
       path_option("--federation", "FILE", "Describes the cluster's nodes, or names its kubeconfig",
                   request->federation, Occurs::kRequired),
       {"--cluster", "NAME", "Which of its clusters this is, if it has several",
        [request](const std::string& text) { request->cluster = text; }},
       {"--global", "ENDPOINT", "The global agent's --agents (default: the one with the same state folder)",
        [&daemon](const std::string& text) { daemon.global = text; }},
       path_option("--global-key", "FILE", "Its public key, from `fedsched key`", daemon.global_key),
       plugin_option(),
       count_option("--first-gpu", "This machine's number for the cluster's first GPU (default 0)",
                    daemon.process.first_gpu, 0, kMaxNodes * kMaxDevices)},
      [request](const Arguments& /*arguments*/) { run_local(*request); },
      {}};
  command.add(local_options(request->settings));
  return command;
}

}  // namespace fedsched
