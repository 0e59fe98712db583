// These tests compare the WaitingIndex with a linear scan.
#include "common/scheduling/waiting_index.hpp"

#include "common/base/random.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

Resources any_amount(Random& random) {
  const auto few = [&] { return static_cast<std::int64_t>(random.below(6)); };
  return {few(), few(), few()};
}

struct Entry {
  WaitingIndex::Shape shape;
  OrderKey key;
  Time length;
  WaitingIndex::Handle handle;
};

/// Each entry's item is its key's sequence.
std::optional<std::uint64_t> scan(const std::vector<Entry>& entries, const Resources& room, Time window) {
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    const bool eligible =
        entry.shape.demand.fits_in(room) && entry.shape.group == 0 && entry.length <= window;
    if (eligible && (best == nullptr || entry.key < best->key)) best = &entry;
  }
  return best != nullptr ? std::optional(best->key.sequence) : std::nullopt;
}

TEST(WaitingIndex, FindsWhatAPlainScanFindsThroughInsertsErasesAndNewRanks) {
  Random random(7);
  WaitingIndex index;
  std::vector<Entry> entries;
  std::vector<WaitingIndex::Shape> shapes(6000);
  for (std::uint64_t step = 0; step < 6000; ++step) {
    const auto rank = static_cast<double>(random.below(20));
    const std::size_t action = random.below(step % 3000 < 1500 ? 4 : 2);  // it grows, drains and grows again
    if (entries.empty() || action >= 2) {
      // Shapes of the other groups come and go for good.
      const WaitingIndex::Shape shape = shapes[step] = {any_amount(random), random.below(2) * step};
      const auto length = static_cast<Time>(random.below(100));
      entries.push_back({shape, {rank, step}, length, index.insert(shape, {rank, step}, length, step)});
    } else if (Entry& entry = entries[random.below(entries.size())]; action == 1) {
      index.set_rank(entry.handle, entry.key.rank = rank);
    } else {
      index.erase(entry.handle);
      entry = entries.back();
      entries.pop_back();
    }
    const Resources room = any_amount(random);
    const auto window = static_cast<Time>(random.below(1 + random.below(120)));
    const auto bound = [&](const Resources& demand) { return demand.fits_in(room) ? kNever : -1; };
    ASSERT_EQ(index.first(bound, [&](std::uint64_t item) { return shapes[item].group == 0 ? window : -1; }),
              scan(entries, room, window));
    ASSERT_EQ(index.empty(), entries.empty());
  }
}

}  // namespace
}  // namespace fedsched
