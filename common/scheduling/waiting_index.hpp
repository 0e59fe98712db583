// A WaitingIndex is the priority queue behind both agents' waiting work. It finds the first entry that fits
// the free resources, and ends in time, without visiting every entry that does not.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "common/base/slab.hpp"
#include "common/model/resources.hpp"
#include "common/model/rules.hpp"

namespace fedsched {

/// An OrderKey is an entry's place in a queue: the lower tier goes first, then the lower rank, then the
/// earlier arrival. No two entries of one shape may have the same key.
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

/// A WaitingIndex groups its entries by *shape*: their demand, and the caller's `group`. Entries of one shape
/// fit the same room, and differ only in their *length*, the time for which they are expected to run.
///
/// Each shape keeps a search tree (a treap) by key, whose nodes know the shortest length below them. A
/// tournament tree over the shapes holds each subtree's first key, least demand and shortest length, and a
/// search skips the subtrees that come too late, need too much or run too long. The leaves are kept mostly
/// sorted by shape, so that a subtree's demands are alike and its least demand says much.
class WaitingIndex {
 public:
  using Handle = std::uint32_t;

  struct Shape {
    Resources demand;
    /// Separates entries that have the same demand but may go to different places.
    std::uint64_t group = 0;

    friend auto operator<=>(const Shape&, const Shape&) = default;
  };

  /// `item` is the caller's id for the entry. The handle is valid until the entry is erased.
  Handle insert(const Shape& shape, OrderKey key, Time length, std::uint64_t item);
  void erase(Handle handle);
  void set_rank(Handle handle, double rank);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  /// The first entry's item. The index must not be empty.
  [[nodiscard]] std::uint64_t front() const { return entries_[tree_[1].head].item; }
  /// The least demand of any entry, for each resource.
  [[nodiscard]] const Resources& least_demand() const { return tree_[1].least; }

  /// Returns the first item whose length is at most `window(item)`, which must not grow along the entries of
  /// one shape. `bound(demand)` must be at least the window of every entry with that demand or a larger one.
  template <class Bound, class Window>
  [[nodiscard]] std::optional<std::uint64_t> first(const Bound& bound, const Window& window) const {
    Branch best;
    search(1, bound, window, best);
    return best.head == kNone ? std::nullopt : std::optional(entries_[best.head].item);
  }

  /// Calls `visit` with the first item of every shape that is within `bound`, in no particular order.
  template <class Bound, class Visit>
  void for_each_head(const Bound& bound, const Visit& visit, std::size_t at = 1) const {
    if (tree_[at].head == kNone || tree_[at].shortest > bound(tree_[at].least)) return;
    if (at >= leaves_) {
      visit(entries_[tree_[at].head].item);
      return;
    }
    for_each_head(bound, visit, 2 * at);
    for_each_head(bound, visit, (2 * at) + 1);
  }

 private:
  static constexpr Handle kNone = std::numeric_limits<Handle>::max();
  static constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();

  struct Entry {
    OrderKey key;
    Time length = 0;
    std::uint64_t item = 0;
    std::uint32_t bucket = 0;
    // As a node of its shape's treap, in which no child is heavier than its parent:
    std::uint32_t weight = 0;
    Handle left = kNone;
    Handle right = kNone;
    Time shortest = 0;
  };
  struct Bucket {
    Resources demand;
    Handle root = kNone;
    std::size_t leaf = 0;
  };
  /// A Branch sums up a subtree of the tournament tree. A default one stands for a subtree without entries.
  struct Branch {
    OrderKey key{std::numeric_limits<double>::infinity(), std::numeric_limits<std::uint64_t>::max(), kHuge};
    Resources least{kHuge, kHuge, kHuge};
    Time shortest = kNever;
    Handle head = kNone;

    friend bool operator==(const Branch&, const Branch&) = default;
  };

  template <class Bound, class Window>
  void search(std::size_t at, const Bound& bound, const Window& window, Branch& best) const {
    const Branch& branch = tree_[at];
    if (!(branch.key < best.key) || branch.shortest > bound(branch.least)) return;
    if (at < leaves_) {
      const std::size_t sooner = tree_[2 * at].head == branch.head ? 2 * at : (2 * at) + 1;
      search(sooner, bound, window, best);
      search(sooner ^ 1, bound, window, best);
      return;
    }
    Time most = kNever;
    for (Handle handle = branch.head; handle != kNone && entries_[handle].key < best.key;) {
      const Entry& entry = entries_[handle];
      most = std::min(most, window(entry.item));
      if (entry.length <= most) {
        best.key = entry.key;
        best.head = handle;
        return;
      }
      handle = first_within(buckets_[entry.bucket].root, most);
    }
  }

  /// The first entry of a treap that is no longer than `most`, or kNone.
  [[nodiscard]] Handle first_within(Handle root, Time most) const;
  [[nodiscard]] Time shortest(Handle root) const { return root == kNone ? kNever : entries_[root].shortest; }
  // These four change a treap, and return its root.
  Handle link(Handle root, Handle handle);
  Handle unlink(Handle root, Handle handle);
  Handle join(Handle before, Handle after);
  Handle with_children(Handle root, Handle left, Handle right);

  std::uint32_t bucket_for(const Shape& shape);
  /// Sorts the leaves, and leaves room for some new shapes after them.
  void rebuild();
  void update_leaf(const Bucket& bucket);
  [[nodiscard]] Branch leaf_of(const Bucket& bucket) const;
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
  /// The state of the generator that draws the weights.
  std::uint64_t random_ = 0;
};

}  // namespace fedsched
