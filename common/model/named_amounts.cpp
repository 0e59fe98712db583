#include "common/model/named_amounts.hpp"

#include <algorithm>

namespace fedsched {
namespace {

/// Whole amounts stop at this size, so that no sum of capacities overflows.
constexpr std::int64_t kLargest = std::int64_t{1} << 61;

std::int64_t bounded(std::int64_t number) { return std::clamp(number, -kLargest, kLargest); }
double bounded(double number) { return number; }

std::int64_t product(std::int64_t a, std::int64_t b) {
  if (b == 0 || std::abs(a) <= kLargest / std::abs(b)) return a * b;
  return (a < 0) == (b < 0) ? kLargest : -kLargest;
}
double product(double a, double b) { return a * b; }

}  // namespace

template <class Number>
NamedAmounts<Number>::NamedAmounts(std::vector<Entry> entries) {
  if (entries.empty()) return;
  std::ranges::sort(entries);
  shared_ = new Shared{std::move(entries)};
}

template <class Number>
void NamedAmounts<Number>::share(const Shared* shared) noexcept {
  shared->owners.fetch_add(1, std::memory_order_relaxed);
}

template <class Number>
void NamedAmounts<Number>::release(const Shared* shared) noexcept {
  if (shared->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete shared;
}

template <class Number>
auto NamedAmounts<Number>::combine(const Shared* a, const Shared* b, Operation operation) noexcept
    -> const Shared* {
  std::span<const Entry> left = entries_of(a);
  std::span<const Entry> right = entries_of(b);
  std::vector<Entry> result;
  result.reserve(std::max(left.size(), right.size()));
  while (!left.empty() || !right.empty()) {
    const bool is_left_first = right.empty() || (!left.empty() && left.front().first < right.front().first);
    const std::string& name = (is_left_first ? left : right).front().first;
    const auto take = [&](std::span<const Entry>& entries) -> Number {
      if (entries.empty() || entries.front().first != name) return 0;
      return std::exchange(entries, entries.subspan(1)).front().second;
    };
    if (const Number value = operation(take(left), take(right)); value != 0) result.emplace_back(name, value);
  }
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a lack of memory ends the program here
  return result.empty() ? nullptr : new Shared{std::move(result)};
}

template <class Number>
auto NamedAmounts<Number>::scale(const Shared* shared, Number factor) noexcept -> const Shared* {
  if (factor == 0) return nullptr;
  std::vector<Entry> result = shared->entries;
  for (Entry& entry : result) entry.second = product(entry.second, factor);
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a lack of memory ends the program here
  return new Shared{std::move(result)};
}

template <class Number>
bool NamedAmounts<Number>::is_within(const Shared* a, const Shared* b) noexcept {
  return std::ranges::all_of(a->entries, [&](const Entry& entry) {
    const Entry* const other = find(b, entry.first);
    return entry.second <= (other != nullptr ? other->second : 0);
  });
}

template <class Number>
std::strong_ordering NamedAmounts<Number>::compare(const Shared* a, const Shared* b) noexcept {
  if (std::ranges::lexicographical_compare(entries_of(a), entries_of(b))) return std::strong_ordering::less;
  return std::ranges::equal(entries_of(a), entries_of(b)) ? std::strong_ordering::equal
                                                          : std::strong_ordering::greater;
}

template <class Number>
auto NamedAmounts<Number>::find(const Shared* shared, std::string_view name) noexcept -> const Entry* {
  const std::span<const Entry> entries = entries_of(shared);
  const auto found = std::ranges::find(entries, name, &Entry::first);
  return found != entries.end() ? &*found : nullptr;
}

template <class Number>
Number NamedAmounts<Number>::sum(Number a, Number b) {
  return bounded(bounded(a) + bounded(b));
}

template <class Number>
Number NamedAmounts<Number>::difference(Number a, Number b) {
  return sum(a, -bounded(b));
}

template class NamedAmounts<std::int64_t>;
template class NamedAmounts<double>;

}  // namespace fedsched
