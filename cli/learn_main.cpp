// The executable with libtorch. Loading that library takes over a second, so `fedsched` does without it.
#include <fmt/format.h>

#include "cli/interrupt.hpp"
#include "cli/options.hpp"
#include "cli/train.hpp"
#include "common/quantity.hpp"
#include "experiments/report/table.hpp"
#include "learning/training.hpp"

namespace fedsched {
namespace {

void print_point(const CurvePoint& point, std::int64_t episodes, bool best) {
  fmt::print(stderr, "episode {:>4} of {}   validation reward {:7.4f}   makespan {:>9}   mean JCT {:>9}{}\n",
             point.episode, episodes, point.validation_reward, describe_seconds(point.validation_makespan),
             describe_seconds(point.validation_mean_jct), best ? "   best so far" : "");
}

void run_training(const TrainRequest& request, const Arguments& arguments) {
  const TrainingPlan plan{parse_policy(request.policy, load_models(request.models)),
                          request.episodes,
                          static_cast<std::size_t>(request.episode_jobs),
                          request.seed,
                          request.resume,
                          request.out,
                          command_line(arguments)};
  const std::string method = method_to_train(plan.policy);
  for (const std::filesystem::path& output : {plan.out, plan.curve_file(), plan.checkpoint_file()}) {
    refuse_overwriting(request.input.workload, output);
    refuse_overwriting(request.input.federation, output);
    for (const auto& [name, file] : request.models) refuse_overwriting(file, output);
  }
  const Case input = load_case(request.input);
  fmt::print(stderr, "{}\nTraining {} within {}. Ctrl-C stops and keeps the best model.\n",
             align(input_table(input), 2), method, plan.policy.parts());

  catch_interrupts();
  const TrainingResult result =
      train(input, plan, {stop_if_interrupted, [&](const CurvePoint& point, bool best) {
                            print_point(point, plan.episodes, best);
                          }});
  fmt::print("The best model is from episode {}: validation reward {:.4f}, against {:.4f} untrained.\n",
             result.best.episode, result.best.validation_reward, result.untrained.validation_reward);
  fmt::print("Learning curve: {}\nUse it with:    --policy {} --model {}\n", plan.curve_file().string(),
             shell_word(request.policy), shell_word(method + "=" + plan.out.string()));
  if (result.best.episode == 0) {
    fmt::print(stderr,
               "fedsched: nothing was learned, so the model is untrained. Try more episodes, or more jobs, "
               "clusters and nodes to choose among.\n");
  }
  if (result.interrupted)
    throw std::runtime_error("interrupted; the best model is kept, and --resume goes on");
}

void run(const Arguments& arguments) {
  run_command(
      {"fedsched", "The part of fedsched that needs libtorch.", "", {}, {}, {train_command(run_training)}},
      arguments);
}

}  // namespace
}  // namespace fedsched

int main(int argc, char** argv) {
  return fedsched::run_main({argv, static_cast<std::size_t>(argc)}, fedsched::run);
}
