// The placers that pack GPUs, `fgd` and `least-waste`, share these types: statistics of the task shapes that
// have arrived, and a cache of node scores.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// SeenShapes counts the instances of each demand and selector that have arrived. Old counts decay, so the
/// table stays bounded.
class SeenShapes {
 public:
  struct Seen {
    Selector selector;
    double instances = 0;
  };
  using Shapes = std::map<std::pair<Resources, std::string>, Seen>;

  void add(const Resources& demand, const Selector& selector, std::int32_t instances);
  [[nodiscard]] const Shapes& shapes() const { return shapes_; }
  /// Whether enough tasks have arrived, since this last returned true, for statistics to be worth
  /// recomputing.
  bool refresh_due();

 private:
  Shapes shapes_;
  std::int64_t tasks_ = 0;
  std::int64_t refresh_at_ = 1;
};

/// A task shape that is expected to arrive, with its weight among all such shapes.
struct Expected {
  Expected(Resources wanted, const Selector& selector, double share, const NodePool& nodes);

  Resources demand;
  double weight;
  /// For each kind of node, whether the shape's selector accepts it.
  std::vector<bool> allowed;
};

/// What is free on a node.
struct FreeState {
  std::int64_t cpu = -1;
  std::int64_t memory = 0;
  std::size_t kind = 0;
  std::vector<std::int64_t> devices;

  [[nodiscard]] std::int64_t idle_gpu() const;
  [[nodiscard]] std::int64_t idle_devices() const;
  /// The state after one more instance is placed on the chosen devices.
  [[nodiscard]] FreeState after(const Resources& demand, DeviceSet chosen) const;
};

FreeState free_state_of(const NodePool& nodes, NodeId node);

/// A node's score for a demand, and the devices that go with it.
struct NodeScore {
  double value = 0;
  DeviceSet devices = 0;
};

/// A ScoreCache keeps each node's score for each demand until the node's free resources change.
class ScoreCache {
 public:
  /// Must be called before `of`, each time the placer is asked.
  void begin(const NodePool& nodes, const Resources& demand);
  void clear() { by_demand_.clear(); }

  /// Returns the node's score. `score(state)` is called only if the node has changed since it was last scored
  /// for this demand.
  template <class Score>
  const NodeScore& of(NodeId node, const Score& score) {
    Entry& entry = (*entries_)[node];
    if (const std::uint64_t version = refresh(node); entry.version != version)
      entry = {version, score(states_[node])};
    return entry.score;
  }

 private:
  struct Entry {
    std::uint64_t version = 0;
    NodeScore score;
  };

  /// Updates the copy of the node's free state, and returns its version, which rises with each change.
  std::uint64_t refresh(NodeId node);

  const NodePool* nodes_ = nullptr;
  std::vector<FreeState> states_;
  std::vector<std::uint64_t> versions_;
  std::map<Resources, std::vector<Entry>> by_demand_;
  std::vector<Entry>* entries_ = nullptr;
};

}  // namespace fedsched
