// `fedsched wait` polls the API until jobs have ended.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "common/base/clock.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

struct WaitRequest {
  Client client;
  std::vector<JobId> ids;
  Time timeout = kNever;
};

/// The ids of the jobs that are queued or running now.
std::vector<JobId> unfinished_jobs(Client& client) {
  std::set<JobId> ids;
  for (const char* state : {"queued", "running"}) {  // in this order, none is missed as it starts
    for (std::string page; page != "&before=";) {
      const Json answer = Json::parse(client.get(fmt::format("/v1/jobs?state={}{}", state, page)));
      for (const Json& job : answer.at("jobs")) ids.insert(job.at("id").get<JobId>());
      page = "&before=" + text_of(answer.at("next_before"));
    }
  }
  return {ids.begin(), ids.end()};
}

Json await(Client& client, JobId id, Time deadline) {
  for (Time pause = kSecond / 200;; pause = std::min(pause * 3 / 2, kSecond / 4)) {
    Json job = Json::parse(client.get(job_path(id)));
    if (has_ended(job)) return job;
    if (boot_time() >= deadline) throw std::runtime_error("the time is up, and " + describe_job(job));
    pause_for(pause);
  }
}

void wait(WaitRequest& request) {
  const Time deadline = request.timeout == kNever ? kNever : boot_time() + request.timeout;
  request.client.set_deadline(deadline);
  for (const JobId id : request.ids) request.client.get(job_path(id));  // a wrong id is reported at once
  if (request.ids.empty()) request.ids = unfinished_jobs(request.client);
  Json jobs = Json::array();
  std::int64_t unsuccessful = 0;
  for (const JobId id : request.ids) {
    Json job = await(request.client, id, deadline);
    unsuccessful += job.at("state") == "succeeded" ? 0 : 1;
    if (request.client.wants_json()) {
      jobs.push_back(std::move(job));
    } else {
      fmt::print("{}\n", describe_job(job));
    }
  }
  if (request.client.wants_json()) print_json({{"jobs", jobs}});
  if (unsuccessful > 0) throw std::runtime_error(counted(unsuccessful, "job") + " did not succeed");
}

}  // namespace

CliCommand wait_command() {
  const auto request = std::make_shared<WaitRequest>();
  CliCommand command =
      client_command("wait", "Wait until jobs have ended; the exit status is 1 unless all succeeded",
                     "fedsched wait 12 13", request, wait);
  command.add({job_ids_option(request->ids, "The jobs (default: all that are unfinished now)"),
               {"--timeout", "TIME", "Give up after this long; the jobs go on",
                [request](const std::string& text) { request->timeout = parse_time(text); }},
               request->client.json_option()});
  return command;
}

}  // namespace fedsched
