// This is the `fedsched` executable, which lists every command. The commands that need libtorch hand over to
// `fedsched-learn`.
#include "cli/live/commands.hpp"
#include "cli/offline/commands.hpp"
#include "cli/offline/serve_policy.hpp"
#include "cli/offline/train.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {
namespace {

void run(const Arguments& arguments) {
  if (!arguments.empty() && arguments.front() == kAgentCommand)
    run_replay_agent({arguments.begin() + 1, arguments.end()});
  const auto hand_over = [](const auto& /*request*/, const Arguments& all) { hand_over_to_trainer(all); };
  const CliCommand trace{"trace",
                         "Inspect, convert and generate workloads",
                         "fedsched trace generate --out jobs.csv",
                         {},
                         {},
                         {trace_inspect_command(), trace_convert_command(), trace_generate_command()}};
  run_command({"fedsched",
               "Gets batch jobs through a federation of clusters sooner.",
               "fedsched demo",
               {},
               {},
               {demo_command(),
                replay_command(),
                compare_command(),
                plan_command(),
                train_command(hand_over),
                env_command(),
                serve_policy_command(hand_over),
                trace,
                policies_command(),
                model_command(),
                up_command(),
                submit_command(),
                status_command(),
                wait_command(),
                logs_command(),
                explain_command(),
                cancel_command(),
                cluster_command(),
                reload_command(),
                token_command(),
                usage_command(),
                prune_command(),
                play_command(),
                global_command(),
                local_command(),
                key_command(),
                backup_command()}},
              arguments);
}

}  // namespace
}  // namespace fedsched

int main(int argc, char** argv) {
  return fedsched::run_main({argv, static_cast<std::size_t>(argc)}, fedsched::run);
}
