// A WaitingIndex is the priority queue behind both agents' waiting work. It finds the first entry that fits
// the free resources without visiting every entry that does not.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <queue>
#include <vector>

#include "common/base/slab.hpp"
#include "common/model/resources.hpp"
#include "common/model/rules.hpp"

namespace fedsched {

/// An OrderKey is an entry's place in a queue: the lower tier goes first, then the lower rank, then the
/// earlier arrival.
struct OrderKey {
  double rank = 0;
  std::uint64_t sequence = 0;
  Tier tier = 0;

  friend bool operator==(const OrderKey&, const OrderKey&) = default;
  friend bool operator<(const OrderKey& a, const OrderKey& b) {
    if (a.tier != b.tier) return a.tier < b.tier;
    return a.rank != b.rank ? a.rank < b.rank : a.sequence < b.sequence;
  }
};

/// A Verdict is a caller's decision on an entry that a search offers: take it, skip it, or skip all entries
/// of its shape.
enum class Verdict : std::uint8_t {
  kTake,
  /// Skip this entry; a later entry of the same shape may still be taken.
  kSkipEntry,
  kSkipShape
};

/// A WaitingIndex groups its entries by *shape*: their demand, and the caller's `group`.
///
/// Entries of one shape fit or fail together, so each shape keeps a heap and only its head competes. A
/// tournament tree over the heads holds each subtree's first key and least demand, and a search skips the
/// subtrees that come too late or need too much. Its cost does not depend on how deep the heaps are. The
/// leaves are kept mostly sorted by shape, so that a subtree's demands are alike and its least demand says
/// much.
class WaitingIndex {
 public:
  using Handle = std::uint32_t;
  static constexpr std::size_t kMostJudged = 1000;

  struct Shape {
    Resources demand;
    /// Separates entries that have the same demand but may go to different places.
    std::uint32_t group = 0;

    friend auto operator<=>(const Shape&, const Shape&) = default;
  };

  /// `item` is the caller's id for the entry. The handle is valid until the entry is erased.
  Handle insert(const Shape& shape, OrderKey key, std::uint64_t item);
  void erase(Handle handle);
  void set_rank(Handle handle, double rank);
  void set_tier(Handle handle, Tier tier);

  [[nodiscard]] bool empty() const { return entries_.size() == 0; }
  [[nodiscard]] std::uint64_t item(Handle handle) const { return entries_[handle].item; }
  [[nodiscard]] const Shape& shape(Handle handle) const { return buckets_[entries_[handle].bucket].shape; }

  /// The first entry of all. The queue must not be empty.
  [[nodiscard]] Handle front() const { return tree_[1].head; }
  /// The least demand of any entry, for each resource. The queue must not be empty.
  [[nodiscard]] const Resources& least_demand() const { return tree_[1].least; }

  /// The first entry whose demand `fits` and whose handle is `allowed`. Whenever `fits` holds for a demand,
  /// it must hold for every smaller one; `allowed` must answer alike for all entries of one shape.
  template <class Fits, class Allowed>
  [[nodiscard]] std::optional<Handle> first(const Fits& fits, const Allowed& allowed) const {
    return first_judged(
        fits, [&](Handle handle) { return allowed(handle) ? Verdict::kTake : Verdict::kSkipShape; });
  }

  /// Like `first`, with a `judge` that returns a Verdict. It is offered at most the first `kMostJudged`
  /// entries of each shape.
  template <class Fits, class Judge>
  [[nodiscard]] std::optional<Handle> first_judged(const Fits& fits, const Judge& judge) const {
    Branch best;
    search(1, fits, judge, best);
    return best.head == kNone ? std::nullopt : std::optional(best.head);
  }

  /// Calls `visit` with the first entry of every shape that `fits`, in no particular order.
  template <class Fits, class Visit>
  void for_each_head(const Fits& fits, const Visit& visit, std::size_t at = 1) const {
    if (tree_[at].head == kNone || !fits(tree_[at].least)) return;
    if (at >= leaves_) {
      visit(tree_[at].head);
      return;
    }
    for_each_head(fits, visit, 2 * at);
    for_each_head(fits, visit, (2 * at) + 1);
  }

