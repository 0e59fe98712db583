#include "cli/train.hpp"

#include "cli/options.hpp"
#include "common/files.hpp"
#include "common/process.hpp"

namespace fedsched {

CliCommand train_command(const std::function<void(const TrainRequest&, const Arguments&)>& run) {
  const auto request = std::make_shared<TrainRequest>();
  CliCommand command{"train",
                     "Train a learned part of a policy on a workload",
                     "fedsched train --policy rlsk --workload jobs.csv --out rlsk.model",
                     case_flags(request->input, Occurs::kRequired),
                     [request, run](const Arguments& arguments) { run(*request, arguments); },
                     {}};
  command.add(
      {{"--policy", "POLICY",
        "rlsk, ppo, or ROUTE/ORDER/PLACE; its learned part without a --model is trained",
        [request](const std::string& text) { request->policy = text; }, Occurs::kRequired},
       model_option(request->models),
       count_option("--episodes", "Episodes in all, resumed ones included (default 100)", request->episodes,
                    1, 1'000'000),
       count_option("--episode-jobs", "Consecutive jobs in an episode (default 300)", request->episode_jobs,
                    1, 1'000'000),
       seed_option(request->seed),
       switch_option("--resume", "Go on from MODEL.checkpoint", request->resume),
       path_option("--out", "MODEL", "The best model; beside it go MODEL.curve.csv and MODEL.checkpoint",
                   request->out, Occurs::kRequired)});
  return command;
}

void hand_over_to_trainer(const TrainRequest& /*request*/, const Arguments& arguments) {
  const std::filesystem::path trainer = own_executable().replace_filename("fedsched-learn");
  if (!std::filesystem::exists(trainer)) {
    throw std::runtime_error("training needs " + trainer.string() +
                             ", which is built with libtorch; run `./dev build`");
  }
  become(trainer, arguments);
}

}  // namespace fedsched
