#pragma once

#include <ctime>

#include "common/base/time.hpp"

namespace fedsched {

inline Time read_clock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return (time.tv_sec * kSecond) + (time.tv_nsec / 1000);
}

/// Since the machine started, with the time that it slept.
inline Time boot_time() { return read_clock(CLOCK_BOOTTIME); }

/// The time since 1970, as the machine had it when this was made. It never jumps.
class AgentClock {
 public:
  [[nodiscard]] Time now() const { return from_boot_time(boot_time()); }
  [[nodiscard]] Time from_boot_time(Time time) const { return time + offset_; }
  [[nodiscard]] Time to_boot_time(Time time) const { return time - offset_; }

 private:
  Time offset_ = read_clock(CLOCK_REALTIME) - boot_time();
};

}  // namespace fedsched
