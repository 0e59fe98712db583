// These functions describe the commands of a live federation. Each is defined in the file named after its
// command.
#pragma once

#include "cli/command.hpp"

namespace fedsched {

// These run agents, or work on their state folder.
CliCommand up_command();
CliCommand global_command();
CliCommand local_command();
CliCommand key_command();
CliCommand backup_command();

// These use the API.
CliCommand submit_command();
CliCommand status_command();
CliCommand wait_command();
CliCommand logs_command();
CliCommand cancel_command();
CliCommand explain_command();
CliCommand cluster_command();
CliCommand reload_command();
CliCommand token_command();
CliCommand usage_command();
CliCommand prune_command();
CliCommand play_command();

}  // namespace fedsched
