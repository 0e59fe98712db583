// `fedsched status` prints the latest jobs, the queues and the clusters.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "cli/options.hpp"
#include "common/base/random.hpp"

namespace fedsched {
namespace {

struct StatusRequest {
  Client client;
  std::vector<JobId> ids;
  std::string only;
  std::int64_t before = 0;
  std::int64_t limit = 1000;
};

void status(StatusRequest& request) {
  if (!request.ids.empty() && (!request.only.empty() || request.before > 0))
    throw InputError("give ids, or --only and --before");
  std::string path = fmt::format("/v1/status?limit={}", request.ids.empty() ? request.limit : 0);
  if (!request.only.empty()) path += "&state=" + percent_encoded(request.only);
  if (request.before > 0) path += fmt::format("&before={}", request.before);
  Json answer = Json::parse(request.client.get(path));
  Json& jobs = answer.at("jobs");
  for (const JobId id : request.ids)
    jobs.push_back(Json::parse(request.client.get(job_path(id, "?forecast=true"))));
  if (request.client.wants_json()) {
    print_json(answer);
    return;
  }
  if (request.ids.empty()) std::reverse(jobs.begin(), jobs.end());
  fmt::print("{}", jobs.empty() ? "No jobs.\n" : jobs_table(jobs, answer.at("time").get<double>()));
  if (!request.ids.empty()) return;
  if (const Json& next = answer.at("next_before"); !next.is_null())
    fmt::print("For older ones, add --before {}\n", text_of(next));
  if (!answer.at("queues").empty()) fmt::print("\n{}", queues_table(answer.at("queues")));
  fmt::print(
      "\n{}\nPolicy: {}{}\n", clusters_table(answer.at("clusters")), text_of(answer.at("policy")),
      answer.at("fell_back").get<bool>() ? ", whose model has failed, so that a heuristic decides" : "");
}

}  // namespace

CliCommand status_command() {
  const auto request = std::make_shared<StatusRequest>();
  CliCommand command = client_command("status", "List the latest jobs, the queues and the clusters",
                                      "fedsched status --only failed", request, status);
  command.add(
      {job_ids_option(request->ids, "Only these jobs"),
       {"--only", "STATE", "queued, running, succeeded, failed or cancelled",
        [request](const std::string& text) { request->only = text; }},
       count_option("--limit", "The most jobs to list (default 1000)", request->limit, 0, 1000),
       count_option("--before", "Only jobs with a lower id, for the next page", request->before, 1, kMaxSeed),
       request->client.json_option()});
  return command;
}

}  // namespace fedsched
