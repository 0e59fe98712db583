// This is the arithmetic of backfilling, which both agents share. A task's *window* is the longest run time
// with which it could start now: kNever if it needs no reserved room, the time until a reservation begins if
// it needs that one's room, and kNoRoom if it does not fit at all.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/base/time.hpp"
#include "common/model/frontier.hpp"

namespace fedsched {

inline constexpr Time kNoRoom = -1;

/// The window that a reservation for the time `start` leaves on its nodes.
inline Time window_until(Time now, Time start) { return start > now ? start - now : kNoRoom; }

/// How many instances, up to `most`, fit the room that a reservation leaves spare. A fraction of a GPU counts
/// as a whole one, since it might be put on a device that the reservation's holder needs.
inline std::int64_t times_in_spare(Resources demand, const Resources& spare, std::int64_t most) {
  if (demand.gpu > 0) demand.gpu = std::max(demand.gpu, kDevice);
  return times_within(demand, spare, most);
}

/// A Fit says how many instances of a task fit some nodes: `within` if they run no longer than `window`, and
/// else `beyond`.
struct Fit {
  std::int64_t within = 0;
  std::int64_t beyond = 0;
  Time window = kNever;

  [[nodiscard]] std::int64_t count(Time length) const { return length <= window ? within : beyond; }
};

/// Returns the window of `unit` instances that start together on `places`, for each of which `fit_on` returns
/// a Fit.
template <class Places, class FitOn>
Time window_on(const Places& places, std::int64_t unit, const FitOn& fit_on) {
  for (Time length = kNever; length != kNoRoom;) {
    std::int64_t count = 0;
    Time shorter = kNoRoom;
    for (const auto& place : places) {
      const Fit fit = fit_on(place);
      count += fit.count(length);
      if (count >= unit) return length;
      if (fit.window < length) shorter = std::max(shorter, fit.window);
    }
    length = shorter;
  }
  return kNoRoom;
}

/// A WindowBound gives an upper bound of the window for each demand, with which a WaitingIndex prunes its
/// search.
class WindowBound {
 public:
  void clear() {
    lasting_.rooms.clear();
    reserved_.rooms.clear();
    window_ = kNoRoom;
  }
  void add(const Resources& room) { lasting_.add(room); }
  void add_reserved(const Resources& room, const Resources& spare, Time window) {
    lasting_.add(least_of(room, spare));
    reserved_.add(room);
    window_ = std::max(window_, window);
  }

  Time operator()(const Resources& demand) const {
    if (lasting_.holds(demand)) return kNever;
    return reserved_.holds(demand) ? window_ : kNoRoom;
  }

 private:
  Frontier lasting_;
  Frontier reserved_;
  Time window_ = kNoRoom;
};

}  // namespace fedsched
