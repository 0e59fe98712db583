// A NodePool accounts for the room on a cluster's nodes and GPU devices. Every placement goes through it, so
// it is where capacities are enforced.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/model/federation.hpp"
#include "common/model/frontier.hpp"
#include "common/model/messages.hpp"

namespace fedsched {

/// A Slot is some instances of one task on one node. Instances that use GPUs have a slot each.
struct Slot {
  NodeId node = 0;
  std::int32_t count = 0;
  DeviceSet devices = 0;
};

/// An Occupancy is the part of a node that the agent may not use, such as what other schedulers' pods hold.
struct Occupancy {
  Resources amounts;
  std::int32_t instances = 0;

  void add(const Occupancy& more) {
    amounts += more.amounts;
    instances += more.instances;
  }
  /// The occupancy of a node that takes nothing new.
  static Occupancy whole() { return {kNoQuota, kAnyNumber}; }
  friend bool operator==(const Occupancy&, const Occupancy&) = default;
};

/// A NodePool holds a cluster's nodes and what is reserved on them. No call can over-commit a node or a
/// device.
class NodePool {
 public:
  explicit NodePool(const Cluster& cluster);

  [[nodiscard]] std::size_t size() const { return rooms_.size(); }
  /// Every node's id, ascending.
  [[nodiscard]] const std::vector<NodeId>& all() const { return all_; }
  [[nodiscard]] const Resources& total_capacity() const { return total_capacity_; }
  [[nodiscard]] const Resources& total_used() const { return total_used_; }

  [[nodiscard]] const Resources& capacity(NodeId node) const { return capacities_[node]; }
  /// The most that one more instance can get.
  [[nodiscard]] const Resources& room(NodeId node) const { return rooms_[node]; }
  [[nodiscard]] const Labels& labels(NodeId node) const { return kinds()[kind_of(node)].labels; }
  [[nodiscard]] const std::vector<NodeKind>& kinds() const { return layout_->kinds; }
  /// The position of the node's kind in `kinds`.
  [[nodiscard]] std::size_t kind_of(NodeId node) const { return layout_->kind_of[node]; }
  [[nodiscard]] bool has_taints() const { return has_taints_; }
  /// How many of the agent's instances are on the node.
  [[nodiscard]] std::int32_t running(NodeId node) const { return running_[node]; }
  /// All that is unreserved, with the GPU summed over the devices.
  [[nodiscard]] Resources idle(NodeId node) const {
    return {rooms_[node].cpu, rooms_[node].memory, capacities_[node].gpu > 0 ? idle_gpu(node) : 0,
            rooms_[node].named};
  }
  /// The unreserved milli-GPUs of each device.
  [[nodiscard]] std::span<const std::int64_t> devices(NodeId node) const {
    return std::span(device_idle_)
        .subspan(first_device_[node], first_device_[node + 1] - first_device_[node]);
  }

  /// Whether two nodes without GPUs have the same capacity and the same room.
  [[nodiscard]] bool alike(NodeId a, NodeId b) const {
    return rooms_[a] == rooms_[b] && capacities_[a] == capacities_[b] && capacities_[a].gpu == 0;
  }

  /// How many more instances fit, up to `most`.
  [[nodiscard]] std::int32_t count_that_fit(NodeId node, const Resources& demand, std::int32_t most) const;
  /// The usual devices for a demand that fits: the fullest that takes a fraction, or the first idle ones.
  [[nodiscard]] DeviceSet tightest_devices(NodeId node, std::int64_t gpu) const;

  /// Whether the slot's devices have room for an instance with this GPU demand.
  [[nodiscard]] bool devices_suit(const Slot& slot, std::int64_t gpu) const;
  /// Replaces `nodes` with the nodes of `among` that have room for `demand`, in the same order. The two may
  /// be the same vector.
  void find_room(const Resources& demand, const std::vector<NodeId>& among, std::vector<NodeId>& nodes) const;
  /// Does the same for the nodes that the selector allows.
  void find_matching(const Selector& selector, const std::vector<NodeId>& among,
                     std::vector<NodeId>& nodes) const;
  /// How many instances, up to `most`, fit on the nodes of `among`.
  [[nodiscard]] std::int32_t count_among(const std::vector<NodeId>& among, const Resources& demand,
                                         std::int32_t most) const;
  /// Replaces `frontier` with the frontier of the rooms on the nodes of `among`.
  void find_frontier(const std::vector<NodeId>& among, Frontier& frontier) const;

