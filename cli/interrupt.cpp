#include "cli/interrupt.hpp"

#include <atomic>
#include <csignal>

#include "common/base/error.hpp"

namespace fedsched {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void catch_interrupts() {
  const auto note = [](int /*signal*/) { interrupted = true; };
  std::signal(SIGINT, note);
  std::signal(SIGTERM, note);
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

bool was_interrupted() { return interrupted; }

void stop_if_interrupted() {
  if (interrupted) throw Interrupted();
}

}  // namespace fedsched
