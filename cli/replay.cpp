#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/running.hpp"
#include "experiments/report/json.hpp"
#include "experiments/report/schedule_writer.hpp"

namespace fedsched {
namespace {

constexpr const char* kSchedule = "schedule.csv";

struct ReplayRequest {
  CaseSpec input;
  std::string policy = "learned";
  std::map<std::string, std::filesystem::path> models;
  std::uint64_t seed = 1;
  Transport transport = Transport::kInProcess;
  bool no_schedule = false;
  std::filesystem::path out;
};

void replay(const ReplayRequest& request, const Arguments& arguments) {
  Suite suite;
  suite.cases = {request.input};
  suite.policies = {request.policy};
  suite.models = request.models;
  suite.seeds = 1;
  Comparison comparison = plan_comparison(suite, request.seed);
  comparison.command = command_line(arguments);
  warn_of_unused_models(suite.policies, suite.models);

  OutputFolder folder(request.out, comparison, suite);
  PendingFile& summary = folder.add("summary.json");
  TrialOptions options;
  options.transport = request.transport;
  std::optional<ScheduleWriter> schedule;
  if (request.no_schedule) {
    folder.retire(kSchedule);
  } else {
    ScheduleWriter& writer = schedule.emplace(comparison.cases.front(), folder.add(kSchedule));
    options.observer = [&writer](const ReplayLog& log) { writer.add(log); };
  }
  run_for_user(comparison, options, 1);
  if (schedule) schedule->flush();
  summary.write(summary_json(comparison));
  folder.deliver(comparison);
}

}  // namespace

CliCommand replay_command() {
  const auto request = std::make_shared<ReplayRequest>();
  CliCommand command{"replay",
                     "Replay a workload under one policy",
                     "fedsched replay --workload jobs.csv --policy late/shortest/best-fit --out out/replay",
                     case_flags(request->input, Occurs::kRequired),
                     [request](const Arguments& arguments) { replay(*request, arguments); },
                     {}};
  command.add(
      {{"--policy", "POLICY", "A preset or ROUTE/ORDER/PLACE; see `fedsched policies` (default learned)",
        [request](const std::string& text) { request->policy = text; }},
       model_option(request->models),
       seed_option(request->seed),
       transport_option(request->transport),
       switch_option("--no-schedule", "Write no schedule.csv, and remove an earlier run's",
                     request->no_schedule),
       path_option("--out", "DIR", "Gets schedule.csv, summary.json and report.html", request->out,
                   Occurs::kRequired)});
  return command;
}

}  // namespace fedsched
