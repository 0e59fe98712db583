// How long a cluster that has refused a job is barred, and when the job gives up.
#include "global/daemon/refusals.hpp"

#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

constexpr std::array<ClusterId, 2> kBothClusters = {0, 1};

TEST(Refusals, ALackBarsAClusterForLongUntilEveryClusterHasRefused) {
  Refusals refusals;
  refusals.add(0, 0, "no Secret", 900 * kSecond, kBothClusters);
  EXPECT_THAT(refusals.barred(500 * kSecond), ElementsAre(0));
  refusals.add(10 * kSecond, 1, "no Secret", 900 * kSecond, kBothClusters);
  EXPECT_THAT(refusals.barred(11 * kSecond), ElementsAre(0, 1));
  EXPECT_THAT(refusals.barred(12 * kSecond), IsEmpty());
  EXPECT_FALSE(refusals.are_final(909 * kSecond, kBothClusters));
  EXPECT_TRUE(refusals.are_final(910 * kSecond, kBothClusters));
}

TEST(Refusals, WhatMayPassIsTriedEverLessOftenAndNeverFailsTheJob) {
  Refusals refusals;
  refusals.add(0, 0, "too large", 0, kBothClusters);
  std::vector<Time> pauses;
  for (Time now = 0; pauses.size() < 7; now += pauses.back() * kSecond) {
    refusals.add(now, 1, "no node", kNever, kBothClusters);
    pauses.push_back((refusals.next_to_end(now)->barred_until - now) / kSecond);
    EXPECT_FALSE(refusals.are_final(now, kBothClusters));
  }
  EXPECT_THAT(pauses, ElementsAre(2, 4, 8, 16, 32, 60, 60));
}

}  // namespace
}  // namespace fedsched
