#include "global/global_agent.hpp"

#include <algorithm>

#include "global/refusal.hpp"

namespace fedsched {

GlobalAgent::GlobalAgent(std::vector<Hello> clusters, std::unique_ptr<Router> router,
                         std::unique_ptr<Order> order)
    : router_(std::move(router)), order_(std::move(order)) {
  for (Hello& hello : clusters) {
    capacity_ += hello.capacity;
    clusters_.emplace_back(std::move(hello));
  }
}

std::optional<std::string> GlobalAgent::submit(JobPtr job) {
  std::vector<ClusterId> eligible;
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    if (clusters_[id].can_ever_hold(*job)) eligible.push_back(id);
  }
  if (eligible.empty()) return explain_refusal(*job, clusters_);

  const auto [entry, added] = jobs_.try_emplace(job->id);
  require(added, "a job is submitted once");
  const auto number = static_cast<std::uint32_t>(eligibilities_.size());
  const auto eligibility = eligibilities_.try_emplace(std::move(eligible), number).first;
  RoutedJob& routed = entry->second.routed;
  routed.profile = profile_of(*job);
  routed.job = std::move(job);
  routed.eligible = &eligibility->first;
  routed.eligibility = eligibility->second;
  routed.rank = order_->rank({.work = dominant_share(routed.profile.work, capacity_),
                              .path = to_seconds(routed.profile.critical_path)});
  held_.add(routed);
  return std::nullopt;
}

void GlobalAgent::receive(ClusterId cluster, const Report& report) {
  clusters_.at(cluster).update(report);
  for (const JobId id : report.returned) {
    Tracked& job = tracked_at(id, cluster);
    require(job.stage == Stage::kRecalled, "a cluster returns only recalled jobs");
    job.stage = Stage::kHeld;
    --open_recalls_;
    held_.add(job.routed);
  }
  for (const JobId id : report.started) {
    Tracked& job = tracked_at(id, cluster);
    if (job.stage == Stage::kRecalled) --open_recalls_;  // it came too late
    job.stage = Stage::kStarted;
  }
  for (const JobId id : report.finished) {
    require(tracked_at(id, cluster).stage == Stage::kStarted, "a job starts before it finishes");
    jobs_.erase(id);
  }
}

const std::vector<Dispatch>& GlobalAgent::decide(Time now) {
  now_ = now;
  wake_time_ = kNever;
  dispatches_.clear();
  router_->route(*this);
  if (dispatches_.empty() && !held_.empty() && federation_idle()) break_idleness();
  return dispatches_;
}

bool GlobalAgent::federation_idle() const { return std::ranges::all_of(clusters_, &ClusterView::idle); }

void GlobalAgent::break_idleness() {
  const RoutedJob& job = held_.first();
  const auto soonest = std::ranges::min_element(*job.eligible, {}, [&](ClusterId id) {
    return dominant_share(job.profile.work, clusters_[id].capacity());
  });
  send(job, *soonest);
}

const RoutedJob* GlobalAgent::unstarted_at(JobId job, ClusterId cluster) const {
  const auto found = jobs_.find(job);
  const bool waits =
      found != jobs_.end() && found->second.stage == Stage::kSent && found->second.cluster == cluster;
  return waits ? &found->second.routed : nullptr;
}

void GlobalAgent::send(const RoutedJob& job, ClusterId cluster) {
  require(held_.contains(job.id()), "a router sends only held jobs");
  Tracked& tracked = jobs_.at(job.id());
  require(std::ranges::binary_search(*tracked.routed.eligible, cluster),
          "a router picks an eligible cluster");
  held_.remove(job.id());
  tracked.stage = Stage::kSent;
  tracked.cluster = cluster;
  clusters_[cluster].note_assign(tracked.routed.profile);
  dispatches_.push_back({cluster, Assign{tracked.routed.job}});
}

void GlobalAgent::recall(const RoutedJob& job) {
  Tracked& tracked = jobs_.at(job.id());
  require(tracked.stage == Stage::kSent, "a router recalls only unstarted jobs");
  tracked.stage = Stage::kRecalled;
  ++open_recalls_;
  clusters_[tracked.cluster].note_recall();
  dispatches_.push_back({tracked.cluster, Recall{job.id()}});
}

void GlobalAgent::wake_at(Time time) {
  require(time > now_, "a router wakes in the future");
  wake_time_ = std::min(wake_time_, time);
}

GlobalAgent::Tracked& GlobalAgent::tracked_at(JobId job, ClusterId cluster) {
  const auto found = jobs_.find(job);
  require(found != jobs_.end() && found->second.stage != Stage::kHeld && found->second.cluster == cluster,
          "a cluster reports only on its own jobs");
  return found->second;
}

}  // namespace fedsched
