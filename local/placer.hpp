// A Placer is the part of a policy that chooses nodes. This header has its interface, and Ranking, with which
// most placers turn a score for each node into a placement.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "common/model/counts.hpp"
#include "common/model/service_messages.hpp"
#include "common/scheduling/registry.hpp"
#include "local/placement_context.hpp"

namespace fedsched {

/// Where the score that decided a placement came from, or why `weighted` had to decide alone.
enum class ScoreSource : std::uint8_t { kModel, kService, kUnreachable, kError, kSkipped };
inline constexpr std::array<const char*, 5> kScoreSourceNames = {"model", "service", "weighted: unreachable",
                                                                 "weighted: error", "weighted: not asked"};

/// A PlacementNote records why an instance got its node.
struct PlacementNote {
  NodeId node = 0;
  /// A ScoreSource.
  std::uint8_t source = 0;
  double score = 0;
  /// The model's part of the score; 0 when `weighted` decided alone.
  double learned = 0;
  /// The five parts of `weighted`.
  std::array<double, 5> parts{};
};

/// A Placer says which node, and which devices, an instance gets.
///
/// It is asked only when there is a choice: a task with enough instances for all the room that there is gets
/// it.
class Placer {
 public:
  virtual ~Placer() = default;

  /// Must place at least one instance. Instances that it leaves stay in the queue for a later placement.
  virtual void place(PlacementContext& context) = 0;

  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  [[nodiscard]] virtual bool fell_back() const { return false; }

  /// Whether the placer reads the nodes' measured usage, which the driver must then record.
  [[nodiscard]] virtual bool reads_monitor() const { return false; }
  /// Called for each task that comes to the cluster.
  virtual void note_arrival(const Task& /*task*/) {}
  /// Called only in a packing test, before any task arrives, with all the tasks of the test's list.
  virtual void preview_tasks(std::span<const Task> /*tasks*/) {}

  /// Adds the placer's own counters to `counts`.
  virtual void count(Counts& /*counts*/) const {}
  /// From now on, a placer that can explain its choices appends a note for each to `notes`, which must
  /// outlive it.
  virtual void record_notes_into(std::vector<PlacementNote>& /*notes*/) {}

  /// Lets a placer ask another process for scores. When this returns a query, the agent sends it and carries
  /// on; the placement resumes in `place_answered`, with the same candidates, once the answer or the deadline
  /// has come.
  virtual std::optional<ScoreQuery> ask(const PlacementContext& /*context*/) { return std::nullopt; }
  /// `scores` is as it arrived, unchecked, and empty if none came.
  virtual void place_answered(PlacementContext& context, std::span<const float> /*scores*/) {
    place(context);
  }
};

const Registry<Placer>& place_registry();

/// A Ranking visits a placement's candidates from the highest score down; of equal scores, the lowest node
/// goes first. It reuses its buffer from one placement to the next.
class Ranking {
 public:
  /// Places every instance on the best node at that moment. `score(node)` may depend only on that node's
  /// state.
  template <class Score>
  void place_each(PlacementContext& context, const Score& score) {
    place_each(context, by_position(context, score), score, [](NodeId /*node*/) {});
  }

  /// Does the same when the scores at the start are already known, as `first_score(position in candidates)`.
  /// `chosen(node)` is called before each instance is placed.
  template <class FirstScore, class Score, class Chosen>
  void place_each(PlacementContext& context, const FirstScore& first_score, const Score& score,
                  const Chosen& chosen) {
    take_each(context, first_score, score, [&](NodeId node) {
      chosen(node);
      context.take(node);
    });
  }

  /// Works like `place_each`, but on the devices that `devices(node)` names.
  template <class Score, class Devices>
  void place_each_on_devices(PlacementContext& context, const Score& score, const Devices& devices) {
    take_each(context, by_position(context, score), score,
              [&](NodeId node) { context.take(node, devices(node)); });
  }

  /// Fills node after node. That is the same as `place_each` if placing an instance never lowers a node's
  /// score.
  template <class Score>
  void fill_each(PlacementContext& context, const Score& score) {
    rank(context, by_position(context, score));
    while (context.remaining() > 0 && !heap_.empty()) context.fill(pop());
  }

 private:
  struct Scored {
    double score;
    NodeId node;

    bool operator<(const Scored& other) const {
      return score != other.score ? score < other.score : node > other.node;
    }
  };

  template <class FirstScore, class Score, class Take>
  void take_each(PlacementContext& context, const FirstScore& first_score, const Score& score,
                 const Take& take) {
    rank(context, first_score);
    while (context.remaining() > 0 && !heap_.empty()) {
      const NodeId node = pop();
      take(node);
      if (context.remaining() == 0 || !context.fits(node)) continue;
      heap_.push_back({score(node), node});
      std::push_heap(heap_.begin(), heap_.end());
    }
  }

  /// Scores the candidates in order. Neighbours are often alike, most of all when empty, and then share a
  /// score.
  template <class Score>
  static auto by_position(const PlacementContext& context, const Score& score) {
    return [&context, &score, last = 0.0](std::size_t position) mutable {
      const std::span<const NodeId> nodes = context.candidates();
      if (position == 0 || !context.nodes().alike(nodes[position - 1], nodes[position]))
        last = score(nodes[position]);
      return last;
    };
  }

  /// Each node that is used takes an instance at least, so only as many nodes as there are instances left
  /// need to be kept.
  template <class FirstScore>
  void rank(const PlacementContext& context, FirstScore first_score) {
    const std::span<const NodeId> candidates = context.candidates();
    const std::size_t wanted = std::min(candidates.size(), static_cast<std::size_t>(context.remaining()));
    const auto better = [](const Scored& a, const Scored& b) { return b < a; };
    context.record_scores(first_score);
    heap_.resize(wanted);
    for (std::size_t i = 0; i < wanted; ++i) heap_[i] = {first_score(i), candidates[i]};
    if (wanted < candidates.size()) std::make_heap(heap_.begin(), heap_.end(), better);
    for (std::size_t i = wanted; i < candidates.size(); ++i) {
      const Scored next{first_score(i), candidates[i]};
      if (!better(next, heap_.front())) continue;
      std::pop_heap(heap_.begin(), heap_.end(), better);
      heap_.back() = next;
      std::push_heap(heap_.begin(), heap_.end(), better);
    }
    std::make_heap(heap_.begin(), heap_.end());
  }

  NodeId pop() {
    std::pop_heap(heap_.begin(), heap_.end());
    const NodeId node = heap_.back().node;
    heap_.pop_back();
    return node;
  }

  std::vector<Scored> heap_;
};

}  // namespace fedsched
