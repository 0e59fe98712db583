#pragma once

#include <cstddef>

#include "common/base/event_queue.hpp"
#include "common/model/resources.hpp"

namespace fedsched {

/// RunningWork adds up the amount x seconds that running instances have left by their estimates, without
/// visiting each. An instance that overruns has none left.
class RunningWork {
 public:
  void start(Time now, Time expected_end, const Amounts& demand) {
    ++running_;
    change(now, expected_end, demand);
  }

  /// `expected_end` and `demand` must be what `start` was given.
  void finish(Time now, Time expected_end, const Amounts& demand) {
    change(now, expected_end, demand * -1);
    if (--running_ == 0) left_ = {};  // sheds the rounding errors
  }

  Amounts left(Time now) {
    advance(now);
    return running_ > 0 ? at_least_zero(left_) : Amounts{};
  }

 private:
  void change(Time now, Time expected_end, const Amounts& demand) {
    advance(now);
    if (expected_end <= now) return;
    left_ += demand * to_seconds(expected_end - now);
    rate_ += demand;
    expiries_.push(expected_end, demand);
  }

  void advance(Time now) {
    while (expiries_.next_time() <= now) {
      drain_until(expiries_.next_time());
      rate_ -= expiries_.pop();
    }
    drain_until(now);
  }

  void drain_until(Time time) {
    left_ -= rate_ * to_seconds(time - time_);
    time_ = time;
  }

  Time time_ = 0;
  Amounts left_;
  /// The demand of the instances that are within their estimates.
  Amounts rate_;
  /// When each demand leaves the rate. An early finish adds a negative demand that cancels the first.
  EventQueue<Amounts> expiries_;
  std::size_t running_ = 0;
};

}  // namespace fedsched
