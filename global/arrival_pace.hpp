#pragma once

#include <deque>

#include "common/base/time.hpp"

namespace fedsched {

/// An ArrivalPace tells from the times of past submissions whether more jobs are coming.
class ArrivalPace {
 public:
  void note_arrival(Time submit) {
    constexpr std::int64_t kKept = 16;
    if (!latest_.empty() && submit <= latest_.back()) return;
    // A pause that is much longer than all that went before ends a spell, such as one night's batch.
    if (latest_.empty() || (in_spell_ > 2 && submit - latest_.back() > 4 * spell())) {
      spell_began_ = submit;
      in_spell_ = 0;
    }
    ++in_spell_;
    latest_.push_back(submit);
    if (std::ssize(latest_) > kKept) latest_.pop_front();
  }

  /// Whether the pause so far is under half as long as the latest arrivals took.
  [[nodiscard]] bool is_arriving(Time now) const {
    return !latest_.empty() && now - latest_.back() < (latest_.back() - latest_.front()) / 2;
  }

  /// Whether jobs have been coming for longer than the backlog will take, and have not stopped.
  [[nodiscard]] bool is_steady(Time now, double backlog_seconds) const {
    constexpr std::int64_t kFewest = 8;
    return in_spell_ >= kFewest && to_seconds(spell()) > backlog_seconds &&
           now - latest_.back() < spell() / 4;
  }

 private:
  [[nodiscard]] Time spell() const { return latest_.back() - spell_began_; }

  /// The latest distinct times of submission, oldest first.
  std::deque<Time> latest_;
  Time spell_began_ = 0;
  std::int64_t in_spell_ = 0;
};

}  // namespace fedsched
