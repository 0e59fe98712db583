#include "global/rules/dispatch_rules.hpp"

#include <algorithm>
#include <utility>

#include "global/rules/bursting.hpp"

namespace fedsched {
namespace {

/// How many seconds the job would take in a cluster that can start it. If not all its first instances fit,
/// the rest wait for the work that is there.
double time_in(const ClusterView& cluster, const RoutedJob& job, Time now) {
  Amounts work = job.profile.work;
  if ((job.profile.first_demand - cluster.unreserved()).largest() > 0) work += cluster.outstanding_work(now);
  return std::max(to_seconds(job.profile.critical_path), dominant_share(work, cluster.usable()));
}

}  // namespace

DispatchRules::DispatchRules(const QueueLedger& ledger, std::vector<JobRank> views, std::size_t clusters)
    : ledger_(ledger),
      held_(
          ledger.shares(), [&ledger](const RoutedJob& job) { return !ledger.is_exhausted_for(job); },
          std::move(views)),
      waiting_(ledger.shares(), [](const RoutedJob& /*job*/) { return true; }),
      claims_(ledger, clusters),
      rivalry_(ledger, claims_) {}

void DispatchRules::hold(const RoutedJob& job) {
  held_.add(job);
  rivalry_.count(job, 1);
}

void DispatchRules::note_sent(const RoutedJob& job, ClusterId cluster, Purpose purpose) {
  held_.remove(job.id());
  sent_pieces_ += is_piece(job.id()) ? 1 : 0;
  rivalry_.count_in(cluster, job, 1);
  if (purpose == Purpose::kReserve) claims_.add(job, cluster);
}

void DispatchRules::release(const RoutedJob& job, std::optional<ClusterId> cluster) {
  rivalry_.count(job, -1);
  (cluster ? waiting_ : held_).remove(job.id());
  if (!cluster) return;
  sent_pieces_ -= is_piece(job.id()) ? 1 : 0;
  rivalry_.count_in(*cluster, job, -1);
  claims_.remove(job, *cluster);
}

void DispatchRules::revise(RoutedJob& job, ClusterId cluster, const std::function<void(RoutedJob&)>& change) {
  const bool was_held = held_.remove(job.id());
  const bool was_waiting = waiting_.remove(job.id());
  change(job);
  if (was_held) held_.add(job);
  if (was_waiting) note_waiting(job, cluster);
}

void DispatchRules::route(Router& router, const Order& order, DispatchContext& context) {
  const std::span<const ClusterView> clusters = context.clusters();
  const std::size_t before = context.command_count();
  const bool late = router.binding() == Binding::kLate;
  const RoutedJob* next = nullptr;
  const bool looks_for_next = router.binding() != Binding::kBlind && !held_.empty();
  const bool may_move = !waiting_.empty() && (late || sent_pieces_ > 0);
  if (looks_for_next || may_move) find_open_room(clusters);
  if (looks_for_next)
    next = held_.first_that_fits(
        open_, [&](const RoutedJob& job) { return window_in(clusters, job, RoomUse::kOpen); });
  if (may_move && move_to_room(next, /*only_pieces=*/!late, context)) return;
  if (late ? claims_.improve(context) : move_stuck_job(context)) return;
  const RoutedJob* const first_to_fit = next;
  if (protect_overdue(next, order, context) || protect_heads(next, order, context)) return;

  if (next != nullptr) {
    context.run_router(router,
                       {held_, next, next == first_to_fit ? Turn::Kind::kStartable : Turn::Kind::kAlone});
    if (late && context.command_count() == before)
      context.force_send(*next, open_cluster_for(*next, clusters).value_or(next->eligible->front()),
                         Purpose::kRun);
  }
  // A router that sends every job at once goes on, so that the clusters get all priorities and queues
  // together.
  for (bool again = next == nullptr; again;) {
    const Turn turn(held_, held_.first(), Turn::Kind::kWaiting);
    const std::size_t held = held_.size();
    context.run_router(router, turn);
    again = router.binding() == Binding::kBlind && held_.size() < held && !held_.empty() && turn.empty();
  }
  if (context.command_count() == before) rivalry_.join_queues(held_, context);
  if (context.command_count() == before && !held_.empty()) send_neglected_job(late, context);
}

void DispatchRules::send_neglected_job(bool late, DispatchContext& context) const {
  const bool is_idle = context.federation_idle();
  const RoutedJob* const job = is_idle || !late ? held_.first() : nullptr;
  if (job == nullptr || !(is_idle || rivalry_.has_rival(*job))) return;
  const std::span<const ClusterView> clusters = context.clusters();
  const auto time_on = [&](ClusterId id) {
    return dominant_share(job->profile.work, clusters[id].capacity());
  };
  const std::optional<ClusterId> target =
      is_idle ? *std::ranges::min_element(*job->eligible, {}, time_on) : open_cluster_for(*job, clusters);
  if (target) context.force_send(*job, *target, Purpose::kRun);
}

void DispatchRules::find_open_room(std::span<const ClusterView> clusters) {
  const Tier tier = std::min(held_.first_tier(), waiting_.first_tier());
  open_.for_any_job.clear();
  open_.for_whole_jobs.clear();
  open_.has_backlog = false;
  for (const ClusterView& cluster : clusters) {
    cluster.add_rooms_to(open_.for_any_job, tier, RoomUse::kUnneeded);
    if (!cluster.rooms().has_backlog()) continue;
    open_.has_backlog = true;
    cluster.add_rooms_to(open_.for_whole_jobs, tier, RoomUse::kOpen);
  }
}

bool DispatchRules::move_to_room(const RoutedJob* next, bool only_pieces, DispatchContext& context) {
  if (context.open_recalls() > 0) return false;
  const std::span<const ClusterView> clusters = context.clusters();
  const RoutedJob* const job = waiting_.first_that_fits(open_, [&](const RoutedJob& each) {
    if (only_pieces && !is_piece(each.id())) return kNoRoom;
    const std::optional<ClusterId> home = context.movable_from(each);
    const Time window = home ? window_in(clusters, each, RoomUse::kOpen) : kNoRoom;
    // A job that has as much room at home waits there for something else, such as its quota.
    return window != kNoRoom && window > clusters[*home].window(each, RoomUse::kUnreserved) ? window
                                                                                            : kNoRoom;
  });
  if (job == nullptr || (next != nullptr && held_.precedes(*next, *job) && !claims_.has(*job))) return false;
  return context.move(*job, open_cluster_for(*job, clusters).value_or(job->eligible->front()), Purpose::kRun);
}

bool DispatchRules::move_stuck_job(DispatchContext& context) {
  const std::span<const ClusterView> clusters = context.clusters();
  for (ClusterId home = 0; home < clusters.size() && context.open_recalls() == 0; ++home) {
    for (const JobId id : clusters[home].stuck()) {
      const RoutedJob* const job = context.unstarted_at(id, home);
      if (job == nullptr || job->stranded || !context.movable_from(*job)) continue;
      const std::optional<ClusterId> target = open_cluster_for(*job, clusters);
      if (target && *target != home) return context.move(*job, *target, Purpose::kRun);
    }
  }
  return false;
}

// A priority, a queue or a user's own `max_wait` protects a head in each cluster that has no claim ahead of
// it. The order and the default `max_wait` protect only one job of each pool at a time.
bool DispatchRules::protect_heads(const RoutedJob*& next, const Order& order, DispatchContext& context) {
  if (next == nullptr && !is_starving(held_.first_tier())) return false;
  const std::span<const ClusterView> clusters = context.clusters();
  for (const RoutedJob* head : held_.heads(order.oldest_leads())) {
    if (next != nullptr ? !held_.precedes(*head, *next, order.oldest_leads()) : !head->starving) break;
    const bool by_rule =
        (head->starving && !head->paced) ||
        (next != nullptr && (head->job->priority > next->job->priority || head->queue != next->queue));
    if (!by_rule && (!(head->reserves || head->starving) || claims_.any_ahead_of(*head, clusters))) continue;
    if (next != nullptr && open_cluster_for(*head, clusters)) {
      next = head;
      break;
    }
    if (claims_.make(*head, context)) return true;
  }
  return false;
}

bool DispatchRules::protect_overdue(const RoutedJob*& next, const Order& order, DispatchContext& context) {
  if (next == nullptr || order.reranking() != Reranking::kWithBacklog) return false;
  const BacklogForecast backlog = context.forecast();
  if (!backlog.steady) return false;
  const std::span<const ClusterView> clusters = context.clusters();
  for (const RoutedJob* oldest : held_.heads(/*by_age=*/true)) {
    if (!held_.precedes(*oldest, *next, /*by_age=*/true)) break;
    // A job that starts bit by bit needs no drained nodes, and could keep all others waiting for long.
    if (oldest->job->submit >= next->job->submit || oldest->together_if_whole() == 0 ||
        claims_.any_ahead_of(*oldest, clusters))
      continue;
    const double share = dominant_share(oldest->profile.first_demand, capacity_of(clusters));
    if (context.now() - oldest->job->submit < order.patience(share, backlog.horizon_seconds)) continue;
    if (open_cluster_for(*oldest, clusters)) {
      next = oldest;
      break;
    }
    if (claims_.make(*oldest, context)) return true;
  }
  return false;
}

// What can start at once, or else half the cluster's share of what is left, which is guided self-scheduling:
// the parts shrink towards the end, so that no cluster is left with a long tail.
std::int32_t DispatchRules::part_for(const RoutedJob& piece, ClusterId cluster,
                                     const RoutingContext& context) {
  const std::span<const ClusterView> clusters = context.clusters();
  const std::int32_t left = piece.first_units_wanted();
  std::int64_t count = 0;
  if (clusters[cluster].is_open_to(piece)) {
    count = clusters[cluster].rooms().count_startable(context.now(), piece, left);
  } else {
    std::int64_t everywhere = 1;
    for (const ClusterId id : *piece.eligible)
      everywhere += clusters[id].ever_fitting(piece.first_task(), kMaxInstances);
    const std::int64_t here = clusters[cluster].ever_fitting(piece.first_task(), kMaxInstances);
    count = std::min(here, left * here / (2 * everywhere));
  }
  return static_cast<std::int32_t>(std::max<std::int64_t>(count, 1));
}

ClusterId DispatchRules::fair_target(const RoutedJob& job, ClusterId chosen, bool must_start,
                                     std::span<const ClusterView> clusters) const {
  if (is_piece(job.id()) && !clusters[chosen].is_open_to(job))
    chosen = open_cluster_for(job, clusters)
                 .value_or(*std::ranges::min_element(*job.eligible, {},
                                                     [&](ClusterId id) { return clusters[id].load(); }));
  if (rivalry_.has_rival(job) ? !clusters[chosen].is_open_to(job)
                              : must_start && !clusters[chosen].has_room_for(job)) {
    const std::optional<ClusterId> open = open_cluster_for(job, clusters);
    chosen = open ? *open : rivalry_.even_out(job, chosen, clusters);
  }
  return chosen;
}

ClusterId DispatchRules::target_for(const RoutedJob& job, ClusterId chosen, bool must_start,
                                    const RoutingContext& context) const {
  constexpr double kMostStretch = 2;
  const std::span<const ClusterView> clusters = context.clusters();
  chosen = fair_target(job, chosen, must_start, clusters);
  const auto time_if = [&](ClusterId id, RoomUse use) {
    return clusters[id].can_start(job, use) ? std::optional(time_in(clusters[id], job, context.now()))
                                            : std::nullopt;
  };
  const auto serves = [&](ClusterId id, RoomUse use) {
    const std::optional<double> time = time_if(id, use);
    return time && *time <= kMostStretch * time_in(clusters[chosen], job, context.now());
  };
  if (const ClusterId preferred = chosen; std::ranges::count(job.preferred, preferred) > 0) {
    chosen =
        cheapest_cluster(job, [&](ClusterId id) { return time_if(id, RoomUse::kOpen); }).value_or(chosen);
    if (serves(preferred, RoomUse::kOpen)) return preferred;
  }
  for (const ClusterId id : job.preferred) {
    if (serves(id, RoomUse::kOpen)) return id;
  }
  const std::optional<double> price =
      clusters[chosen].has_elastic_nodes() ? price_to_start(clusters[chosen], job) : std::nullopt;
  if (price > 0) {
    const auto if_cheaper = [&](ClusterId id) {
      const std::optional<double> other = price_to_start(clusters[id], job);
      return other && other < price && serves(id, RoomUse::kOpen) ? other : std::nullopt;
    };
    chosen = cheapest_cluster(job, if_cheaper).value_or(chosen);
  }

  const bool wants_gpus = job.profile.first_demand[2] > 0 || job.profile.work[2] > 0;
  if (wants_gpus || clusters[chosen].capacity().gpu == 0) return chosen;
  const auto off_gpus = [&](ClusterId id) -> std::int64_t {
    if (!serves(id, RoomUse::kOpenWithoutGpus)) return 0;
    return std::max<std::int64_t>(1, clusters[id].rooms().count(job.first_task(), job.profile.first_instances,
                                                                RoomUse::kOpenWithoutGpus));
  };
  const std::int64_t to_beat = off_gpus(chosen);
  if (to_beat == job.profile.first_instances) return chosen;
  // The cluster that keeps most instances off GPU nodes wins, and of those the least loaded.
  return cheapest_cluster(job,
                          [&](ClusterId id) -> std::optional<double> {
                            const std::int64_t count = off_gpus(id);
                            if (count <= to_beat) return std::nullopt;
                            return -static_cast<double>(count) - (1 / (2 + clusters[id].load()));
                          })
      .value_or(chosen);
}

}  // namespace fedsched
