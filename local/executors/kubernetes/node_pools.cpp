#include "local/executors/kubernetes/node_pools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/elastic.hpp"

namespace fedsched::kubernetes {
namespace {

/// A placeholder is named GROUP~NUMBER, as no real node can be.
constexpr char kPlaceholderMark = '~';

}  // namespace

void NodePools::complete(std::vector<NodeGroup>& nodes) const {
  std::map<const NodeGroup*, std::int32_t> members;
  for (NodeGroup& node : nodes) {
    const NodeGroup* const pool = pool_of(node);
    if (pool == nullptr) continue;
    node.price = pool->price;
    if (++members[pool] > pool->min_count.value_or(kAnyNumber)) node.labels[kElasticLabel] = node.name;
  }
  for (const NodeGroup& pool : pools_) {
    for (std::int32_t number = 0; pool.min_count && number < pool.count - members[&pool]; ++number) {
      NodeGroup& placeholder = nodes.emplace_back(pool);
      placeholder.name = fmt::format("{}{}{}", pool.name, kPlaceholderMark, number);
      placeholder.count = 1;
      placeholder.min_count = 0;
      placeholder.is_one_node = true;
      placeholder.boot_delay = 0;  // its pod is created at once, and waits in the cluster
    }
  }
}

const NodeGroup* NodePools::pool_of(const NodeGroup& node) const {
  const auto has_label = [&](const Labels::value_type& label) {
    const auto own = node.labels.find(label.first);
    return is_taint(label) || (own != node.labels.end() && own->second == label.second);
  };
  const auto found = std::ranges::find_if(pools_, [&](const NodeGroup& pool) {
    return !std::ranges::all_of(pool.labels, is_taint) && std::ranges::all_of(pool.labels, has_label);
  });
  return found != pools_.end() ? &*found : nullptr;
}

const NodeGroup* NodePools::placeholder_pool(const std::string& name) const {
  const std::size_t mark = name.rfind(kPlaceholderMark);
  if (mark == std::string::npos) return nullptr;
  const auto found = std::ranges::find(pools_, name.substr(0, mark), &NodeGroup::name);
  return found != pools_.end() ? &*found : nullptr;
}

void NodePools::close(Time now, const NodeGroup& pool) {
  constexpr Time kPause = 300 * kSecond;
  closed_until_.try_emplace(pool.name, now + kPause);
}

bool NodePools::reopen(Time now) {
  return std::erase_if(closed_until_, [&](const auto& entry) { return entry.second <= now; }) > 0;
}

std::string NodePools::describe_closed() const {
  if (closed_until_.empty()) return {};
  return fmt::format("no node came for group {}, so it is not asked again for a while",
                     quote(closed_until_.begin()->first));
}

}  // namespace fedsched::kubernetes
