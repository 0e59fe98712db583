// `fedsched play` submits a workload's jobs to a live federation at their recorded times.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "cli/options.hpp"
#include "cli/workload_options.hpp"
#include "common/base/clock.hpp"
#include "common/parse/job_spec.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

struct PlayRequest {
  Client client;
  CaseSpec input;
  double speed = 1;
  std::uint64_t seed = 1;
  std::string image;
};

std::string emulated_job(const Job& job, const std::vector<Time>& durations, const PlayRequest& request) {
  const auto quicker = [&](Time time) { return std::llround(static_cast<double>(time) / request.speed); };
  JobSpec spec{job, {}, {}, {}};
  spec.job.movable = false;
  if (job.max_wait && job.max_wait != kNever) spec.job.max_wait = quicker(*job.max_wait);
  for (std::size_t i = 0; i < durations.size(); ++i) {
    spec.job.tasks[i].estimate = quicker(job.tasks[i].estimate);
    if (job.tasks[i].checkpoint != kNever)
      spec.job.tasks[i].checkpoint = std::max<Time>(quicker(job.tasks[i].checkpoint), 1);
    spec.programs.push_back({{}, {}, kNever, 0, quicker(durations[i]), true, request.image});
    if (!request.image.empty())
      spec.programs.back().command = {"sleep", format_seconds(quicker(durations[i]))};
  }
  return format_job_spec(spec);
}

/// Submits the jobs as a batch, or one by one if the batch is refused. Returns how many were accepted.
std::int64_t submit_all(Client& client, const std::vector<std::string>& jobs) {
  try {
    client.send({"POST",
                 "/v1/batches",
                 R"({"jobs":[)" + join(jobs, ",") + "]}",
                 {{"Idempotency-Key", random_word()}}});
    return std::ssize(jobs);
  } catch (const InputError& problem) {
    if (jobs.size() == 1) fmt::print(stderr, "fedsched: left out: {}\n", problem.what());
  }
  std::int64_t accepted = 0;
  for (std::size_t i = 0; i < jobs.size() && jobs.size() > 1; ++i) accepted += submit_all(client, {jobs[i]});
  return accepted;
}

void play(PlayRequest& request) {
  constexpr std::size_t kLargestBatch = 200;
  const Workload workload = load_workload(request.input.workload, request.input.selection);
  const std::vector<JobPtr> jobs =
      jobs_with_estimates(workload, resolve_estimates(workload, request.input.estimates), request.seed);
  const Json clusters = Json::parse(request.client.get("/v1/clusters")).at("clusters");
  if (request.image.empty() && std::ranges::any_of(clusters, [](const Json& cluster) {
        return cluster.at("executor") != "emulated" && cluster.at("state") == "active";
      }))
    throw InputError(
        "a trace has no commands to run; start another federation, with its own --state and --executor "
        "emulated, or give Kubernetes clusters an --image");
  const Time start = boot_time();
  const auto due = [&](std::size_t i) {
    return start + std::llround(std::min(
                       static_cast<double>(jobs[i]->submit - jobs.front()->submit) / request.speed, 1e18));
  };
  std::int64_t accepted = 0;
  for (std::size_t next = 0; next < jobs.size();) {
    pause_for(due(next) - boot_time());
    std::vector<std::string> batch;
    for (const Time now = boot_time(); next < jobs.size() && due(next) <= now && batch.size() < kLargestBatch;
         ++next)
      batch.push_back(emulated_job(*jobs[next], workload.jobs[next].durations, request));
    if (!batch.empty()) accepted += submit_all(request.client, batch);
  }
  if (accepted == 0) throw InputError("no job of the workload can run in this federation");
  fmt::print("Submitted {} in {}. `fedsched wait` waits for the rest.\n", counted(accepted, "job"),
             describe_seconds(to_seconds(boot_time() - start)));
}

}  // namespace

CliCommand play_command() {
  const auto request = std::make_shared<PlayRequest>();
  CliCommand command = client_command(
      "play", "Submit a workload's jobs at their times to emulated clusters, or as pods that sleep",
      "fedsched play --workload jobs.csv --speed 100", request, play);
  const auto set_speed = [request](const std::string& text) {
    request->speed = parse_number(text);
    if (request->speed < 1e-3)
      throw InputError(quote(text) + " is not allowed; write a number from 0.001 up");
  };
  command.add(workload_flags(request->input));
  command.add({{"--speed", "X", "Divides all times and durations (default 1)", set_speed},
               {"--image", "IMAGE",
                "For Kubernetes clusters: each instance is a real pod of this image that runs `sleep`",
                [request](const std::string& text) { request->image = text; }},
               seed_option(request->seed, "Seeds the noisy estimates (default 1)")});
  return command;
}

}  // namespace fedsched
