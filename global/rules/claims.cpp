#include "global/rules/claims.hpp"

#include <algorithm>

namespace fedsched {
namespace {

/// A claim moves only to gain more than this, which spares the inquiries for reservations that come soon.
constexpr Time kLeastGain = 60 * kSecond;

Time time_of(const std::vector<PlannedStart>& starts, JobId job) {
  const auto found = std::ranges::find(starts, job, &PlannedStart::job);
  return found != starts.end() ? found->time : kNever;
}

}  // namespace

void Claims::renew(ClusterId cluster) {
  if (cluster == clusters_.size()) clusters_.emplace_back();
  clusters_[cluster].asked.clear();
}

void Claims::add(const RoutedJob& job, ClusterId cluster) {
  std::erase_if(clusters_[cluster].jobs, [&](const RoutedJob* other) { return other->pool == job.pool; });
  clusters_[cluster].jobs.push_back(&job);
}

bool Claims::is_taken(ClusterId cluster, const ClusterView& view, const RoutedJob& job) const {
  return std::ranges::any_of(in(cluster), [&](const RoutedJob* other) {
    return other->pool == job.pool && other->tier() <= job.tier() && view.in_service() &&
           std::ranges::count(view.stuck(), other->id()) == 0;
  });
}

bool Claims::any_ahead_of(const RoutedJob& job, std::span<const ClusterView> clusters) const {
  for (ClusterId id = 0; id < clusters.size(); ++id) {
    if (is_taken(id, clusters[id], job)) return true;
  }
  return false;
}

bool Claims::make(const RoutedJob& job, DispatchContext& context) const {
  const std::optional<ClusterId> target = cheapest_cluster(job, [&](ClusterId id) -> std::optional<double> {
    const ClusterView& cluster = context.clusters()[id];
    if (is_taken(id, cluster, job)) return std::nullopt;
    if (cluster.has_room_for(job)) return -1;
    return dominant_share(cluster.outstanding_work(context.now()), cluster.capacity());
  });
  if (target) context.force_send(job, *target, Purpose::kReserve);
  return target.has_value();
}

bool Claims::improve(DispatchContext& context) {
  if (context.open_recalls() > 0) return false;
  for (InCluster& cluster : clusters_) cluster.to_ask.clear();
  for (ClusterId home = 0; home < clusters_.size(); ++home) {
    for (const RoutedJob* job : in(home)) {
      if (move_if_sooner(*job, home, context)) return true;
    }
  }
  bool has_asked = false;
  for (ClusterId id = 0; id < clusters_.size(); ++id) has_asked |= inquire(id, context);
  return has_asked;
}

bool Claims::move_if_sooner(const RoutedJob& job, ClusterId home, DispatchContext& context) {
  const std::span<const ClusterView> clusters = context.clusters();
  const Time reserved = time_of(clusters[home].rooms().reservations(), job.id());
  // A job that its quota holds back would get no reservation elsewhere either.
  if (reserved == kNever && (job.firm || ledger_.spec(job.queue).quota != kNoQuota)) return false;
  const Time to_beat = reserved - kLeastGain;
  if (to_beat <= context.now() || job.stranded || !context.movable_from(job)) return false;
  const std::optional<ClusterId> target = cheapest_cluster(job, [&](ClusterId id) -> std::optional<double> {
    if (id == home || is_taken(id, clusters[id], job)) return std::nullopt;
    clusters_[id].to_ask.push_back(&job);
    const Time offer = time_of(clusters[id].offers(), job.id());
    return offer < to_beat ? std::optional(to_seconds(offer)) : std::nullopt;
  });
  return target && context.move(job, *target, Purpose::kReserve);
}

bool Claims::inquire(ClusterId cluster, DispatchContext& context) {
  InCluster& own = clusters_[cluster];
  const auto subject_of = [](const RoutedJob* job) { return std::pair(job->id(), job->tier()); };
  const ClusterView& view = context.clusters()[cluster];
  if (std::ranges::equal(own.to_ask, own.asked, {}, subject_of) || !view.connected() ||
      !view.hello().is_current)
    return false;
  Inquiry inquiry;
  own.asked.clear();
  for (const RoutedJob* job : own.to_ask) {
    own.asked.push_back(subject_of(job));
    inquiry.subjects.push_back({with_only(*job->job, job->first_unit()), job->tier()});
  }
  context.tell(cluster, std::move(inquiry));
  return true;
}

}  // namespace fedsched
