#include "global/rules/dispatch_rules.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {
namespace {

/// A round looks at no more classes, starving jobs or forced jobs than this, so its cost is bounded.
constexpr std::size_t kMostSeen = 64;

}  // namespace

DispatchRules::DispatchRules(const QueueLedger& ledger, std::vector<JobRank> views, std::size_t clusters,
                             bool reserves)
    : ledger_(ledger),
      views_(std::move(views)),
      reserves_(reserves),
      all_(views_),
      none_(views_),
      claims_(clusters),
      queued_(clusters) {}

void DispatchRules::divide(std::span<const ClusterView> clusters) {
  if (std::exchange(divided_, true)) return;
  for (const RoutedJob* job : all_.by_arrival())
    classes_.try_emplace(class_of(*job), views_).first->second.add(*job);
  for (ClusterId id = 0; id < clusters.size(); ++id) {
    for (const auto& [key, job] : clusters[id].queued()) note_assign(*job, id);
  }
}

DispatchRules::Class DispatchRules::class_of(const RoutedJob& job) const {
  Class key{priority_tier(job.job->priority), job.queue, 0};
  const Amounts quota = to_amounts(ledger_.spec(job.queue).quota);
  for (std::size_t r = 0; r < kResourceCount; ++r) {
    if (job.profile.first_demand[r] > 0 && quota[r] < static_cast<double>(kUnlimited)) key.limited |= 1U << r;
  }
  return key;
}

void DispatchRules::hold(const RoutedJob& job) {
  all_.add(job);
  if (job.stranded) return;
  if (job.starving) starving_[job.id()] = &job;
  if (divided_) classes_.try_emplace(class_of(job), views_).first->second.add(job);
}

void DispatchRules::release(const RoutedJob& job) {
  all_.remove(job.id());
  if (job.stranded) return;
  if (job.starving) starving_.erase(job.id());
  if (!divided_) return;
  HeldJobs& jobs = classes_.at(class_of(job));
  jobs.remove(job.id());
  if (jobs.empty()) emptied_.push_back(class_of(job));
}

ClusterId DispatchRules::target_for(const RoutedJob& job, ClusterId chosen, bool contested,
                                    std::span<const ClusterView> clusters) const {
  // With jobs on their way there, a view's rooms err on the low side. A preference then goes by the totals.
  const auto starts_it = [&](ClusterId id) {
    const ClusterView& cluster = clusters[id];
    return is_open_to(cluster, job) ||
           (!cluster.up_to_date() && is_open(cluster) && job.profile.first_tasks.empty() &&
            (job.profile.first_demand - cluster.unreserved()).largest() <= 0);
  };
  if (std::ranges::count(job.preferred, chosen) > 0 && starts_it(chosen)) return chosen;
  if (const auto found = std::ranges::find_if(job.preferred, starts_it); found != job.preferred.end())
    return *found;
  if (!contested || is_open_to(clusters[chosen], job)) return chosen;
  if (const std::optional<ClusterId> open = open_cluster_for(job, clusters)) return *open;
  // Else one cluster could run out of the class, and serve others, while it piles up in another.
  const auto supply = [&](ClusterId id) {
    return dominant_share(queued_with_right(class_of(job), id), clusters[id].capacity());
  };
  const ClusterId neediest = *std::ranges::min_element(*job.eligible, {}, supply);
  return supply(chosen) >= supply(neediest) + 1 ? neediest : chosen;
}

void DispatchRules::note_assign(const RoutedJob& job, ClusterId cluster) {
  if (!divided_) return;
  Queued& queued = queued_[cluster][{priority_tier(job.job->priority), job.queue}];
  queued.demand += job.profile.first_demand;
  ++queued.jobs;
}

void DispatchRules::note_dequeue(const RoutedJob& job, ClusterId cluster) {
  if (forced_.erase(job.id()) > 0) std::erase(claims_[cluster], &job);
  if (!divided_) return;
  const auto queued = queued_[cluster].find({priority_tier(job.job->priority), job.queue});
  queued->second.demand -= job.profile.first_demand;
  if (--queued->second.jobs == 0) queued_[cluster].erase(queued);
}

