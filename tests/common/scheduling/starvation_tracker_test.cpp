// The pace at which the default limit lets starving jobs through.
#include "common/scheduling/starvation_tracker.hpp"

#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

constexpr Time kHour = 3600 * kSecond;

/// A tracker of jobs that were all overtaken at 0.
StarvationTracker overtaken_jobs(const StarvationTracker::Limit& limit) {
  StarvationTracker tracker;
  for (JobId id = 0; id < 1000; ++id) tracker.begin_wait(*job(id, {task(amount(1))}), limit, 0);
  return tracker;
}

TEST(StarvationTracker, LetsAllJobsThroughAtOnceUnderAUsersLimit) {
  StarvationTracker tracker = overtaken_jobs({kHour});
  for (JobId id = 0; id < 1000; ++id) {
    ASSERT_EQ(tracker.next_due(), kHour);
    ASSERT_EQ(tracker.pop_due(kHour), id);
  }
}

TEST(StarvationTracker, PacesJobsToAQuarterOfTheCapacity) {
  StarvationTracker tracker = overtaken_jobs({kDefaultMaxWait, 0.5});
  Time now = 0;
  for (int i = 0; i < 1000; ++i) {
    now = std::max(now, tracker.next_due());
    const JobId id = tracker.pop_due(now);
    tracker.note_end(now += kHour, id);
  }
  EXPECT_NEAR(1000 * 0.5 * to_seconds(kHour) / to_seconds(now), 0.25, 0.005);
}

TEST(StarvationTracker, IsNotHeldUpByAJobThatNeverEnds) {
  StarvationTracker tracker = overtaken_jobs({kDefaultMaxWait, 1});
  tracker.pop_due(kDefaultMaxWait);
  EXPECT_EQ(tracker.next_due(), kHour * 24 * 8) << "two days of everything, at a quarter";
}

}  // namespace
}  // namespace fedsched
