// These tests compare the EventQueue with a sorted list.
#include "common/base/event_queue.hpp"

#include <gtest/gtest.h>

#include <map>

#include "common/base/random.hpp"

namespace fedsched {
namespace {

TEST(EventQueue, GivesEventsInTheOrderOfASortedList) {
  Random random(5);
  EventQueue<int> queue;
  std::multimap<Time, int> sorted;
  Time now = 0;
  for (int event = 0; event < 5000 || !sorted.empty(); ++event) {
    ASSERT_EQ(queue.next_time(), sorted.empty() ? kNever : sorted.begin()->first);
    if (event < 5000 && (sorted.empty() || random.below(5) < 3)) {
      const Time time = now + static_cast<Time>(random.below(4) << (8 * random.below(6)));
      queue.push(time, event);
      sorted.emplace(time, event);
    } else {
      now = sorted.begin()->first;
      ASSERT_EQ(queue.pop(), sorted.extract(sorted.begin()).mapped());
    }
  }
  EXPECT_THROW(queue.push(now - 1, 0), std::logic_error);
}

}  // namespace
}  // namespace fedsched