std::vector<const DispatchRules::Classes::value_type*> DispatchRules::classes_in_order() const {
  std::vector<const Classes::value_type*> line;
  for (const auto& entry : classes_) {
    if (line.size() >= kMostSeen && entry.first.tier != line.back()->first.tier) break;
    if (!entry.second.empty()) line.push_back(&entry);
  }
  std::ranges::sort(line, {}, [&](const Classes::value_type* entry) {
    return std::tuple(entry->first.tier, ledger_.weighted_share(entry->first.queue),
                      entry->second.oldest().id());
  });
  return line;
}

const RoutedJob* DispatchRules::first() const {
  if (!divided_) return all_.empty() ? nullptr : &all_.first();
  for (const Classes::value_type* entry : classes_in_order()) {
    if (!over_quota(entry->first)) return &entry->second.first();
  }
  return nullptr;
}

void DispatchRules::route(Router& router, DispatchContext& context) {
  for (const Class& key : emptied_) {
    if (const auto entry = classes_.find(key); entry != classes_.end() && entry->second.empty())
      classes_.erase(entry);
  }
  emptied_.clear();
  if (claim_for_starving(context) || move_to_room(context)) return;
  if (divided_) {
    route_classes(router, context);
  } else if (!reserves_ || !router.reads_rooms() || !claim_for_first(all_, context)) {
    router.route(context);
  }
}

void DispatchRules::route_classes(Router& router, DispatchContext& context) {
  const std::size_t before = context.command_count();
  const std::vector<const Classes::value_type*> line = classes_in_order();
  const RoutedJob* passed_over = nullptr;
  for (const Classes::value_type* entry : line) {
    const auto& [key, jobs] = *entry;
    if (over_quota(key)) continue;
    const bool may_overtake =
        passed_over != nullptr && first_startable(jobs, context.clusters(), is_open) != nullptr;
    if (may_overtake && claim(*passed_over, context)) return;
    if (reserves_ && router.reads_rooms() && claim_for_first(jobs, context)) return;
    const bool contested = entry != line.back() ||
                           (line.size() > 1 && line[line.size() - 2]->first.tier == key.tier) ||
                           has_queued_rival(key);
    context.run_router(router, jobs, contested);
    // A router that sends every job at once goes on, so that the clusters get all classes together.
    if (jobs.empty()) continue;
    if (context.command_count() > before) return;
    // A router may hold a job back from free room only if no other class could take that room.
    const RoutedJob* const startable =
        entry != line.back() ? first_startable(jobs, context.clusters(), is_open) : nullptr;
    if (startable != nullptr) {
      context.send(*startable,
                   open_cluster_for(*startable, context.clusters()).value_or(startable->eligible->front()));
      return;
    }
    if (passed_over == nullptr) passed_over = &jobs.first();
  }
  if (context.command_count() > before) return;
  for (const Classes::value_type* entry : line) join_queues(*entry, context);
  if (context.command_count() > before) return;
  context.run_router(router, none_, /*contested=*/false);  // it may recall
}

bool DispatchRules::claim_for_starving(DispatchContext& context) {
  if (starving_.empty()) return false;
  // A cluster that is claimed against the oldest is so against all, which saves trying each.
  ClusterId unclaimed = 0;
  while (unclaimed < claims_.size() && is_claimed(unclaimed, *starving_.begin()->second)) ++unclaimed;
  if (unclaimed == claims_.size()) return false;
  std::size_t seen = 0;
  for (auto entry = starving_.begin(); entry != starving_.end() && seen++ < kMostSeen; ++entry) {
    if (claim(*entry->second, context)) return true;
  }
  return false;
}

bool DispatchRules::claim_for_first(const HeldJobs& jobs, DispatchContext& context) {
  const RoutedJob* const startable = first_startable(jobs, context.clusters(), is_open);
  return startable != nullptr && startable != &jobs.first() && claim(jobs.first(), context);
}

