// These tests check when the global daemon puts off a round of scheduling.
#include "global/daemon/round_pace.hpp"

#include <gtest/gtest.h>

namespace fedsched {
namespace {

TEST(RoundPace, ALoneSubmissionGetsItsRoundAtOnce) {
  RoundPace pace;
  pace.note_answer(kSecond);
  EXPECT_FALSE(pace.defers(kSecond + RoundPace::kPause, /*has_submissions=*/true));
}

TEST(RoundPace, ARushSharesARoundThatComesWhenItPausesOrHasLastedLongEnough) {
  constexpr Time kStep = RoundPace::kPause / 2;
  RoundPace pace;
  Time now = kSecond;
  for (pace.note_answer(now); pace.defers(now += kStep, /*has_submissions=*/true);) pace.note_answer(now);
  EXPECT_EQ(now, kSecond + kStep + RoundPace::kLongestDelay);
  pace.note_round();
  pace.note_answer(now);
  EXPECT_FALSE(pace.defers(now, /*has_submissions=*/false)) << "nothing is put off";
  EXPECT_TRUE(pace.defers(now + kStep, /*has_submissions=*/true));
  pace.note_answer(now += kStep);
  EXPECT_EQ(pace.next_round(), now + RoundPace::kPause);
  EXPECT_FALSE(pace.defers(pace.next_round(), /*has_submissions=*/false));
}

}  // namespace
}  // namespace fedsched
