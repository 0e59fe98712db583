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

Json cancel_one_by_one(CancelRequest& request) {
  for (const JobId id : request.ids) request.client.get(job_path(id));  // a wrong id cancels nothing
  Json jobs = Json::array();
  for (const JobId id : request.ids)
    jobs.push_back(Json::parse(request.client.send({"POST", job_path(id, "/cancel")})));
  return {{"count", jobs.size()}, {"jobs", jobs}};
}

Json send(CancelRequest& request) {
  Json body = request.filter;
  if (!request.ids.empty()) body["ids"] = request.ids;
  try {
    return Json::parse(request.client.send(
        {"POST", "/v1/cancellations", body.dump(-1, ' ', false, Json::error_handler_t::replace)}));
  } catch (const InputError& problem) {
    if (!request.filter.empty() || !std::string_view(problem.what()).starts_with("there is no route")) throw;
    return cancel_one_by_one(request);  // the first release's global agent lacks that route
  }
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
