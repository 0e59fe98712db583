// These are the real clocks, which only the live daemons and commands read. The agents are given the time.
#pragma once

#include <ctime>

#include "common/base/time.hpp"

namespace fedsched {

inline Time read_clock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return (time.tv_sec * kSecond) + (time.tv_nsec / 1000);
}

/// The time since the machine booted, including time spent suspended.
inline Time boot_time() { return read_clock(CLOCK_BOOTTIME); }

/// An AgentClock tells the time since 1970, and never jumps: it reads the wall clock once, when it is made,
/// and follows the boot clock from then on.
class AgentClock {
 public:
  [[nodiscard]] Time now() const { return from_boot_time(boot_time()); }
  [[nodiscard]] Time from_boot_time(Time time) const { return time + offset_; }
  [[nodiscard]] Time to_boot_time(Time time) const { return time - offset_; }

 private:
  Time offset_ = read_clock(CLOCK_REALTIME) - boot_time();
};

}  // namespace fedsched
