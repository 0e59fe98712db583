// `fedsched global` runs the global agent, with its API and dashboard, in this process.
#include <fmt/format.h>

#include <chrono>

#include "cli/interrupt.hpp"
#include "cli/live/agent_options.hpp"
#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/options.hpp"
#include "experiments/forecast/start_forecaster.hpp"
#include "policy/live_policy.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

struct GlobalRequest {
  std::filesystem::path state;
  std::filesystem::path federation;
  GlobalSettings settings;
};

void run_global(const GlobalRequest& request) {
  const bool under_up = become_agent();
  GlobalDaemonOptions options = request.settings.daemon;
  options.agent.policy = request.settings.serialized_policy();
  options.agent.make_parts = make_global_parts;
  options.load_model = with_model;
  options.make_forecaster = [calibration =
                                 std::make_shared<BoundCalibration>()](const SerializedPolicy& policy) {
    return make_start_forecaster(policy_of(policy), 1, calibration);
  };
  if (!request.federation.empty()) {
    const Federation federation = load_global_settings(request.federation);
    options.agent.rules = federation.rules;
    options.hub = federation.hub;
    const auto written =
        std::chrono::file_clock::to_sys(std::filesystem::last_write_time(request.federation));
    options.agent.rules_written =
        std::chrono::duration_cast<std::chrono::microseconds>(written.time_since_epoch()).count();
  }
  const auto serving = [&](const std::string& url) {
    if (!under_up) fmt::print(stderr, "The global agent serves {}\n", url);
  };
  run_global_daemon(state_folder(request.state), options, serving, was_interrupted);
}

}  // namespace

CliCommand global_command() {
  const auto request = std::make_shared<GlobalRequest>();
  CliCommand command{
      "global",
      "Run only the global agent",
      "fedsched global --state /var/lib/fedsched --agents tcp://0.0.0.0:7401",
      {state_option(request->state),
       path_option("--federation", "FILE",
                   "For its queues, other rules and hub; clusters describe themselves", request->federation),
       model_option(request->settings.models), plugin_option()},
      [request](const Arguments& /*arguments*/) { run_global(*request); },
      {}};
  command.add(global_options(request->settings));
  return command;
}

}  // namespace fedsched
