#pragma once

#include "cli/command.hpp"

namespace fedsched {

CliCommand demo_command();
CliCommand replay_command();
CliCommand compare_command();
CliCommand policies_command();

// Those of `trace`.
CliCommand trace_inspect_command();
CliCommand trace_convert_command();
CliCommand trace_generate_command();

}  // namespace fedsched
