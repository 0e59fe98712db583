#include "common/scheduling/waiting_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "common/base/error.hpp"

namespace fedsched {

WaitingIndex::Handle WaitingIndex::insert(const Shape& shape, OrderKey key, std::uint64_t item) {
  require(!std::isnan(key.rank), "an order's rank is a number");
  const std::uint32_t number = bucket_for(shape);
  Bucket& bucket = buckets_[number];
  const Handle handle = entries_.acquire();
  const auto last = static_cast<std::uint32_t>(bucket.heap.size());
  entries_[handle] = {item, number, last};
  bucket.heap.push_back({key, handle});
  if (sift(bucket, last) == 0) update_leaf(number);
  return handle;
}

void WaitingIndex::erase(Handle handle) {
  const Entry entry = entries_[handle];
  Bucket& bucket = buckets_[entry.bucket];
  bucket.heap[entry.position] = bucket.heap.back();
  bucket.heap.pop_back();
  if (entry.position < bucket.heap.size()) sift(bucket, entry.position);
  if (entry.position == 0) update_leaf(entry.bucket);
  entries_.release(handle);
}

void WaitingIndex::set_rank(Handle handle, double rank) {
  require(!std::isnan(rank), "an order's rank is a number");
  buckets_[entries_[handle].bucket].heap[entries_[handle].position].key.rank = rank;
  reorder(handle);
}

void WaitingIndex::set_tier(Handle handle, Tier tier) {
  buckets_[entries_[handle].bucket].heap[entries_[handle].position].key.tier = tier;
  reorder(handle);
}

void WaitingIndex::reorder(Handle handle) {
  const Entry entry = entries_[handle];
  Bucket& bucket = buckets_[entry.bucket];
  if (sift(bucket, entry.position) == 0 || entry.position == 0) update_leaf(entry.bucket);
}

std::uint32_t WaitingIndex::bucket_for(const Shape& shape) {
  if (const auto known = bucket_of_.find(shape); known != bucket_of_.end()) return known->second;
  if (next_leaf_ == end_of_leaves_) rebuild();
  const std::uint32_t number = bucket_of_[shape] = buckets_.acquire();
  buckets_[number].shape = shape;
  buckets_[number].leaf = next_leaf_++;
  return number;
}

void WaitingIndex::rebuild() {
  constexpr std::size_t kFewestSpare = 4;
  const auto is_empty = [&](const auto& known) { return buckets_[known.second].heap.empty(); };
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

std::uint32_t WaitingIndex::sift(Bucket& bucket, std::uint32_t position) {
  std::vector<Keyed>& heap = bucket.heap;
  const Keyed moving = heap[position];
  const auto pull_from = [&](std::uint32_t from) {
    heap[position] = heap[from];
    entries_[heap[position].handle].position = position;
    position = from;
  };
  while (position > 0 && moving.key < heap[(position - 1) / 2].key) pull_from((position - 1) / 2);
  for (std::uint32_t child = (2 * position) + 1; child < heap.size(); child = (2 * position) + 1) {
    if (child + 1 < heap.size() && heap[child + 1].key < heap[child].key) ++child;
    if (!(heap[child].key < moving.key)) break;
    pull_from(child);
  }
  heap[position] = moving;
  entries_[moving.handle].position = position;
  return position;
}

WaitingIndex::Branch WaitingIndex::leaf_of(const Bucket& bucket) {
  return bucket.heap.empty() ? Branch{}
                             : Branch{bucket.heap[0].key, bucket.shape.demand, bucket.heap[0].handle};
}

void WaitingIndex::update_leaf(std::uint32_t bucket) {
  const std::size_t leaf = buckets_[bucket].leaf;
  tree_[leaf] = leaf_of(buckets_[bucket]);
  for (std::size_t at = leaf / 2; at > 0 && update_branch(at);) at /= 2;
}

bool WaitingIndex::update_branch(std::size_t at) {
  const Branch& left = tree_[2 * at];
  const Branch& right = tree_[(2 * at) + 1];
  const Branch& sooner = right.key < left.key ? right : left;
  const Branch merged{sooner.key, least_of(left.least, right.least), sooner.head};
  return std::exchange(tree_[at], merged) != merged;
}

}  // namespace fedsched
