#include "cli/offline/train.hpp"

#include "cli/options.hpp"
#include "cli/workload_options.hpp"
#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

CliCommand train_command(const std::function<void(const TrainRequest&, const Arguments&)>& run) {
  const auto request = std::make_shared<TrainRequest>();
  CliCommand command{
      "train",
      "Train a learned part of a policy on a workload",
      "fedsched train --policy learned --objective balanced --workload jobs.csv --out ours.model",
      case_flags(request->input, Occurs::kOptional),
      [request, run](const Arguments& arguments) { run(*request, arguments); },
      {}};
  command.options.push_back(count_option("--episode-jobs", "Consecutive jobs in an episode (default 300)",
                                         request->episode_jobs, 1, 1'000'000));
  note_given(command.options, request->case_flag);
  command.add(
      {{"--policy", "POLICY",
        "learned (default), rlsk, ppo, hierrl, drs, or ROUTE/ORDER/PLACE with one of them",
        [request](const std::string& text) { request->policy = text; }},
       controller_option(request->controller),
       model_option(request->models),
       plugin_option(),
       {"--objective", "KIND", "For learned: balanced, makespan, jct or slowdown (default: the preset's own)",
        [request](const std::string& text) { request->objective = text; }},
       switch_option("--from-scratch",
                     "Leave the shipped model aside; without --workload, train on synthetic cases",
                     request->from_scratch),
       {"--settings", "KIND",
        "For rlsk, drs and q-learning: revised (default), or paper for the method as published",
        [request](const std::string& text) { request->settings = parse_settings(text); }},
       {"--time-limit", "TIME",
        "Stop with the best model so far (default: 8m when tuning learned, else none)",
        [request](const std::string& text) { request->time_limit = parse_time(text); }},
       count_option("--episodes", "Episodes in all, resumed ones included (default 100)", request->episodes,
                    1, 1'000'000),
       seed_option(request->seed),
       switch_option("--resume", "Go on from MODEL.checkpoint", request->resume),
       path_option("--out", "MODEL", "The best model; beside it go MODEL.curve.csv and MODEL.checkpoint",
                   request->out, Occurs::kRequired)});
  return command;
}

void hand_over_to_trainer(const Arguments& arguments) {
  const std::filesystem::path trainer = own_executable().replace_filename("fedsched-learn");
  if (!std::filesystem::exists(trainer)) {
    throw std::runtime_error(
        "this needs " + trainer.string() +
        ", which is built with libtorch; install the package fedsched-train, or run `./dev build`");
  }
  exec_program(trainer, arguments);
}

}  // namespace fedsched
