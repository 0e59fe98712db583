#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "common/registry.hpp"
#include "local/placing.hpp"

namespace fedsched {

/// A placer's question to another process.
struct ScoreQuery {
  std::vector<float> features;
  /// How long the answer may take.
  Time patience = 0;
};

/// The part of a policy that says which node, and which devices, an instance gets.
///
/// It is asked only when there is a choice: a task with enough instances for all the room that there is gets
/// it.
class Placer {
 public:
  virtual ~Placer() = default;

  /// Must place at least one instance. What it leaves goes back to the queue for another turn.
  virtual void place(Placing& placing) = 0;

  /// For scores from another process. When this returns a query, the agent sends it and carries on; the turn
  /// resumes in `place_answered`, with the same candidates, once the answer or the deadline has come.
  virtual std::optional<ScoreQuery> ask(const Placing& /*placing*/) { return std::nullopt; }
  /// `scores` is as it arrived, unchecked, and empty after a time-out.
  virtual void place_answered(Placing& placing, std::span<const float> /*scores*/) { place(placing); }
};

const Registry<Placer>& place_registry();

/// Visits a turn's candidates from the highest score down, the first node of equals. It keeps its buffer
/// between turns.
class Ranking {
 public:
  /// Places every instance on the best node at that moment. `score(node)` may depend only on that node's
  /// state.
  template <class Score>
  void place_each(Placing& placing, const Score& score) {
    place_each(placing, [&](std::size_t position) { return score(placing.candidates()[position]); }, score);
  }

  /// The same, when the scores at the start are already known, as `first_score(position in candidates)`.
  template <class FirstScore, class Score>
  void place_each(Placing& placing, const FirstScore& first_score, const Score& score) {
    rank(placing, first_score);
    while (placing.remaining() > 0 && !heap_.empty()) {
      const NodeId node = pop();
      placing.take(node);
      if (placing.remaining() == 0 || !placing.fits(node)) continue;
      heap_.push_back({score(node), node});
      std::push_heap(heap_.begin(), heap_.end());
    }
  }

  /// Fills node after node. That is the same as `place_each` if placing an instance never lowers a node's
  /// score.
  template <class Score>
  void fill_each(Placing& placing, const Score& score) {
    rank(placing, [&](std::size_t position) { return score(placing.candidates()[position]); });
    while (placing.remaining() > 0 && !heap_.empty()) placing.fill(pop());
  }

 private:
  struct Scored {
    double score;
    NodeId node;

    bool operator<(const Scored& other) const {
      return score != other.score ? score < other.score : node > other.node;
    }
  };

  template <class FirstScore>
  void rank(const Placing& placing, const FirstScore& first_score) {
    const std::span<const NodeId> candidates = placing.candidates();
    heap_.resize(candidates.size());
    for (std::size_t i = 0; i < candidates.size(); ++i) heap_[i] = {first_score(i), candidates[i]};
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