  /// `demand` is for each instance. Throws std::logic_error, and changes nothing, if the slot does not fit.
  void reserve(const Slot& slot, const Resources& demand);
  void release(const Slot& slot, const Resources& demand);

  /// Sets how much of a node other schedulers have taken. If less than that is free, they get the rest as it
  /// is released.
  void occupy(NodeId node, const Occupancy& others);
  /// Whether room that is released on the node stays free, since other schedulers have all that they want.
  [[nodiscard]] bool keeps_what_is_freed(NodeId node) const;
  /// Returns a copy in which other schedulers take nothing more, so that a `release` can be undone.
  [[nodiscard]] NodePool for_planning() const {
    NodePool copy = *this;
    copy.is_plan_ = true;
    return copy;
  }
  /// What other schedulers hold now, over all nodes.
  [[nodiscard]] const Resources& total_occupied() const { return total_occupied_; }
  /// Whether any node has a limit on instances, or has been occupied.
  [[nodiscard]] bool has_bounds() const { return !bounds_.empty(); }
  /// How many more instances the node's limit allows. The pool must have bounds.
  [[nodiscard]] std::int32_t instances_left(NodeId node) const;
  /// How often a node has been closed, opened or occupied, which changes what the cluster could hold.
  [[nodiscard]] std::uint64_t service_changes() const { return service_changes_; }
  /// How many instances, up to `most`, a node would hold if nothing of the agent's ran there.
  [[nodiscard]] std::int64_t count_when_empty(NodeId node, const Resources& demand, std::int64_t most) const;
  /// Whether the open nodes that suit a task would hold so many of its instances if nothing of the agent's
  /// ran there.
  [[nodiscard]] bool could_hold(const Task& task, std::int32_t instances) const;
  /// Whether the node has as many instances as it may. Its room then has a GPU amount of -1, so that nothing
  /// fits.
  [[nodiscard]] bool is_full(NodeId node) const { return has_bounds() && instances_left(node) == 0; }

  /// Appends the nodes that have gained room since the last call, or that were marked, ascending.
  void take_freed(std::vector<NodeId>& nodes);
  void mark_freed(NodeId node) { freed_[node / 64] |= std::uint64_t{1} << (node % 64); }
  /// Makes a node as it is in another pool of the same cluster. The totals mean nothing afterwards.
  void copy_node(const NodePool& from, NodeId node);
  /// Closes an empty node. It then has room for nothing, not even an instance that wants nothing. It stays
  /// closed until it has been opened as often as it was closed.
  void close(NodeId node) {
    ++service_changes_;
    ++closings_[node];
    rooms_[node] = {-1, -1, -1};
  }
  void open(NodeId node);
  [[nodiscard]] bool is_open(NodeId node) const { return rooms_[node].cpu >= 0; }

 private:
  struct Layout {
    std::vector<NodeKind> kinds;
    std::vector<std::size_t> kind_of;
  };

  /// Other schedulers' claim on one node.
  struct Bounds {
    Occupancy wanted;
    /// The part of `wanted` that was free, and that the other schedulers now hold.
    Resources held;
    DeviceSet devices = 0;
  };

  /// Gives other schedulers as much of what they want of the node as is free.
  void apply_occupancy(NodeId node);
  [[nodiscard]] std::int64_t idle_gpu(NodeId node) const;
  void change_devices(const Slot& slot, std::int64_t by);
  void update_gpu_room(NodeId node);

  /// Copies of the pool share the layout.
  std::shared_ptr<const Layout> layout_;
  std::vector<NodeId> all_;
  std::vector<Resources> capacities_;
  std::vector<Resources> rooms_;
  std::vector<std::int32_t> running_;
  std::vector<std::int32_t> closings_;
  /// A bit for each node; see `take_freed`.
  std::vector<std::uint64_t> freed_;
  /// Node n's devices are those from `first_device_[n]` up to `first_device_[n + 1]`.
  std::vector<std::int64_t> device_idle_;
  std::vector<std::size_t> first_device_{0};
  Resources total_capacity_;
  Resources total_used_;
  /// One for each node, or empty unless the pool `has_bounds`.
  std::vector<Bounds> bounds_;
  Resources total_occupied_;
  bool has_taints_ = false;
  bool is_plan_ = false;
  std::uint64_t service_changes_ = 0;
};

}  // namespace fedsched