bool DispatchRules::claim(const RoutedJob& job, DispatchContext& context) {
  const std::span<const ClusterView> clusters = context.clusters();
  const std::optional<ClusterId> target = cheapest_cluster(job, [&](ClusterId id) -> std::optional<double> {
    if (is_claimed(id, job)) return std::nullopt;
    if (is_open_to(clusters[id], job)) return -1;
    return dominant_share(clusters[id].outstanding_work(context.now()), clusters[id].capacity());
  });
  if (!target) return false;
  const ClusterId cluster = force(job, *target, context);
  claims_[cluster].push_back(&job);
  return true;
}

bool DispatchRules::is_claimed(ClusterId cluster, const RoutedJob& job) const {
  return std::ranges::any_of(claims_[cluster],
                             [&](const RoutedJob* other) { return other->tier() <= job.tier(); });
}

ClusterId DispatchRules::force(const RoutedJob& job, ClusterId cluster, DispatchContext& context) {
  const ClusterId target = context.force_send(job, cluster);
  forced_[job.id()] = {&job, target};
  return target;
}

// A job was forced to its cluster on a guess. If another cluster has room for it first, it goes there, but
// only once.
bool DispatchRules::move_to_room(DispatchContext& context) {
  if (forced_.empty() || context.open_recalls() > 0) return false;
  const std::span<const ClusterView> clusters = context.clusters();
  std::size_t seen = 0;
  for (auto& [id, forced] : forced_) {
    if (seen++ == kMostSeen) break;
    if (forced.moved || !clusters[forced.cluster].up_to_date() || !clusters[forced.cluster].connected() ||
        context.unstarted_at(id, forced.cluster) == nullptr)
      continue;
    const std::optional<ClusterId> target = open_cluster_for(*forced.job, clusters);
    if (!target || *target == forced.cluster) continue;
    forced.moved = true;
    context.move(*forced.job, *target);
    return true;
  }
  return false;
}

std::optional<double> DispatchRules::contest(const Class& key, ClusterId id,
                                             const ClusterView& cluster) const {
  bool outranks = false;
  Amounts reported;
  for (const auto& [queue, load] : ledger_.loads(id)) {
    if (!load.waits) continue;
    const Tier lowest = priority_tier(load.lowest_priority);
    if (lowest > key.tier || (lowest == key.tier && queue != key.queue)) {
      outranks = true;
    } else {
      reported += load.ready;
    }
  }
  if (!outranks) return std::nullopt;
  return std::max(dominant_share(reported, cluster.capacity()),
                  dominant_share(queued_with_right(key, id), cluster.capacity()));
}

bool DispatchRules::has_queued_rival(const Class& key) const {
  return std::ranges::any_of(queued_, [&](const auto& classes) {
    return std::any_of(classes.lower_bound({key.tier, 0}), classes.end(),
                       [&](const auto& other) { return other.first != std::pair(key.tier, key.queue); });
  });
}

Amounts DispatchRules::queued_with_right(const Class& key, ClusterId cluster) const {
  Amounts demand;
  for (const auto& [other, queued] : queued_[cluster]) {
    if (other.first > key.tier) break;
    if (other.first < key.tier || other.second == key.queue) demand += queued.demand;
  }
  return demand;
}

// A cluster serves its own queue before it hears from the global agent, and may empty all at once. So it gets
// up to a cluster's worth of the more entitled jobs.
void DispatchRules::join_queues(const Classes::value_type& jobs, DispatchContext& context) {
  const std::span<const ClusterView> clusters = context.clusters();
  while (!jobs.second.empty()) {
    const RoutedJob* job = nullptr;
    ClusterId target = 0;
    double lowest = 1;
    for (ClusterId id = 0; id < clusters.size(); ++id) {
      const std::optional<double> share = contest(jobs.first, id, clusters[id]);
      if (!share || *share >= lowest) continue;
      const RoutedJob* const first = jobs.second.first_that_fits(
          clusters[id].hello().shapes,
          [&](const RoutedJob& each, const Resources& /*demand*/) { return each.may_go_to(id); });
      if (first == nullptr) continue;
      job = first;
      target = id;
      lowest = *share;
    }
    if (job == nullptr) return;
    force(*job, target, context);
  }
}

}  // namespace fedsched
