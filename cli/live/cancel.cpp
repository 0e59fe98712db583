// `fedsched cancel` cancels jobs through the API.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "common/base/error.hpp"

namespace fedsched {
namespace {

struct CancelRequest {
  Client client;
  std::vector<JobId> ids;
  Json filter = Json::object();
};

/// Every release's global agent has the route for one job.
Json send(CancelRequest& request) {
  if (request.ids.size() == 1 && request.filter.empty()) {
    const Json job = Json::parse(request.client.send({"POST", job_path(request.ids.front(), "/cancel")}));
    return {{"count", 1}, {"jobs", Json::array({job})}};
  }
  Json body = request.filter;
  if (!request.ids.empty()) body["ids"] = request.ids;
  return Json::parse(request.client.send(
      {"POST", "/v1/cancellations", body.dump(-1, ' ', false, Json::error_handler_t::replace)}));
}

void cancel(CancelRequest& request) {
  if (request.ids.empty() && request.filter.empty())
    throw InputError("name the jobs to cancel; see `fedsched cancel --help`");
  const Json answer = send(request);
  if (request.client.wants_json()) {
    print_json(answer);
    return;
  }
  for (const Json& job : answer.at("jobs")) fmt::print("{}\n", describe_job(job));
  const auto count = answer.at("count").get<std::size_t>();
  if (count == 0) fmt::print(stderr, "No unfinished job matches.\n");
  if (count > answer.at("jobs").size()) fmt::print("and {} more\n", count - answer.at("jobs").size());
}

}  // namespace

CliCommand cancel_command() {
  const auto request = std::make_shared<CancelRequest>();
  CliCommand command = client_command("cancel", "Cancel jobs, and end all their processes",
                                      "fedsched cancel 12", request, cancel);
  const auto filter = [&](const std::string& key) -> Option {
    return {"--" + key, "NAME", "Instead of ids: the unfinished jobs with this " + key,
            [request, key](const std::string& text) { request->filter[key] = text; }};
  };
  command.add({job_ids_option(request->ids, "The jobs"), filter("queue"), filter("name"), filter("user"),
               request->client.json_option()});
  return command;
}

}  // namespace fedsched
