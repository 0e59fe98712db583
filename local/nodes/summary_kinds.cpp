#include "local/nodes/summary_kinds.hpp"

#include <set>

namespace fedsched {
namespace {

/// The keys of the labels for which no two nodes have the same value.
std::set<std::string> per_node_keys(const std::vector<NodeKind>& kinds) {
  std::map<std::pair<std::string_view, std::string_view>, std::int64_t> nodes;
  std::set<std::string> keys;
  for (const NodeKind& kind : kinds) {
    for (const auto& label : kind.labels) {
      nodes[{label.first, label.second}] += is_taint(label) || label.second.empty() ? 2 : kind.count;
      keys.insert(label.first);
    }
  }
  for (const auto& [label, count] : nodes) {
    if (count > 1) keys.erase(std::string(label.first));
  }
  return keys;
}

}  // namespace

SummaryKinds::SummaryKinds(const std::vector<NodeKind>& exact) {
  const std::set<std::string> per_node =
      exact.size() > kMaxSummaryRooms ? per_node_keys(exact) : std::set<std::string>();
  std::map<std::tuple<Resources, Labels, std::int32_t, double>, std::size_t> numbers;
  for (const NodeKind& kind : exact) {
    Labels shared = kind.labels;
    for (auto& [key, value] : shared) {
      if (per_node.contains(key)) value.clear();
    }
    const auto [number, added] =
        numbers.try_emplace({kind.capacity, shared, kind.max_instances, kind.price}, kinds.size());
    of.push_back(number->second);
    if (added) {
      kinds.push_back(kind);
      continue;
    }
    NodeKind& joined = kinds[number->second];
    joined.count += kind.count;
    for (const auto& [key, value] : kind.labels) {
      if (per_node.contains(key)) (joined.labels[key] += '|') += value;
    }
  }
}

}  // namespace fedsched
