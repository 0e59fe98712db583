#include "global/rules/rivalry.hpp"

#include <algorithm>

namespace fedsched {

void Rivalry::count(const RoutedJob& job, int sign) {
  const auto entry = unstarted_.try_emplace(class_of(job)).first;
  entry->second += sign;
  if (entry->second == 0) unstarted_.erase(entry);
}

void Rivalry::count_in(ClusterId cluster, const RoutedJob& job, int sign) {
  if (cluster >= waiting_.size()) waiting_.resize(cluster + 1);
  const auto entry = waiting_[cluster].try_emplace(class_of(job)).first;
  entry->second.demand += job.profile.first_demand * sign;
  entry->second.jobs += sign;
  if (entry->second.jobs == 0) waiting_[cluster].erase(entry);
}

bool Rivalry::has_rival(const RoutedJob& job) const {
  const Class own = class_of(job);
  return std::any_of(unstarted_.lower_bound({own.first, 0}), unstarted_.end(),
                     [&](const auto& other) { return other.first != own; });
}

double Rivalry::supply(ClusterId cluster, const Resources& capacity, const Class& own) const {
  if (cluster >= waiting_.size()) return 0;
  const std::map<Class, Waiting>& classes = waiting_[cluster];
  const auto same = classes.find(own);
  Amounts demand = same != classes.end() ? same->second.demand : Amounts();
  for (auto other = classes.begin(); other != classes.end() && other->first.first < own.first; ++other)
    demand += other->second.demand;
  return dominant_share(demand, capacity);
}

ClusterId Rivalry::even_out(const RoutedJob& job, ClusterId chosen,
                            std::span<const ClusterView> clusters) const {
  const auto supply_in = [&](ClusterId id) { return supply(id, clusters[id].capacity(), class_of(job)); };
  if (supply_in(chosen) < 1) return chosen;
  const ClusterId neediest = *std::ranges::min_element(*job.eligible, {}, supply_in);
  return supply_in(chosen) >= supply_in(neediest) + 1 ? neediest : chosen;
}

// A job that is there only for its reservation has been promised its room, and takes no more than that.
// It is a rival only of a queue with a lower share, which has the better right to that room.
bool Rivalry::has_rival_in(ClusterId cluster, const Class& own) const {
  const std::set<Class>& waiting = ledger_.waiting_in(cluster);
  for (auto other = waiting.rbegin(); other != waiting.rend() && other->first >= own.first; ++other) {
    if (other->first > own.first) return true;
    if (*other == own) continue;
    if (ledger_.shares()[own.second] + kShareTolerance < ledger_.shares()[other->second]) return true;
    Amounts unclaimed = ledger_.load(cluster, other->second).ready;
    for (const RoutedJob* claim : claims_.in(cluster)) {
      if (claim->queue == other->second) unclaimed -= claim->profile.first_demand;
    }
    if (unclaimed.largest() > 0) return true;
  }
  return false;
}

void Rivalry::join_queues(const JobLine& held, DispatchContext& context) const {
  const std::span<const ClusterView> clusters = context.clusters();
  for (std::size_t before = held.size() + 1; !held.empty() && held.size() < before;) {
    before = held.size();
    for (const RoutedJob* job : held.fronts()) {
      const Class own = class_of(*job);
      const std::optional<ClusterId> target =
          cheapest_cluster(*job, [&](ClusterId id) -> std::optional<double> {
            if (!has_rival_in(id, own)) return std::nullopt;
            double share = supply(id, clusters[id].capacity(), own);
            // The queue's started jobs there compete too, unless some are of a lower priority.
            if (const QueueLoad& load = ledger_.load(id, job->queue);
                load.lowest_priority >= job->job->priority)
              share = std::max(share, dominant_share(load.ready, clusters[id].capacity()));
            if (share >= 1) return std::nullopt;
            return clusters[id].has_room_for(*job) ? share - 1 : share;
          });
      if (target) context.force_send(*job, *target, Purpose::kRun);
    }
  }
}

}  // namespace fedsched
