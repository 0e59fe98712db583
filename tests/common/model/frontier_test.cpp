// These tests compare a Frontier with the full list of rooms that it stands for.
#include "common/model/frontier.hpp"

#include <gtest/gtest.h>

#include "common/base/random.hpp"

namespace fedsched {
namespace {

Resources any_room(Random& random) {
  const auto few = [&] { return static_cast<std::int64_t>(random.below(6)); };
  return {few(), few(), few()};
}

TEST(Frontier, HoldsExactlyWhatSomeRoomHolds) {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    std::vector<Resources> rooms;
    Frontier frontier;
    for (int i = 0; i < 12; ++i) frontier.add(rooms.emplace_back(any_room(random)));
    const Resources demand = any_room(random);
    const bool fits = std::ranges::any_of(rooms, [&](const Resources& room) { return demand.fits_in(room); });
    ASSERT_EQ(frontier.holds(demand), fits);
  }
}

}  // namespace
}  // namespace fedsched
