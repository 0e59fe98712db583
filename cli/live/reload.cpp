// `fedsched reload` replaces the rules or the models of a running federation through the API.
#include <fmt/format.h>

#include <algorithm>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "cli/options.hpp"
#include "common/base/files.hpp"
#include "common/parse/rules_file.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

struct ReloadRequest {
  Client client;
  std::filesystem::path federation;
  std::map<std::string, std::filesystem::path> models;
};

/// Whether the API lists the cluster with the nodes that the file gives it.
bool runs_as_listed(const Cluster& cluster, const Json& running) {
  return std::ranges::any_of(running, [&](const Json& each) {
    const auto has = [&](const char* resource, std::int64_t amount, double unit) {
      return std::llround(each.at("capacity").at(resource).get<double>() * unit) == amount;
    };
    const Resources capacity = cluster.capacity();
    return each.at("name") == cluster.name &&
           (cluster.kubernetes || (has("cpu", capacity.cpu, kCore) && has("memory", capacity.memory, 1) &&
                                   has("gpu", capacity.gpu, kDevice)));
  });
}

void load_rules(ReloadRequest& request) {
  const Federation federation = load_global_settings(request.federation);
  const std::string rules = format_rules(federation.rules);
  const Json status = Json::parse(request.client.send({"PUT", "/v1/rules", rules.empty() ? "{}" : rules}));
  fmt::print("The queues and rules are now those of {}\n", printable(request.federation.string()));
  for (const Cluster& cluster : federation.clusters) {
    if (!runs_as_listed(cluster, status.at("clusters")))
      fmt::print(stderr,
                 "Note: cluster {} does not run as this file has it; that takes a start of its agent.\n",
                 quote(cluster.name));
  }
}

void reload(ReloadRequest& request) {
  if (request.models.empty() && request.federation.empty())
    throw InputError("--federation or --model is required; see `fedsched reload --help`");
  load_models(request.models);  // a damaged file is reported by its name, and before any is loaded
  if (!request.federation.empty()) load_rules(request);
  for (const auto& [name, file] : request.models) {
    request.client.send({"PUT", "/v1/models/" + percent_encoded(name), read_file(file)});
    fmt::print("{} now uses {}\n", name, printable(file.string()));
  }
}

}  // namespace

CliCommand reload_command() {
  const auto request = std::make_shared<ReloadRequest>();
  CliCommand command = client_command(
      "reload", "Give a running federation new queues and rules, or a new model; a bad file is refused whole",
      "fedsched reload --federation teams.yaml", request, reload);
  command.add({path_option("--federation", "FILE", "For its queues, quotas, weights and other rules",
                           request->federation),
               model_option(request->models)});
  return command;
}

}  // namespace fedsched
