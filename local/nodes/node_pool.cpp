#include "local/nodes/node_pool.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "common/base/error.hpp"
#include "common/model/elastic.hpp"

namespace fedsched {
namespace {

DeviceSet only(std::size_t device) { return DeviceSet{1} << device; }

}  // namespace

NodePool::NodePool(const Cluster& cluster) : total_capacity_(cluster.capacity()) {
  Layout layout;
  std::map<std::tuple<Resources, Labels, std::int32_t, double>, std::size_t> kind_numbers;
  const auto add_kind = [&](const NodeGroup& group, const Labels& labels, std::int32_t count) {
    if (count == 0) return;
    const double price = group.price.value_or(0);
    const auto [kind, added] =
        kind_numbers.try_emplace({group.capacity, labels, group.max_instances, price}, layout.kinds.size());
    if (added) layout.kinds.push_back({group.capacity, 0, labels, group.max_instances, price});
    layout.kinds[kind->second].count += count;
    layout.kind_of.insert(layout.kind_of.end(), static_cast<std::size_t>(count), kind->second);
  };
  for (const NodeGroup& group : cluster.groups) {
    has_taints_ |= fedsched::has_taints(group.labels);
    Labels labels = group.labels;
    add_kind(group, labels, group.fixed_count());
    labels[kElasticLabel] = group.name;
    add_kind(group, labels, group.count - group.fixed_count());
    for (std::int32_t i = 0; i < group.count; ++i) {
      all_.push_back(static_cast<NodeId>(all_.size()));
      capacities_.push_back(group.capacity);
      device_idle_.insert(device_idle_.end(), static_cast<std::size_t>(group.capacity.gpu / kDevice),
                          kDevice);
      first_device_.push_back(device_idle_.size());
    }
  }
  rooms_ = capacities_;
  running_.resize(size());
  closings_.resize(size());
  freed_.resize((size() + 63) / 64);
  if (std::ranges::any_of(layout.kinds,
                          [](const NodeKind& kind) { return kind.max_instances != kAnyNumber; }))
    bounds_.resize(size());
  layout_ = std::make_shared<const Layout>(std::move(layout));
}

std::int64_t NodePool::idle_gpu(NodeId node) const {
  const std::span<const std::int64_t> idle = devices(node);
  return std::reduce(idle.begin(), idle.end());
}

std::int32_t NodePool::count_that_fit(NodeId node, const Resources& demand, std::int32_t most) const {
  const Resources& room = rooms_[node];
  if (!demand.fits_in(room)) return 0;
  std::int64_t count = has_bounds() ? std::min(most, instances_left(node)) : most;
  if (count <= 1) return static_cast<std::int32_t>(count);
  if (demand.cpu > 0) count = std::min(count, room.cpu / demand.cpu);
  if (demand.memory > 0) count = std::min(count, room.memory / demand.memory);
  for (const auto& [name, each] : demand.named.entries()) count = std::min(count, room.named[name] / each);
  if (demand.gpu >= kDevice) {
    count = std::min(count, room.gpu / demand.gpu);
  } else if (demand.gpu > 0) {
    std::int64_t fractions = 0;
    for (const std::int64_t idle : devices(node)) fractions += idle / demand.gpu;
    count = std::min(count, fractions);
  }
  return static_cast<std::int32_t>(count);
}

DeviceSet NodePool::tightest_devices(NodeId node, std::int64_t gpu) const {
  const std::span<const std::int64_t> idle = devices(node);
  DeviceSet chosen = 0;
  std::int64_t tightest = kDevice + 1;
  for (std::size_t device = 0; device < idle.size() && gpu > 0; ++device) {
    if (gpu >= kDevice && idle[device] == kDevice) {
      chosen |= only(device);
      gpu -= kDevice;
    } else if (gpu < kDevice && gpu <= idle[device] && idle[device] < tightest) {
      chosen = only(device);
      tightest = idle[device];
    }
  }
  return chosen;
}

void NodePool::find_room(const Resources& demand, const std::vector<NodeId>& among,
                         std::vector<NodeId>& nodes) const {
  nodes.resize(among.size());
  std::size_t found = 0;
  for (const NodeId node : among) {
    // Without a branch, which a busy cluster would mispredict: it fits if nothing is left negative.
    const Resources& room = rooms_[node];
    nodes[found] = node;
    found += ((room.cpu - demand.cpu) | (room.memory - demand.memory) | (room.gpu - demand.gpu)) >= 0 ? 1 : 0;
  }
  nodes.resize(found);
  if (!demand.named.empty()) std::erase_if(nodes, [&](NodeId node) { return !demand.fits_in(rooms_[node]); });
}

void NodePool::find_matching(const Selector& selector, const std::vector<NodeId>& among,
                             std::vector<NodeId>& nodes) const {
  nodes = among;
  if (selector.empty() && !has_taints_) return;
  std::vector<bool> suits;
  suits.reserve(kinds().size());
  for (const NodeKind& kind : kinds()) suits.push_back(matches(selector, kind.labels));
  std::erase_if(nodes, [&](NodeId node) { return !suits[kind_of(node)]; });
}

std::int32_t NodePool::count_among(const std::vector<NodeId>& among, const Resources& demand,
                                   std::int32_t most) const {
  std::int32_t count = 0;
  for (const NodeId node : among) {
    if (count == most) break;
    count += count_that_fit(node, demand, most - count);
  }
  return count;
}

void NodePool::find_frontier(const std::vector<NodeId>& among, Frontier& frontier) const {
  frontier.rooms.clear();
  for (const NodeId node : among) {
    if (rooms_[node].gpu >= 0) frontier.add(rooms_[node]);
  }
}

bool NodePool::devices_suit(const Slot& slot, std::int64_t gpu) const {
  if (slot.count != 1 || std::popcount(slot.devices) != (gpu + kDevice - 1) / kDevice) return false;
  const std::span<const std::int64_t> idle = devices(slot.node);
  for (DeviceSet rest = slot.devices; rest != 0; rest &= rest - 1) {
    const auto device = static_cast<std::size_t>(std::countr_zero(rest));
    if (device >= idle.size() || idle[device] < std::min(gpu, kDevice)) return false;
  }
  return true;
}

void NodePool::reserve(const Slot& slot, const Resources& demand) {
  const Resources total = demand * slot.count;
  require(slot.node < size() && slot.count > 0 && total.fits_in(rooms_[slot.node]) &&
              (!has_bounds() || slot.count <= instances_left(slot.node)),
          "a placement fits its node");
  require(demand.gpu > 0 ? devices_suit(slot, demand.gpu) : slot.devices == 0,
          "a placement fits its devices");
  rooms_[slot.node].cpu -= total.cpu;
  rooms_[slot.node].memory -= total.memory;
  rooms_[slot.node].named -= total.named;
  total_used_ += total;
  running_[slot.node] += slot.count;
  if (demand.gpu > 0) change_devices(slot, -std::min(demand.gpu, kDevice));
  if (has_bounds()) update_gpu_room(slot.node);
}

void NodePool::release(const Slot& slot, const Resources& demand) {
  const Resources total = demand * slot.count;
  rooms_[slot.node].cpu += total.cpu;
  rooms_[slot.node].memory += total.memory;
  rooms_[slot.node].named += total.named;
  total_used_ -= total;
  running_[slot.node] -= slot.count;
  mark_freed(slot.node);
  if (demand.gpu > 0) change_devices(slot, std::min(demand.gpu, kDevice));
  if (has_bounds()) apply_occupancy(slot.node);
}

std::int32_t NodePool::instances_left(NodeId node) const {
  const std::int64_t taken = std::int64_t{running_[node]} + bounds_[node].wanted.instances;
  return static_cast<std::int32_t>(std::max<std::int64_t>(kinds()[kind_of(node)].max_instances - taken, 0));
}

std::int64_t NodePool::count_when_empty(NodeId node, const Resources& demand, std::int64_t most) const {
  if (!has_bounds()) return times_on_empty_node(demand, capacities_[node], most);
  const Occupancy& others = bounds_[node].wanted;
  return times_on_empty_node(
      demand, most_of(capacities_[node] - others.amounts, {}),
      std::clamp<std::int64_t>(kinds()[kind_of(node)].max_instances - others.instances, 0, most));
}

bool NodePool::could_hold(const Task& task, std::int32_t instances) const {
  std::int64_t count = 0;
  for (NodeId node = 0; node < size() && count < instances; ++node) {
    if (is_open(node) && matches(task.selector, labels(node)))
      count += count_when_empty(node, task.demand, instances);
  }
  return count >= instances;
}

void NodePool::occupy(NodeId node, const Occupancy& others) {
  ++service_changes_;
  bounds_.resize(size());
  bounds_[node].wanted = others;
  mark_freed(node);
  apply_occupancy(node);
}

bool NodePool::keeps_what_is_freed(NodeId node) const {
  return is_open(node) && (!has_bounds() || bounds_[node].wanted.amounts.fits_in(bounds_[node].held));
}

void NodePool::apply_occupancy(NodeId node) {
  if (!is_open(node)) return;
  if (is_plan_) {
    update_gpu_room(node);
    return;
  }
  Bounds& bounds = bounds_[node];
  Resources& room = rooms_[node];
  room += bounds.held;
  total_occupied_ -= bounds.held;
  change_devices({node, 1, bounds.devices}, kDevice);
  const std::int64_t whole = std::ranges::count(devices(node), kDevice) * kDevice;
  bounds.held = least_of(bounds.wanted.amounts, {room.cpu, room.memory, whole, room.named});
  if (bounds.wanted == Occupancy::whole()) bounds.held.named = room.named;
  bounds.held.gpu -= bounds.held.gpu % kDevice;
  bounds.devices = tightest_devices(node, bounds.held.gpu);
  room -= bounds.held;
  total_occupied_ += bounds.held;
  change_devices({node, 1, bounds.devices}, -kDevice);
}

void NodePool::take_freed(std::vector<NodeId>& nodes) {
  for (std::size_t word = 0; word < freed_.size(); ++word) {
    for (std::uint64_t bits = std::exchange(freed_[word], 0); bits != 0; bits &= bits - 1)
      nodes.push_back(static_cast<NodeId>((64 * word) + static_cast<std::size_t>(std::countr_zero(bits))));
  }
}

void NodePool::copy_node(const NodePool& from, NodeId node) {
  rooms_[node] = from.rooms_[node];
  running_[node] = from.running_[node];
  std::ranges::copy(from.devices(node),
                    device_idle_.begin() + static_cast<std::ptrdiff_t>(first_device_[node]));
  if (!from.has_bounds()) return;
  bounds_.resize(size());
  bounds_[node] = from.bounds_[node];
}

void NodePool::open(NodeId node) {
  ++service_changes_;
  if (--closings_[node] > 0) return;
  rooms_[node] = capacities_[node];
  mark_freed(node);
  if (!has_bounds()) return;
  rooms_[node] -= bounds_[node].held;
  apply_occupancy(node);
}

void NodePool::change_devices(const Slot& slot, std::int64_t by) {
  for (DeviceSet rest = slot.devices; rest != 0; rest &= rest - 1) {
    device_idle_[first_device_[slot.node] + static_cast<std::size_t>(std::countr_zero(rest))] += by;
  }
  update_gpu_room(slot.node);
}

void NodePool::update_gpu_room(NodeId node) {
  const std::span<const std::int64_t> idle = devices(node);
  const std::int64_t whole = std::ranges::count(idle, kDevice);
  rooms_[node].gpu = whole > 0 || idle.empty() ? whole * kDevice : std::ranges::max(idle);
  if (is_full(node)) rooms_[node].gpu = -1;
}

}  // namespace fedsched
