// These are the flags that describe a replay: its workload, its federation and its transport. They are apart
// from options.hpp so that the live commands need not include experiments/. Each flag sets its target, which
// must outlive the command.
#pragma once

#include "cli/options.hpp"
#include "experiments/replay/case.hpp"
#include "experiments/replay/trial.hpp"

namespace fedsched {

Option transport_option(Transport& target);

/// `--workload`, `--federation`, and every other flag that describes a case.
std::vector<Option> case_flags(CaseSpec& target, Occurs workload);
/// `--workload`, the flags that select its jobs, and `--estimates`.
std::vector<Option> workload_flags(CaseSpec& target);
/// A positional file of jobs or of machines, stored in `target.workload`, and the flags that select from it.
std::vector<Option> trace_flags(CaseSpec& target);

}  // namespace fedsched
