// The placer `kube` imitates kube-scheduler's default: it scores a sample of the feasible nodes by least
// allocation and balance, and takes one of the best at random.
#include "local/policies/kube.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/random.hpp"
#include "local/placer.hpp"

namespace fedsched {

int kube_score(const Resources& allocatable, const Resources& requested) {
  const std::int64_t free_cpu = 100 * (allocatable.cpu - requested.cpu) / allocatable.cpu;
  if (allocatable.memory == 0) return static_cast<int>(free_cpu) + 100;
  const std::int64_t free_memory = 100 * (allocatable.memory - requested.memory) / allocatable.memory;
  const double cpu = static_cast<double>(requested.cpu) / static_cast<double>(allocatable.cpu);
  const double memory = static_cast<double>(requested.memory) / static_cast<double>(allocatable.memory);
  return static_cast<int>((free_cpu + free_memory) / 2) +
         static_cast<int>((1 - std::abs((cpu - memory) / 2)) * 100);
}

std::size_t kube_sample_size(std::size_t nodes) {
  constexpr std::size_t kLeast = 100;
  if (nodes < kLeast) return nodes;
  const std::size_t percent = 50 - std::min<std::size_t>(nodes / 125, 45);
  return std::max(kLeast, nodes * percent / 100);
}

namespace {

class KubePlacer final : public Placer {
 public:
  explicit KubePlacer(std::uint64_t seed) : random_(seed) {}

  void place(PlacementContext& context) override {
    feasible_.assign(context.candidates().begin(), context.candidates().end());
    scores_.clear();
    for (const NodeId node : feasible_) scores_.push_back(score(context, node));
    context.record_scores([&](std::size_t position) { return scores_[position]; });
    const std::size_t sample = kube_sample_size(context.nodes().size());
    while (context.remaining() > 0 && !feasible_.empty()) {
      const std::size_t chosen = choose(sample);
      const NodeId node = feasible_[chosen];
      context.take(node);
      if (context.fits(node)) {
        scores_[chosen] = score(context, node);
      } else {
        feasible_.erase(feasible_.begin() + static_cast<std::ptrdiff_t>(chosen));
        scores_.erase(scores_.begin() + static_cast<std::ptrdiff_t>(chosen));
      }
    }
  }

 private:
  static std::uint8_t score(const PlacementContext& context, NodeId node) {
    const Resources& capacity = context.nodes().capacity(node);
    return static_cast<std::uint8_t>(
        kube_score(capacity, capacity - context.nodes().room(node) + context.demand()));
  }

  /// The position of a best node, drawn among equals, in the next `sample` feasible nodes from the start.
  std::size_t choose(std::size_t sample) {
    const std::size_t count = feasible_.size();
    const auto first =
        static_cast<std::size_t>(std::ranges::lower_bound(feasible_, start_) - feasible_.begin());
    if (count >= sample) start_ = feasible_[(first + sample - 1) % count] + 1;
    ties_.clear();
    for (std::size_t i = 0; i < std::min(sample, count); ++i) {
      const std::size_t at = (first + i) % count;
      if (!ties_.empty() && scores_[at] > scores_[ties_.front()]) ties_.clear();
      if (ties_.empty() || scores_[at] == scores_[ties_.front()]) ties_.push_back(at);
    }
    return ties_[random_.below(ties_.size())];
  }

  Random random_;
  /// Where the next search begins: just after the last node that a search looked at.
  NodeId start_ = 0;
  std::vector<NodeId> feasible_;
  std::vector<std::uint8_t> scores_;
  std::vector<std::size_t> ties_;
};

}  // namespace

Registered<Placer> kube_place() {
  return {"kube", "kube-scheduler 1.34's default: least allocated plus balanced, over a sample of nodes",
          make_seeded<KubePlacer>};
}

}  // namespace fedsched
