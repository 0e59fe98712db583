// `fedsched env` lets another program, such as the Python package, make one part's decisions in replays.
#include <iostream>

#include "cli/offline/commands.hpp"
#include "cli/workload_options.hpp"
#include "experiments/env/environment.hpp"
#include "policy/imported_model.hpp"

namespace fedsched {
namespace {

struct EnvCommandRequest {
  CaseSpec input;
  std::string policy = "learned";
  std::string controller;
  std::map<std::string, std::filesystem::path> models;
  EnvSettings settings;
};

void serve(const EnvCommandRequest& request) {
  const std::string name = with_controller(request.policy, request.controller);
  const Policy policy = parse_policy(name, load_models(request.models));
  warn_of_unused_models({name}, request.models);
  const Case input = load_case(request.input);
  std::ios::sync_with_stdio(false);
  EnvLink link(std::cin, std::cout);
  serve_environment(input, policy, request.settings, link);
}

}  // namespace

CliCommand env_command() {
  constexpr std::int64_t kMost = 1'000'000'000;
  const auto request = std::make_shared<EnvCommandRequest>();
  CliCommand command{"env",
                     "Let another program decide for one part of a policy, over JSON lines",
                     R"(echo '{"reset": 1}' | fedsched env --part route --workload jobs.csv)",
                     case_flags(request->input, Occurs::kRequired),
                     [request](const Arguments& /*arguments*/) { serve(*request); },
                     {}};
  EnvSettings& settings = request->settings;
  command.add(
      {{"--part", "PART", "The part that the program plays: route, order, place or control",
        [&settings](const std::string& text) { settings.part = layout_of_part(text, 1).features.network; },
        Occurs::kRequired},
       {"--policy", "POLICY", "Supplies the other parts (default learned)",
        [request](const std::string& text) { request->policy = text; }},
       {"--reward", "NAME[=WEIGHT],...", "Of completion (default), makespan, utilization, balance and energy",
        [&settings](const std::string& text) { settings.reward = parse_reward(text); }},
       count_option("--episode-jobs", "An episode is a random window of so many jobs (default: all jobs)",
                    settings.episode_jobs, 1, kMost),
       count_option("--max-steps", "Truncate an episode after so many actions", settings.max_steps, 1, kMost),
       controller_option(request->controller),
       model_option(request->models),
       plugin_option(),
       seed_option(settings.seed, "For a first reset that names no seed (default 1)")});
  return command;
}

}  // namespace fedsched
