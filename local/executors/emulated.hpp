#pragma once

#include <memory>

#include "local/executors/executor.hpp"

namespace fedsched {

/// The emulated executor runs no command, so a live federation can be tried without the machines. An instance
/// succeeds after its task's `duration`, or else its estimate, and uses just what it asked for.
std::unique_ptr<Executor> make_emulated_executor(const Cluster& cluster);

}  // namespace fedsched
