#pragma once

#include <algorithm>

#include "common/base/time.hpp"

namespace fedsched {

/// A RoundPace says when the global daemon may put off a round of scheduling. A round makes several agents
/// commit, which costs far more than storing a job. So while each submission follows the last answer at once,
/// their jobs share a round. A submission that comes alone gets one at once.
class RoundPace {
 public:
  /// The longest pause between an answer and the next submission that still counts as a rush.
  static constexpr Time kPause = kSecond / 1000;
  /// The longest that a round is put off.
  static constexpr Time kLongestDelay = kSecond / 20;

  /// Whether to put the round off now.
  bool defers(Time now, bool has_submissions) {
    if (!has_submissions && !is_deferring()) return false;
    due_ = std::min(due_, now + kLongestDelay);
    return now < next_round();
  }

  void note_answer(Time now) { answered_ = now; }
  void note_round() { due_ = kNever; }

  [[nodiscard]] bool is_deferring() const { return due_ != kNever; }
  /// When the round that has been put off is due, unless more submissions come.
  [[nodiscard]] Time next_round() const { return std::min(due_, answered_ + kPause); }

 private:
  Time answered_ = 0;
  Time due_ = kNever;
};

}  // namespace fedsched
