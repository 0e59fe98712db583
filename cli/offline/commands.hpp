// These are the commands that need no running federation. Each is defined in the file of its name.
#pragma once

#include "cli/command.hpp"
#include "cli/offline/comparison_runner.hpp"

namespace fedsched {

CliCommand demo_command();
CliCommand replay_command();
/// Without a trainer, a suite that trains is handed over to the executable that has one.
CliCommand compare_command(const SuiteTrainer& trainer = {});
CliCommand plan_command();
CliCommand env_command();
CliCommand model_command();
CliCommand policies_command();

// The subcommands of `trace`.
CliCommand trace_inspect_command();
CliCommand trace_convert_command();
CliCommand trace_generate_command();

}  // namespace fedsched
