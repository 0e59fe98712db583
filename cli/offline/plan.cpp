// `fedsched plan` searches for the cheapest federation on which a workload meets a target.

#include <fmt/format.h>

#include "cli/interrupt.hpp"
#include "cli/offline/commands.hpp"
#include "cli/offline/generated_federation.hpp"
#include "cli/offline/progress.hpp"
#include "cli/options.hpp"
#include "cli/workload_options.hpp"
#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "experiments/report/plan_report.hpp"
#include "experiments/report/result_tables.hpp"

namespace fedsched {
namespace {

struct PlanRequest {
  CaseSpec input;
  std::vector<Target> targets;
  std::vector<std::string> policies = {"learned"};
  std::map<std::string, std::filesystem::path> models;
  std::uint64_t seed = 1;
  /// 0 means one for each core.
  std::int64_t threads = 0;
  std::filesystem::path out;
};

Plan prepare_plan(const PlanRequest& request, const Arguments& arguments) {
  if (request.targets.empty()) throw InputError("give a --target, such as p90_wait=1h");
  if (request.policies.empty()) throw InputError("--policies names none; give one, such as learned");
  Plan plan{command_line(arguments), {}, request.targets, request.seed, {}};
  const Models models = load_models(request.models);
  for (const std::string& name : request.policies) {
    if (std::ranges::count(request.policies, name) > 1)
      throw InputError(fmt::format("the policy {} is listed twice; remove one", quote(name)));
    plan.policies.push_back({parse_policy(name, models)});
  }
  warn_of_unused_models(request.policies, request.models);
  plan.input = load_case(request.input);
  for (const PolicyPlan& each : plan.policies) each.policy.check(plan.input.federation);
  return plan;
}

void search_for_user(const PlanRequest& request, Plan& plan) {
  catch_interrupts();
  Progress progress("planning", plan.replays_each() * std::ssize(plan.policies), "replay");
  run_plan(plan, request.threads > 0 ? static_cast<std::size_t>(request.threads) : available_cores(),
           {stop_if_interrupted, [&](std::int64_t replays) { progress.advance(replays); }});
}

void plan_nodes(const PlanRequest& request, const Arguments& arguments) {
  Plan plan = prepare_plan(request, arguments);
  const auto output = [&](const char* name) {
    for (const std::filesystem::path& input : request.input.files())
      refuse_overwriting(input, request.out / name);
    return request.out / name;
  };
  const std::filesystem::path answer = output("federation.yaml");
  if (std::filesystem::exists(answer) && !is_generated(answer, kPlannedMark) &&
      !is_generated(answer, kSizedMark))
    throw InputError(answer.string() + ": the plan would replace this federation; choose another --out");
  PendingFile report(output("report.html"));
  PendingFile json(output("plan.json"));

  search_for_user(request, plan);

  report.write(plan_html(plan));
  json.write(plan_json(plan));
  const PolicyPlan* const best = plan.best();
  if (best != nullptr && best->federation) {
    write_file(answer, format_generated(*best->federation, kPlannedMark));
  } else {
    std::filesystem::remove(answer);
  }
  report.commit();
  json.commit();
  fmt::print("{}\n{}\n{}\n{}\n\n{}\n\nReport: {}\nBeside it: plan.json{}\n",
             align(input_table(plan.input), 2), align(plan_table(plan)), align(counts_table(plan)),
             describe_plan_method(plan), join(plan_verdicts(plan), "\n\n"),
             (request.out / "report.html").string(), best != nullptr ? ", federation.yaml" : "");
  if (best == nullptr)
    throw std::runtime_error("no federation meets the target; " + plan_verdicts(plan).front());
}

}  // namespace

CliCommand plan_command() {
  const auto request = std::make_shared<PlanRequest>();
  CliCommand command{
      "plan",
      "Find the cheapest federation on which a workload meets a target",
      "fedsched plan --workload jobs.csv --federation now.yaml --target p90_wait=1h --out out/plan",
      case_flags(request->input, Occurs::kRequired),
      [request](const Arguments& arguments) { plan_nodes(*request, arguments); },
      {}};
  // A list of outages names nodes, which a plan adds and removes.
  std::erase_if(command.options, [](const Option& option) { return option.name == "--outages"; });
  const auto add_targets = [request](const std::string& text) {
    for (const std::string& each : split(text, ",")) {
      const Target target = parse_target(each);
      if (std::ranges::count(request->targets, target.figure, &Target::figure) > 0)
        throw InputError(target.figure + " has two targets; give it one");
      request->targets.push_back(target);
    }
  };
  command.add(
      {{"--target", "FIGURE=TIME",
        "The most that a time of summary.json may be, such as p90_wait=1h; may be repeated", add_targets,
        Occurs::kRepeated},
       {"--policies", "A,B,C", "Plan for each of these (default learned)",
        [request](const std::string& text) { request->policies = split(text, ", "); }},
       model_option(request->models),
       plugin_option(),
       seed_option(request->seed),
       count_option("--threads", "Replays at a time (default: one for each core)", request->threads, 1, 1024),
       path_option("--out", "DIR", "Gets federation.yaml, plan.json and report.html", request->out,
                   Occurs::kRequired)});
  return command;
}

}  // namespace fedsched
