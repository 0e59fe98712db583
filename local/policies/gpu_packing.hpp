// What the placers that pack GPUs share: the shapes that have been seen, and scores that are kept until a
// node changes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// How many instances of each demand and selector have arrived. Old ones fade, so its size is bounded.
class SeenShapes {
 public:
  struct Seen {
    Selector selector;
    double instances = 0;
  };
  using Shapes = std::map<std::pair<Resources, std::string>, Seen>;

  void add(const Resources& demand, const Selector& selector, std::int32_t instances);
  [[nodiscard]] const Shapes& shapes() const { return shapes_; }
  /// Whether enough has arrived since it last said so for the statistics to be worth making anew.
  bool refresh_due();

 private:
  Shapes shapes_;
  std::int64_t tasks_ = 0;
  std::int64_t refresh_at_ = 1;
};

/// A shape that is expected to come.
struct Expected {
  Expected(const Resources& wanted, const Selector& selector, double share, const NodePool& nodes);

  Resources demand;
  double weight;
  /// By kind of node.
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
  /// With one more instance on these devices.
  [[nodiscard]] FreeState after(const Resources& demand, DeviceSet chosen) const;
};

/// A node's score for a demand, and the devices that go with it.
struct NodeScore {
  double value = 0;
  DeviceSet devices = 0;
};

class ScoreCache {
 public:
  /// Before each turn.
  void begin(const NodePool& nodes, const Resources& demand);
  void clear() { by_demand_.clear(); }

  /// `score(state)`, which is called only if the node has changed since it was for this demand.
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

  /// Returns the node's version.
  std::uint64_t refresh(NodeId node);

  const NodePool* nodes_ = nullptr;
  std::vector<FreeState> states_;
  std::vector<std::uint64_t> versions_;
  std::map<Resources, std::vector<Entry>> by_demand_;
  std::vector<Entry>* entries_ = nullptr;
};

}  // namespace fedsched
