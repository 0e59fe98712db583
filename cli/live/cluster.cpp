// `fedsched cluster` lists, drains, evicts, resumes and removes clusters through the API.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

struct ClusterRequest {
  Client client;
  std::string name;
};

/// The subcommand of this name. All but `list` take a cluster's name.
CliCommand action(const std::string& name, std::string summary) {
  const auto request = std::make_shared<ClusterRequest>();
  const bool lists = name == "list";
  const auto run = [request, name, lists](const Arguments& /*arguments*/) {
    Client& client = request->client;
    const Json answer = Json::parse(
        lists
            ? client.get("/v1/clusters")
            : client.send({"POST", fmt::format("/v1/clusters/{}/{}", percent_encoded(request->name), name)}));
    client.wants_json() ? print_json(answer) : fmt::print("{}", clusters_table(answer.at("clusters")));
    if (const Json failed = answer.value("failed_jobs", Json::array()); !failed.empty())
      fmt::print(stderr, "{} failed for fitting no other cluster; see `fedsched status --only failed`\n",
                 counted(std::ssize(failed), "job"));
  };
  CliCommand command{name,
                     std::move(summary),
                     "fedsched cluster " + name + (lists ? "" : " east"),
                     request->client.options(),
                     run,
                     {}};
  command.add({request->client.json_option()});
  if (!lists)
    command.add({{"name", "CLUSTER", "Its name", [request](const std::string& text) { request->name = text; },
                  Occurs::kRequired}});
  return command;
}

}  // namespace

CliCommand cluster_command() {
  return {
      "cluster",
      "List clusters, take them out of service or back in, or forget them",
      "fedsched cluster drain east",
      {},
      {},
      {action("list", "List the clusters"),
       action("drain", "Send it no more jobs, and let those that have started finish"),
       action("evict",
              "Give it up: its jobs are stopped, and run again elsewhere from their start. If it is "
              "silent, be sure that it is dead"),
       action("resume", "Send a drained or evicted cluster jobs again"),
       action("remove", "Forget a cluster that has left for good. Waiting jobs that fit only there fail")}};
}

}  // namespace fedsched
