#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fedsched {

/// NamedAmounts hold a number for each of any resources beyond CPU, memory and GPU, such as `amd.com/gpu`. A
/// name that is not listed counts as 0.
///
/// Most work has none, and must not pay for them. So the value is one pointer, which is null when nothing is
/// listed. Copies share their entries, which never change, so any thread may copy a value.
template <class Number>
class NamedAmounts {
 public:
  using Entry = std::pair<std::string, Number>;
  using Operation = Number (*)(Number, Number);

  constexpr NamedAmounts() = default;
  /// The names must differ. Entries of 0 are kept, which matters only in a quota; arithmetic drops them.
  explicit NamedAmounts(std::vector<Entry> entries);
  constexpr NamedAmounts(const NamedAmounts& other) : shared_(other.shared_) {
    if (!empty()) [[unlikely]]
      share(shared_);
  }
  constexpr NamedAmounts(NamedAmounts&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): a value shares its entries with itself
  constexpr NamedAmounts& operator=(const NamedAmounts& other) {
    if (shared_ != other.shared_) [[unlikely]]
      *this = NamedAmounts(other);
    return *this;
  }
  constexpr NamedAmounts& operator=(NamedAmounts&& other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  constexpr ~NamedAmounts() {
    if (!empty()) [[unlikely]]
      release(shared_);
  }

  [[nodiscard]] constexpr bool empty() const { return shared_ == nullptr; }
  /// Sorted by name.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_of(shared_); }
  [[nodiscard]] bool lists(std::string_view name) const { return find(shared_, name) != nullptr; }
  Number operator[](std::string_view name) const {
    const Entry* const entry = find(shared_, name);
    return entry != nullptr ? entry->second : 0;
  }

  /// Whether `other` has at least as much of each name that is listed here.
  [[nodiscard]] bool within(const NamedAmounts& other) const {
    return empty() || is_within(shared_, other.shared_);
  }
  /// Applies `operation`, which must give 0 for two zeros, to each name that either lists.
  [[nodiscard]] NamedAmounts with(const NamedAmounts& other, Operation operation) const {
    if (empty() && other.empty()) [[likely]]
      return {};
    return NamedAmounts(combine(shared_, other.shared_, operation));
  }
  /// Replaces each number by `change(name, number)`.
  template <class Result = Number, class Change>
  [[nodiscard]] NamedAmounts<Result> transformed(const Change& change) const {
    if (empty()) [[likely]]
      return {};
    return transform<Result>(*this, change);
  }

  NamedAmounts operator+(const NamedAmounts& other) const { return with(other, sum); }
  NamedAmounts operator-(const NamedAmounts& other) const { return with(other, difference); }
  NamedAmounts operator*(Number factor) const {
    return empty() ? NamedAmounts() : NamedAmounts(scale(shared_, factor));
  }
  void operator+=(const NamedAmounts& other) {
    if (!other.empty()) [[unlikely]]
      *this = *this + other;
  }
  void operator-=(const NamedAmounts& other) {
    if (!other.empty()) [[unlikely]]
      *this = *this - other;
  }
  static Number least(Number a, Number b) { return a < b ? a : b; }
  static Number most(Number a, Number b) { return a < b ? b : a; }

  bool operator==(const NamedAmounts& other) const { return (*this <=> other) == 0; }
  std::strong_ordering operator<=>(const NamedAmounts& other) const {
    return shared_ == other.shared_ ? std::strong_ordering::equal : compare(shared_, other.shared_);
  }

 private:
  struct Shared {
    std::vector<Entry> entries;
    mutable std::atomic<std::size_t> owners = 1;
  };
  constexpr explicit NamedAmounts(const Shared* shared) : shared_(shared) {}

  template <class Result, class Change>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a reference would force the value into memory
  [[gnu::noinline, gnu::cold]] static NamedAmounts<Result> transform(NamedAmounts from, Change change) {
    std::vector<std::pair<std::string, Result>> changed;
    for (const auto& [name, number] : from.entries()) {
      if (const auto value = static_cast<Result>(change(name, number)); value != 0)
        changed.emplace_back(name, value);
    }
    return NamedAmounts<Result>(std::move(changed));
  }

  // These are out of line, and take bare pointers, so that values without names can stay in registers.
  [[gnu::cold]] static void share(const Shared* shared) noexcept;
  [[gnu::cold]] static void release(const Shared* shared) noexcept;
  [[gnu::cold]] static const Shared* combine(const Shared* a, const Shared* b, Operation operation) noexcept;
  [[gnu::cold]] static const Shared* scale(const Shared* shared, Number factor) noexcept;
  [[gnu::cold, gnu::pure]] static bool is_within(const Shared* a, const Shared* b) noexcept;
  [[gnu::cold, gnu::pure]] static std::strong_ordering compare(const Shared* a, const Shared* b) noexcept;
  [[gnu::pure]] static const Entry* find(const Shared* shared, std::string_view name) noexcept;
  static std::span<const Entry> entries_of(const Shared* shared) {
    return shared != nullptr ? std::span(shared->entries) : std::span<const Entry>();
  }
  static Number sum(Number a, Number b);
  static Number difference(Number a, Number b);

  const Shared* shared_ = nullptr;
};

}  // namespace fedsched
