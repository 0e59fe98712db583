#include "cli/live/supervised_agent.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "cli/interrupt.hpp"
#include "common/base/clock.hpp"
#include "common/base/error.hpp"

namespace fedsched {

void SupervisedAgent::keep_running(bool must_start) {
  const Time now = boot_time();
  if (const std::optional<std::string> ending = process_ ? process_->ending() : std::nullopt) {
    process_.reset();
    if (was_interrupted()) return;  // Ctrl-C reaches the agents too
    if (must_start && ending == "exited with status 2") throw InputError(title_ + " could not start");
    if (must_start && ending->starts_with("exited")) throw std::runtime_error(title_ + " " + *ending);
    const Time longest = ending->starts_with("exited") ? 10 * kSecond : kSecond / 4;
    delay_ = now > started_ + (30 * kSecond) ? 0 : std::min((2 * delay_) + (kSecond / 50), longest);
    start_at_ = now + delay_;
    fmt::print(stderr, "fedsched: {} {}; starting it again\n", title_, *ending);
  }
  if (process_ || now < start_at_) return;
  process_ = std::make_unique<ChildProcess>(program_, arguments_);
  started_ = now;
}

void SupervisedAgent::ask_to_stop() {
  if (!has_stopped()) ::kill(process_->id(), SIGTERM);
}

}  // namespace fedsched
