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
  WaitingIndex::Handle handle;
};

std::optional<WaitingIndex::Handle> scan(const std::vector<Entry>& entries, const Resources& room) {
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    const bool eligible = entry.shape.demand.fits_in(room) && entry.shape.group == 0;
    if (eligible && (best == nullptr || entry.key < best->key)) best = &entry;
  }
  return best != nullptr ? std::optional(best->handle) : std::nullopt;
}

TEST(WaitingIndex, FindsWhatAPlainScanFindsThroughInsertsErasesAndNewRanks) {
  Random random(7);
  WaitingIndex index;
  std::vector<Entry> entries;
  for (std::uint64_t step = 0; step < 6000; ++step) {
    const auto rank = static_cast<double>(random.below(20));
    const std::size_t action = random.below(step % 3000 < 1500 ? 4 : 2);  // it grows, drains and grows again
    if (entries.empty() || action >= 2) {
      // Shapes of the other groups come and go for good.
      const WaitingIndex::Shape shape{any_amount(random), static_cast<std::uint32_t>(random.below(2) * step)};
      entries.push_back({shape, {rank, step}, index.insert(shape, {rank, step}, step)});
    } else if (Entry& entry = entries[random.below(entries.size())]; action == 1) {
      index.set_rank(entry.handle, entry.key.rank = rank);
    } else {
      index.erase(entry.handle);
      entry = entries.back();
      entries.pop_back();
    }
    const Resources room = any_amount(random);
    ASSERT_EQ(index.first([&](const Resources& demand) { return demand.fits_in(room); },
                          [&](WaitingIndex::Handle handle) { return index.shape(handle).group == 0; }),
              scan(entries, room));
    ASSERT_EQ(index.empty(), entries.empty());
  }
}

}  // namespace
}  // namespace fedsched
