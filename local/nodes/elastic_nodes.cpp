#include "local/nodes/elastic_nodes.hpp"

#include <algorithm>

#include "common/model/elastic.hpp"

namespace fedsched {

ElasticNodes::ElasticNodes(const Cluster& cluster, const NodePool& nodes) : nodes_(nodes) {
  if (std::ranges::none_of(nodes.kinds(), is_elastic, &NodeKind::labels)) return;
  for (const NodeGroup& group : cluster.groups) {
    states_.insert(states_.end(), static_cast<std::size_t>(group.fixed_count()),
                   is_elastic(group.labels) ? State::kOn : State::kFixed);
    states_.insert(states_.end(), static_cast<std::size_t>(group.count - group.fixed_count()), State::kOff);
    groups_.push_back({static_cast<NodeId>(states_.size()), group.power().boot_delay, group.idle_timeout});
  }
}

const ElasticNodes::Group& ElasticNodes::group_of(NodeId node) const {
  return *std::ranges::upper_bound(groups_, node, {}, &Group::end);
}

Time ElasticNodes::start(Time now, NodeId node, std::vector<PowerChange>& changes) {
  if (states_[node] == State::kOff) {
    states_[node] = State::kOn;
    started_[node] = {now + group_of(node).boot_delay};
    changes.push_back({node, /*parked=*/false});
  }
  const auto started = started_.find(node);
  return started == started_.end() ? now : std::max(now, started->second.ready);
}

void ElasticNodes::note_running(NodeId node) {
  if (!any() || states_[node] != State::kOff) return;
  states_[node] = State::kOn;
  started_[node] = {};
}

void ElasticNodes::stop_idle(Time now, std::vector<PowerChange>& changes) {
  next_stop_ = kNever;
  for (auto entry = started_.begin(); entry != started_.end();) {
    auto& [node, started] = *entry;
    // Even without a timeout, a node outlasts this moment, in which the global agent may still send it work.
    const Time delay = std::max<Time>(group_of(node).idle_timeout, 1);
    started.stops = nodes_.running(node) > 0 ? kNever : std::min(started.stops, time_after(now, delay));
    if (started.stops > now) {
      next_stop_ = std::min(next_stop_, started.stops);
      ++entry;
      continue;
    }
    states_[node] = State::kOff;
    changes.push_back({node, /*parked=*/true});
    entry = started_.erase(entry);
  }
}

}  // namespace fedsched
