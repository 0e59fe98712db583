#pragma once

#include <string>

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// The first rule of preemption that a replay broke, or an empty text.
///
/// Only an outage, a controller's migration or a preemption stops a run. A victim is preemptible, has had its
/// minimum run time and its grace period, and takes its gang along. It yields to a higher priority, at most
/// `max_preemptions` times, or to another queue's guarantee. The job that it yields to starts by the time
/// that it has gone.
std::string broken_preemption_rule(const Case& input, const ReplayLog& log);

}  // namespace fedsched
