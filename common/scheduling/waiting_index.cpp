#include "common/scheduling/waiting_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "common/base/error.hpp"

namespace fedsched {

WaitingIndex::Handle WaitingIndex::insert(const Shape& shape, OrderKey key, Time length, std::uint64_t item) {
  require(!std::isnan(key.rank), "an order's rank is a number");
  const std::uint32_t number = bucket_for(shape);
  const Handle handle = entries_.acquire();
  random_ = (random_ * 6364136223846793005U) + 1442695040888963407U;  // Knuth's MMIX generator
  entries_[handle] = {key, length, item, number, static_cast<std::uint32_t>(random_ >> 32)};
  Bucket& bucket = buckets_[number];
  bucket.root = link(bucket.root, handle);
  update_leaf(bucket);
  return handle;
}

void WaitingIndex::erase(Handle handle) {
  Bucket& bucket = buckets_[entries_[handle].bucket];
  bucket.root = unlink(bucket.root, handle);
  update_leaf(bucket);
  entries_.release(handle);
}

void WaitingIndex::set_rank(Handle handle, double rank) {
  require(!std::isnan(rank), "an order's rank is a number");
  Entry& entry = entries_[handle];
  Bucket& bucket = buckets_[entry.bucket];
  const bool stays_first = tree_[bucket.leaf].head == handle && rank <= entry.key.rank;
  if (!stays_first) bucket.root = unlink(bucket.root, handle);
  entry.key.rank = rank;
  if (!stays_first) bucket.root = link(bucket.root, handle);
  update_leaf(bucket);
}

WaitingIndex::Handle WaitingIndex::first_within(Handle root, Time most) const {
  if (root == kNone || shortest(root) > most) return kNone;
  for (;;) {
    const Entry& entry = entries_[root];
    const bool on_left = entry.left != kNone && shortest(entry.left) <= most;
    if (!on_left && entry.length <= most) return root;
    root = on_left ? entry.left : entry.right;
  }
}

WaitingIndex::Handle WaitingIndex::link(Handle root, Handle handle) {
  if (root == kNone) return with_children(handle, kNone, kNone);
  const Entry& parent = entries_[root];
  const bool on_left = entries_[handle].key < parent.key;
  const Handle top = link(on_left ? parent.left : parent.right, handle);
  const Entry& child = entries_[top];
  if (child.weight <= parent.weight)
    return on_left ? with_children(root, top, parent.right) : with_children(root, parent.left, top);
  // The child is heavier, so it rotates above its parent.
  return on_left ? with_children(top, child.left, with_children(root, child.right, parent.right))
                 : with_children(top, with_children(root, parent.left, child.left), child.right);
}

WaitingIndex::Handle WaitingIndex::unlink(Handle root, Handle handle) {
  const Entry& parent = entries_[root];
  if (root == handle) return join(parent.left, parent.right);
  return entries_[handle].key < parent.key ? with_children(root, unlink(parent.left, handle), parent.right)
                                           : with_children(root, parent.left, unlink(parent.right, handle));
}

WaitingIndex::Handle WaitingIndex::join(Handle before, Handle after) {
  if (before == kNone || after == kNone) return before == kNone ? after : before;
  const Entry& first = entries_[before];
  const Entry& second = entries_[after];
  return first.weight > second.weight ? with_children(before, first.left, join(first.right, after))
                                      : with_children(after, join(before, second.left), second.right);
}

WaitingIndex::Handle WaitingIndex::with_children(Handle root, Handle left, Handle right) {
  Entry& entry = entries_[root];
  entry.left = left;
  entry.right = right;
  entry.shortest = std::min({entry.length, shortest(left), shortest(right)});
  return root;
}

std::uint32_t WaitingIndex::bucket_for(const Shape& shape) {
  if (const auto known = bucket_of_.find(shape); known != bucket_of_.end()) return known->second;
  if (next_leaf_ == end_of_leaves_) rebuild();
  const std::uint32_t number = bucket_of_[shape] = buckets_.acquire();
  buckets_[number] = {shape.demand, kNone, next_leaf_++};
  return number;
}

void WaitingIndex::rebuild() {
  constexpr std::size_t kFewestSpare = 4;
  const auto is_empty = [&](const auto& known) { return buckets_[known.second].root == kNone; };
  if (4 * std::ranges::count_if(bucket_of_, is_empty) > 3 * std::ssize(bucket_of_)) {
    for (const auto& known : bucket_of_) {
      if (is_empty(known)) buckets_.release(known.second);
    }
    std::erase_if(bucket_of_, is_empty);
  }
  const std::size_t spare = std::max(kFewestSpare, bucket_of_.size() / 8);
  leaves_ = std::bit_ceil(bucket_of_.size() + spare);
  tree_.assign(2 * leaves_, {});
  next_leaf_ = leaves_;
  for (const auto& [shape, number] : bucket_of_) {
    buckets_[number].leaf = next_leaf_;
    tree_[next_leaf_++] = leaf_of(buckets_[number]);
  }
  end_of_leaves_ = next_leaf_ + spare;
  for (std::size_t at = leaves_ - 1; at > 0; --at) update_branch(at);
}

WaitingIndex::Branch WaitingIndex::leaf_of(const Bucket& bucket) const {
  const Handle head = first_within(bucket.root, kNever);
  return head == kNone ? Branch{} : Branch{entries_[head].key, bucket.demand, shortest(bucket.root), head};
}

void WaitingIndex::update_leaf(const Bucket& bucket) {
  tree_[bucket.leaf] = leaf_of(bucket);
  for (std::size_t at = bucket.leaf / 2; at > 0 && update_branch(at);) at /= 2;
}

bool WaitingIndex::update_branch(std::size_t at) {
  const Branch& left = tree_[2 * at];
  const Branch& right = tree_[(2 * at) + 1];
  const Branch& sooner = right.key < left.key ? right : left;
  const Branch merged{sooner.key, least_of(left.least, right.least), std::min(left.shortest, right.shortest),
                      sooner.head};
  return std::exchange(tree_[at], merged) != merged;
}

}  // namespace fedsched
