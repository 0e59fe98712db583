// `fedsched replay` runs one policy on one workload with one seed, and writes the schedule, a summary and a
// report.
#include <fmt/format.h>

#include <set>

#include "cli/offline/commands.hpp"
#include "cli/offline/comparison_runner.hpp"
#include "cli/offline/output_folder.hpp"
#include "cli/options.hpp"
#include "cli/workload_options.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/metrics/forecast_accuracy.hpp"
#include "experiments/replay/as_ran.hpp"
#include "experiments/report/decision_writer.hpp"
#include "experiments/report/forecast_writer.hpp"
#include "experiments/report/json.hpp"
#include "experiments/report/preemption_writer.hpp"
#include "experiments/report/schedule_writer.hpp"
#include "experiments/report/timeline_writer.hpp"
#include "experiments/report/wait_writer.hpp"

namespace fedsched {
namespace {

struct LogFile {
  const char* name;
  /// How the file begins, which tells an earlier run's output from a user's file of that name.
  std::string_view beginning;
};

constexpr LogFile kSchedule{"schedule.csv", "job,task,instance,cluster,node,"};
constexpr LogFile kSheet{"schedule-spreadsheet.csv", kSchedule.beginning};
constexpr LogFile kTimeline{"timeline.json", R"({"displayTimeUnit":"ms","traceEvents":[)"};
constexpr LogFile kDecisions{"decisions.csv", "time,cluster,node,source,score,"};
constexpr LogFile kPreemptions{"preemptions.csv", "job,task,instance,cluster,node,start,end,lost,"};
constexpr LogFile kForecasts{"forecasts.csv", "job,start_p50,start_p90"};
constexpr LogFile kWaiting{"waiting.csv", "time,job,submit,rule,cluster,"};

struct ReplayRequest {
  CaseSpec input;
  std::string policy = "learned";
  std::map<std::string, std::filesystem::path> models;
  std::uint64_t seed = 1;
  Transport transport = Transport::kInProcess;
  std::string controller;
  ServiceAddress service;
  bool no_schedule = false;
  bool log_decisions = false;
  bool timeline = false;
  bool forecasts = false;
  std::set<Time> explain_at;
  std::filesystem::path out;
};

/// The files that are written as the log streams, each only if the request calls for it.
class LogFiles {
 public:
  LogFiles(const ReplayRequest& request, const Comparison& comparison, OutputFolder& folder) {
    if (comparison.policies.front().is_as_ran()) {
      if (request.forecasts || !request.explain_at.empty())
        throw InputError("a history does not say why a job waited; leave out --forecasts and --explain-at");
      as_ran_ = comparison.cases.front();
      as_ran_->federation = as_one_node(as_ran_->federation);
    }
    const Case& input = as_ran_ ? *as_ran_ : comparison.cases.front();
    const auto place = [&](const LogFile& file, bool wanted) {
      if (!wanted) folder.remove_on_commit(file.name, file.beginning);
      return wanted ? &folder.add(file.name) : nullptr;
    };
    if (request.log_decisions && comparison.policies.front().place != "ppo")
      throw InputError("--log-decisions is only for a policy whose place is ppo");
    if (PendingFile* const file = place(kSchedule, !request.no_schedule)) schedule_.emplace(input, *file);
    const bool has_formulas = has_formula_names(input.workload) || has_formula_names(input.federation);
    if (PendingFile* const file = place(kSheet, schedule_ && has_formulas)) {
      sheet_.emplace(input, *file, spreadsheet_cell);
      fmt::print(stderr,
                 "fedsched: warning: a spreadsheet would take some names in {} for formulas; "
                 "open {} there instead\n",
                 kSchedule.name, kSheet.name);
    }
    if (PendingFile* const file = place(kTimeline, request.timeline)) timeline_.emplace(input, *file);
    if (PendingFile* const file = place(kDecisions, request.log_decisions))
      decisions_.emplace(input.federation, *file);
    if (PendingFile* const file = place(kPreemptions, input.has_preemptible_jobs()))
      preemptions_.emplace(input, *file);
    if (PendingFile* const file = place(kWaiting, !request.explain_at.empty()))
      waits_.emplace(input.workload, *file);
    if (PendingFile* const file = place(kForecasts, request.forecasts)) forecasts_.emplace(input, *file);
  }

  void add(const ReplayLog& log) {
    if (schedule_) schedule_->add(log);
    if (sheet_) sheet_->add(log);
    if (timeline_) timeline_->add(log);
    if (decisions_) decisions_->add(log);
    if (preemptions_) preemptions_->add(log);
    if (waits_) waits_->add(log);
    if (forecasts_) forecasts_->add(log);
  }

  void finish() {
    if (schedule_) schedule_->flush();
    if (sheet_) sheet_->flush();
    if (timeline_) timeline_->finish();
  }

 private:
  /// For `as-ran`: the case with the nodes that its log refers to.
  std::optional<Case> as_ran_;
  std::optional<ScheduleWriter> schedule_;
  std::optional<ScheduleWriter> sheet_;
  std::optional<TimelineWriter> timeline_;
  std::optional<DecisionWriter> decisions_;
  std::optional<PreemptionWriter> preemptions_;
  std::optional<WaitWriter> waits_;
  std::optional<ForecastWriter> forecasts_;
};

void replay(const ReplayRequest& request, const Arguments& arguments) {
  Suite suite;
  suite.cases = {request.input};
  suite.policies = {with_controller(request.policy, request.controller)};
  suite.service = request.service;
  suite.models = request.models;
  suite.seeds = 1;
  Comparison comparison = plan_for_user(suite, request.seed, command_line(arguments));

  OutputFolder folder(request.out, comparison, suite);
  PendingFile& summary = folder.add("summary.json");
  LogFiles files(request, comparison, folder);
  TrialOptions options;
  options.transport = request.transport;
  options.placement_samples = request.log_decisions;
  options.explain_at.assign(request.explain_at.begin(), request.explain_at.end());
  options.forecasts = request.forecasts;
  ForecastAccuracy accuracy(comparison.cases.front());
  options.observer = [&](const ReplayLog& log) {
    files.add(log);
    if (request.forecasts) accuracy.add(log);
  };
  run_for_user(comparison, options, 1);
  files.finish();
  summary.write(summary_json(comparison));
  folder.commit(comparison);
  if (request.forecasts) fmt::print("{}\n", accuracy.describe());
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
       controller_option(request->controller),
       model_option(request->models),
       plugin_option(),
       seed_option(request->seed),
       transport_option(request->transport),
       switch_option("--no-schedule", "Write no schedule.csv, and remove an earlier run's",
                     request->no_schedule),
       switch_option("--timeline", "Write timeline.json, a Chrome trace that Perfetto opens",
                     request->timeline),
       switch_option("--log-decisions",
                     "Write decisions.csv: the source and the scores of each choice of ppo",
                     request->log_decisions),
       switch_option("--forecasts",
                     "Write forecasts.csv: each job's likely start and 90% bound, as of its submission",
                     request->forecasts),
       {"--explain-at", "TIME", "Write waiting.csv: why each job waits at this time; may be repeated",
        [request](const std::string& text) { request->explain_at.insert(parse_time(text)); },
        Occurs::kRepeated},
       path_option("--out", "DIR", "Gets schedule.csv, summary.json and report.html", request->out,
                   Occurs::kRequired)});
  command.add(service_options(request->service));
  return command;
}

}  // namespace fedsched
