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
};

void cancel(CancelRequest& request) {
  if (request.ids.empty()) throw InputError("name the jobs to cancel; see `fedsched cancel --help`");
  for (const JobId id : request.ids) request.client.get(job_path(id));  // a wrong id cancels nothing
  Json jobs = Json::array();
  for (const JobId id : request.ids) {
    jobs.push_back(Json::parse(request.client.send({"POST", job_path(id, "/cancel")})));
    if (!request.client.wants_json()) fmt::print("{}\n", describe_job(jobs.back()));
  }
  if (request.client.wants_json()) print_json({{"jobs", jobs}});
}

}  // namespace

CliCommand cancel_command() {
  const auto request = std::make_shared<CancelRequest>();
  CliCommand command = client_command("cancel", "Cancel jobs, and end all their processes",
                                      "fedsched cancel 12", request, cancel);
  command.add({job_ids_option(request->ids, "The jobs"), request->client.json_option()});
  return command;
}

}  // namespace fedsched