  [[nodiscard]] OrderKey key(Handle handle) const {
    const Entry& entry = entries_[handle];
    return buckets_[entry.bucket].heap[entry.position].key;
  }

 private:
  static constexpr Handle kNone = std::numeric_limits<Handle>::max();
  static constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();

  struct Entry {
    std::uint64_t item = 0;
    std::uint32_t bucket = 0;
    std::uint32_t position = 0;
  };
  struct Keyed {
    OrderKey key;
    Handle handle = kNone;
  };
  struct Bucket {
    Shape shape;
    std::vector<Keyed> heap;
    std::size_t leaf = 0;
  };
  /// A Branch sums up a subtree of the tournament tree. A default one stands for a subtree without entries.
  struct Branch {
    OrderKey key{std::numeric_limits<double>::infinity(), std::numeric_limits<std::uint64_t>::max(), kHuge};
    Resources least{kHuge, kHuge, kHuge};
    Handle head = kNone;

    friend bool operator==(const Branch&, const Branch&) = default;
  };

  template <class Fits, class Judge>
  void search(std::size_t at, const Fits& fits, const Judge& judge, Branch& best) const {
    const Branch& branch = tree_[at];
    if (!(branch.key < best.key) || !fits(branch.least)) return;
    if (at >= leaves_) {
      const Verdict verdict = judge(branch.head);
      if (verdict == Verdict::kTake) best = branch;
      if (verdict == Verdict::kSkipEntry)
        search_behind(buckets_[entries_[branch.head].bucket].heap, judge, best);
      return;
    }
    const std::size_t sooner = tree_[2 * at].head == branch.head ? 2 * at : (2 * at) + 1;
    search(sooner, fits, judge, best);
    search(sooner ^ 1, fits, judge, best);
  }

  /// Judges a heap's entries in their order, from the second.
  template <class Judge>
  static void search_behind(const std::vector<Keyed>& heap, const Judge& judge, Branch& best) {
    const auto later = [&](std::size_t a, std::size_t b) { return heap[b].key < heap[a].key; };
    std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> next(later);
    for (std::size_t judged = 1, at = 0; judged < kMostJudged; ++judged) {
      for (const std::size_t child : {(2 * at) + 1, (2 * at) + 2}) {
        if (child < heap.size()) next.push(child);
      }
      if (next.empty() || !(heap[next.top()].key < best.key)) return;
      at = next.top();
      next.pop();
      const Verdict verdict = judge(heap[at].handle);
      if (verdict == Verdict::kTake) best = {heap[at].key, {}, heap[at].handle};
      if (verdict != Verdict::kSkipEntry) return;
    }
  }

  /// Restores the heap and the tree after an entry's key has changed.
  void reorder(Handle handle);
  std::uint32_t bucket_for(const Shape& shape);
  /// Sorts the leaves, and leaves room for some new shapes after them.
  void rebuild();
  /// Moves the heap's entry at `position` to where its key belongs, and returns that position.
  std::uint32_t sift(Bucket& bucket, std::uint32_t position);
  void update_leaf(std::uint32_t bucket);
  [[nodiscard]] static Branch leaf_of(const Bucket& bucket);
  /// Recomputes a branch from its children, and returns whether it changed.
  bool update_branch(std::size_t at);

  Slab<Entry> entries_;
  Slab<Bucket> buckets_;
  /// An empty bucket stays until a rebuild finds too many of them, since shapes tend to come again.
  std::map<Shape, std::uint32_t> bucket_of_;
  /// Branch i has the children 2i and 2i + 1, and the leaves begin at `leaves_`.
  std::vector<Branch> tree_ = std::vector<Branch>(2);
  std::size_t leaves_ = 1;
  /// New shapes take the leaves from `next_leaf_` up to `end_of_leaves_`.
  std::size_t next_leaf_ = 0;
  std::size_t end_of_leaves_ = 0;
};

}  // namespace fedsched
