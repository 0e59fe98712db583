#include "local/policies/gpu_packing.hpp"

#include <algorithm>
#include <numeric>

namespace fedsched {

void SeenShapes::add(const Resources& demand, const Selector& selector, std::int32_t instances) {
  constexpr std::int64_t kHalfLife = 100'000;
  Seen& seen = shapes_[{demand, format_selector(selector)}];
  seen.selector = selector;
  seen.instances += instances;
  if (++tasks_ % kHalfLife != 0) return;
  for (auto& [key, old] : shapes_) old.instances /= 2;
  std::erase_if(shapes_, [](const auto& shape) { return shape.second.instances < 0.5; });
}

bool SeenShapes::refresh_due() {
  constexpr std::int64_t kLongestGap = 10'000;
  if (tasks_ < refresh_at_) return false;
  refresh_at_ = tasks_ + 1 + std::min(tasks_ / 4, kLongestGap);
  return true;
}

Expected::Expected(Resources wanted, const Selector& selector, double share, const NodePool& nodes)
    : demand(std::move(wanted)), weight(share) {
  for (const NodeKind& kind : nodes.kinds()) allowed.push_back(matches(selector, kind.labels));
}

std::int64_t FreeState::idle_gpu() const { return std::reduce(devices.begin(), devices.end()); }

std::int64_t FreeState::idle_devices() const { return std::ranges::count(devices, kDevice); }

FreeState FreeState::after(const Resources& demand, DeviceSet chosen) const {
  FreeState result{cpu - demand.cpu, memory - demand.memory, kind, devices};
  for (std::size_t device = 0; device < devices.size(); ++device) {
    if (((chosen >> device) & 1) != 0) result.devices[device] -= std::min(demand.gpu, kDevice);
  }
  return result;
}

FreeState free_state_of(const NodePool& nodes, NodeId node) {
  const std::span<const std::int64_t> devices = nodes.devices(node);
  return {
      nodes.room(node).cpu, nodes.room(node).memory, nodes.kind_of(node), {devices.begin(), devices.end()}};
}

void ScoreCache::begin(const NodePool& nodes, const Resources& demand) {
  constexpr std::size_t kMostEntries = 2'000'000;
  nodes_ = &nodes;
  states_.resize(nodes.size());
  versions_.resize(nodes.size());
  if (by_demand_.size() * nodes.size() > kMostEntries) clear();
  entries_ = &by_demand_[demand];
  entries_->resize(nodes.size());
}

std::uint64_t ScoreCache::refresh(NodeId node) {
  FreeState& state = states_[node];
  const Resources& room = nodes_->room(node);
  const std::span<const std::int64_t> devices = nodes_->devices(node);
  if (state.cpu != room.cpu || state.memory != room.memory || !std::ranges::equal(state.devices, devices)) {
    state = free_state_of(*nodes_, node);
    ++versions_[node];
  }
  return versions_[node];
}

}  // namespace fedsched
