#pragma once

#include <memory>

#include "local/executors/executor.hpp"

namespace fedsched {

/// Runs nothing. An instance succeeds after its task's `duration`, or else its estimate, and uses just what
/// it asked for.
std::unique_ptr<Executor> make_emulated_executor(const Cluster& cluster);

}  // namespace fedsched
