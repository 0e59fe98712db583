// This is `fedsched-learn`, the executable that links libtorch. Loading that library takes over a second, so
// `fedsched` does without it and hands the commands that need it over to this program.
#include <fmt/format.h>

#include "cli/interrupt.hpp"
#include "cli/live/client.hpp"
#include "cli/offline/commands.hpp"
#include "cli/offline/progress.hpp"
#include "cli/offline/serve_policy.hpp"
#include "cli/offline/training.hpp"
#include "cli/options.hpp"
#include "learning/service/server.hpp"
#include "learning/training/suite_training.hpp"
#include "transport/zmq/score_link.hpp"

namespace fedsched {
namespace {

std::map<std::string, std::string> train_suite(Comparison& comparison, std::size_t threads) {
  const std::int64_t episodes = episodes_to_train(comparison);
  fmt::print(stderr, "Training the suite's models anew for each seed: {} in all.\n",
             counted(episodes, "episode"));
  Progress progress("training", episodes, "episode");
  return train_for_comparison(comparison, threads, [&](std::int64_t done) {
    stop_if_interrupted();
    if (done > 0) progress.advance(done);
  });
}

void serve(const ServeRequest& request, const Arguments& /*arguments*/) {
  refuse_overwriting(request.from, request.out);
  if (!request.out.empty() &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(request.out)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(request.checkpoint)))
    throw InputError("--out and --checkpoint are one file; name two");
  catch_interrupts();
  ServerPlan plan{request.listen, request.checkpoint, request.from, request.out, request.seed};
  if (is_beyond_loopback(request.listen)) plan.keys = state_folder(request.state);
  serve_policy(plan, was_interrupted, [](const std::string& line) { fmt::print(stderr, "{}\n", line); });
}

void run(const Arguments& arguments) {
  run_command({"fedsched",
               "The part of fedsched that needs libtorch.",
               "",
               {},
               {},
               {train_command(run_training), compare_command(train_suite), serve_policy_command(serve)}},
              arguments);
}

}  // namespace
}  // namespace fedsched

int main(int argc, char** argv) {
  return fedsched::run_main({argv, static_cast<std::size_t>(argc)}, fedsched::run);
}
