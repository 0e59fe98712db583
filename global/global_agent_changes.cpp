// The part of GlobalAgent for changes that no report brings: clusters that come and go, and jobs that leave
// early.
#include <algorithm>
#include <utility>

#include "global/global_agent.hpp"

namespace fedsched {

std::optional<std::string> GlobalAgent::refusal(const JobPtr& job) {
  RoutedJob routed;
  routed.job = job;
  return examine(routed);
}

void GlobalAgent::join(ClusterId cluster, Hello hello) {
  if (cluster == clusters_.size()) {
    clusters_.emplace_back(Hello());
    advised_.emplace_back();
    rules_.add_cluster();
  }
  capacity_ += hello.capacity - clusters_.at(cluster).capacity();
  clusters_[cluster].renew(std::move(hello));
  ledger_.renew(cluster, capacity_);
  advised_[cluster] = {};
  for (const auto& [key, job] : clusters_[cluster].queued()) jobs_.at(job->id()).command = 0;
  service_changed_ = true;
}

void GlobalAgent::disconnect(ClusterId cluster) {
  set_accepts(cluster, false);
  clusters_[cluster].disconnect();
  for (const auto& [key, routed] : clusters_[cluster].queued()) {
    Tracked& job = jobs_.at(routed->id());
    if (std::exchange(job.stage, Stage::kSent) == Stage::kRecalled) --open_recalls_;
  }
}

void GlobalAgent::vacate(ClusterId cluster) {
  clusters_.at(cluster).renew(clusters_[cluster].hello());
  clusters_[cluster].disconnect();
  ledger_.vacate(cluster);
}

void GlobalAgent::set_accepts(ClusterId cluster, bool accepts) {
  service_changed_ |= clusters_.at(cluster).accepts() != accepts;
  clusters_[cluster].set_accepts(accepts);
}

void GlobalAgent::set_policy(std::unique_ptr<Router> router, std::unique_ptr<Order> order,
                             std::unique_ptr<Controller> controller) {
  router_ = std::move(router);
  order_ = std::move(order);
  control_.reset();
  if (controller) control_.emplace(std::move(controller));
  cluster_fell_back_ = false;
}

void GlobalAgent::adopt(JobPtr job, ClusterId cluster, bool started) {
  Tracked& tracked = jobs_[job->id];
  RoutedJob& routed = tracked.routed;
  routed.job = std::move(job);
  // The rules may have changed since it was sent. If it no longer passes them, it stays where it is.
  (void)examine(routed);
  if (routed.eligible == nullptr) {
    set_eligible(routed, {cluster});
    routed.queue = ledger_.number_of(routed.job->queue).value_or(0);
  }
  routed.stranded = false;  // it is judged anew if it comes back
  if (needs_classes(routed)) rules_.divide(clusters_);
  routed.profile = profile_of(*routed.job);
  measure(routed);
  tracked.cluster = cluster;
  tracked.stage = started ? Stage::kStarted : Stage::kSent;
  if (started) return;
  clusters_[cluster].note_queued(routed);
  rules_.note_assign(routed, cluster);
  begin_wait(*routed.job);
}

void GlobalAgent::take_back(JobId id) {
  Tracked& job = jobs_.at(id);
  detach(job);
  reconsider(job.routed);
  measure(job.routed);
  hold_again(job);
}

void GlobalAgent::remove(JobId id) {
  Tracked& job = jobs_.at(id);
  detach(job);
  starvation_.end_wait(*job.routed.job);
  jobs_.erase(id);
}

void GlobalAgent::reconsider(RoutedJob& job) {
  if (!find_eligible(job)) job.stranded = true;
  if (job.stranded) rules_.divide(clusters_);
}

void GlobalAgent::review_eligibility() {
  std::vector<JobId> ids;
  ids.reserve(jobs_.size());
  for (const auto& [id, job] : jobs_) ids.push_back(id);
  std::ranges::sort(ids);
  for (const JobId id : ids) {
    Tracked& job = jobs_.at(id);
    if (job.stage == Stage::kHeld) {
      rules_.release(job.routed);
      reconsider(job.routed);
      measure(job.routed);
      rules_.hold(job.routed);
      continue;
    }
    reconsider(job.routed);
    if (job.stage == Stage::kSent && !job.routed.stranded && !job.routed.may_go_to(job.cluster))
      ask_back(job);
  }
}

void GlobalAgent::move_stuck() {
  // A summary can promise room that is not there, and the job would then go to and fro without a pause.
  constexpr Time kPause = 5 * kSecond;
  for (ClusterId home = 0; home < clusters_.size(); ++home) {
    for (const JobId id : clusters_[home].stuck()) {
      const RoutedJob* const job = unstarted_at(id, home);
      if (job == nullptr || job->stranded || !clusters_[home].connected()) continue;
      const auto target = std::ranges::find_if(*job->eligible, [&](ClusterId other) {
        return other != home && is_open_to(clusters_[other], *job);
      });
      Time& recalled = jobs_.at(id).recalled;
      if (target == job->eligible->end() || (recalled != kNever && now_ < recalled + kPause)) continue;
      recalled = now_;
      move(*job, *target);
      return;
    }
  }
}

}  // namespace fedsched
