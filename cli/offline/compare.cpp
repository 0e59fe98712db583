// `fedsched compare` runs several policies on a workload or a suite, over several seeds.
#include <fmt/format.h>

#include "cli/offline/commands.hpp"
#include "cli/offline/comparison_runner.hpp"
#include "cli/offline/train.hpp"
#include "cli/options.hpp"
#include "cli/workload_options.hpp"

namespace fedsched {
namespace {

struct CompareFlags {
  std::filesystem::path suite_file;
  CaseSpec input;
  /// The name of a flag about the workload, if any was given.
  std::string case_flag;
  /// 0 unless given.
  std::int64_t seeds = 0;
  std::int64_t episodes = 0;
  std::string controller;
  /// `request.suite` holds what the flags say, until `resolve_suite` merges that with the suite file.
  CompareRequest request;
};

/// A policy that the flags give a model or a service is not trained.
void resolve_trainings(Suite& suite, const CompareFlags& flags) {
  const Suite& given = flags.request.suite;
  std::erase_if(suite.study.trainings, [&](const TrainingSpec& training) {
    const std::vector<std::string> parts = parse_policy(training.policy).learned_parts();
    return std::ranges::any_of(parts, [&](const std::string& part) {
      return given.models.contains(part) || (part == "ppo" && !given.service.endpoint.empty());
    });
  });
  if (!flags.controller.empty() && !suite.study.trainings.empty())
    throw InputError(
        "--controller does not go with a suite that trains; list POLICY+CONTROLLER in the suite");
  if (flags.episodes > 0 && suite.study.trainings.empty())
    throw InputError("--episodes is only for a suite that trains");
  for (TrainingSpec& training : suite.study.trainings) {
    if (flags.episodes > 0 && training.episodes > 0) training.episodes = flags.episodes;
  }
}

/// Makes each policy run both without and with the controller.
void add_controlled_variants(Suite& suite, const std::string& controller) {
  for (std::size_t i = 0, plain = suite.policies.size(); i < plain; ++i) {
    if (suite.policies[i].find('+') != std::string::npos || suite.policies[i] == kAsRan) continue;
    const std::string controlled = with_controller(suite.policies[i], controller);
    if (std::ranges::count(suite.policies, controlled) == 0) suite.policies.push_back(controlled);
  }
}

/// The suite file, with the flags taking precedence, or else a suite of the one workload.
Suite resolve_suite(const CompareFlags& flags) {
  const Suite& given = flags.request.suite;
  Suite suite;
  if (!given.federations.empty() && (!flags.suite_file.empty() || !flags.input.federation.empty()))
    throw InputError(
        "--federations goes with --workload alone; list all federations there, the present one first");
  if (!flags.suite_file.empty()) {
    if (!flags.case_flag.empty()) {
      throw InputError(flags.case_flag + " does not go with a suite file; set it in the suite's cases");
    }
    suite = load_suite(flags.suite_file);
  } else if (flags.input.workload.empty() || given.policies.empty()) {
    throw InputError("give --workload and --policies, or a suite file; see `fedsched compare --help`");
  } else {
    suite.cases = {flags.input};
  }
  if (!given.policies.empty()) {
    suite.policies = given.policies;
    const auto is_gone = [&](const std::string& policy) {
      return std::ranges::count(suite.policies, policy) == 0;
    };
    std::erase_if(suite.study.claims, [&](const Claim& claim) {
      return is_gone(claim.policy) || (!claim.against.empty() && is_gone(claim.against));
    });
    std::erase_if(suite.study.trainings,
                  [&](const TrainingSpec& training) { return is_gone(training.policy); });
    std::erase_if(suite.models, [&](const auto& model) {
      const auto uses_it = [&](const std::string& policy) { return uses_model(policy, model.first); };
      return std::ranges::none_of(suite.policies, uses_it);
    });
  }
  if (!given.baseline.empty()) suite.baseline = given.baseline;
  if (flags.seeds > 0) suite.seeds = flags.seeds;
  for (const auto& [name, file] : given.models) suite.models[name] = file;
  suite.service = given.service;
  suite.federations = given.federations;
  suite.present = given.present;
  resolve_trainings(suite, flags);
  if (!flags.controller.empty()) add_controlled_variants(suite, flags.controller);
  return suite;
}

}  // namespace

CliCommand compare_command(const SuiteTrainer& trainer) {
  const auto flags = std::make_shared<CompareFlags>();
  const auto run = [flags, trainer](const Arguments& arguments) {
    flags->request.suite = resolve_suite(*flags);
    if (!flags->request.suite.study.trainings.empty() && !trainer) hand_over_to_trainer(arguments);
    compare_for_user(flags->request, command_line(arguments), trainer);
  };
  CliCommand command{"compare",
                     "Compare policies on a workload or a suite, over several seeds",
                     "fedsched compare --workload jobs.csv --policies least-load,ray,late/shortest/best-fit "
                     "--out out/compare",
                     case_flags(flags->input, Occurs::kOptional),
                     run,
                     {}};
  note_given(command.options, flags->case_flag);
  CompareRequest& request = flags->request;
  const auto set_policies = [&request](const std::string& text) {
    request.suite.policies = split(text, ", ");
  };
  command.add(
      {path_option("suite", "FILE", "A suite in YAML or JSON, instead of --workload", flags->suite_file),
       {"--policies", "A,B,C", "Presets, ROUTE/ORDER/PLACE or as-ran; see `fedsched policies`", set_policies},
       {"--federations", "A,B", "Run each policy on each of these files, the present federation first",
        [&request](const std::string& text) {
          const std::vector<std::string> files = split(text, ",");
          if (files.empty()) throw InputError("name the files, as in now.yaml,more-gpus.yaml");
          request.suite.federations.assign(files.begin(), files.end());
        }},
       {"--present", "POLICY",
        "The policy most like the scheduler behind as-ran (default: by the workload's format)",
        [&request](const std::string& text) { request.suite.present = text; }},
       {"--baseline", "POLICY",
        "What the others are measured against (default: as-ran, least-load, or the first)",
        [&request](const std::string& text) { request.suite.baseline = text; }},
       controller_option(flags->controller),
       model_option(request.suite.models),
       plugin_option(),
       count_option("--episodes", "For each model that the suite trains, instead of its own number",
                    flags->episodes, 1, 1'000'000),
       count_option("--seeds", "How many seeds to run (default 5)", flags->seeds, 1, kMaxSeeds),
       seed_option(request.first_seed, "The first seed (default 1)"),
       transport_option(request.transport),
       count_option("--threads", "Replays at a time (default: one for each core)", request.threads, 1, 1024),
       path_option("--out", "DIR", "Gets results.csv, results.json and report.html", request.out,
                   Occurs::kRequired)});
  command.add(service_options(request.suite.service));
  return command;
}

}  // namespace fedsched
