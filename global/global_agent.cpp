#include "global/global_agent.hpp"

#include <algorithm>

#include "global/refusal.hpp"

namespace fedsched {

GlobalAgent::GlobalAgent(std::vector<Hello> clusters, std::unique_ptr<Router> router,
                         std::unique_ptr<Order> order, std::unique_ptr<Controller> controller)
    : router_(std::move(router)),
      order_(std::move(order)),
      held_(router_->views()),
      advised_(clusters.size()) {
  if (controller) control_.emplace(std::move(controller));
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

  constexpr std::size_t kArrivalsKept = 16;
  if (arrivals_.empty() || job->submit > arrivals_.back()) arrivals_.push_back(job->submit);
  if (arrivals_.size() > kArrivalsKept) arrivals_.pop_front();

  const auto [entry, added] = jobs_.try_emplace(job->id);
  require(added, "a job is submitted once");
  const auto number = static_cast<std::uint32_t>(eligibilities_.size());
  const auto eligibility = eligibilities_.try_emplace(std::move(eligible), number).first;
  RoutedJob& routed = entry->second.routed;
  routed.profile = profile_of(*job);
  routed.job = std::move(job);
  routed.eligible = &eligibility->first;
  routed.eligibility = eligibility->second;
  routed.size = dominant_share(routed.profile.work, capacity_);
  routed.rank = order_->rank({.work = routed.size,
                              .path = to_seconds(routed.profile.critical_path),
                              .demand = shares(routed.profile.first_shapes.front(), capacity_) *
                                        static_cast<double>(clusters_.size())});
  held_.add(routed);
  return std::nullopt;
}

void GlobalAgent::receive(ClusterId cluster, const Report& report) {
  clusters_.at(cluster).update(report);
  cluster_fell_back_ |= report.fell_back;
  for (const JobId id : report.returned) {
    Tracked& job = tracked_at(id, cluster);
    require(job.stage == Stage::kRecalled, "a cluster returns only recalled jobs");
    job.stage = Stage::kHeld;
    --open_recalls_;
    clusters_[cluster].note_dequeue(job.routed);
    held_.add(job.routed);
  }
  for (const JobId id : report.started) {
    Tracked& job = tracked_at(id, cluster);
    if (job.stage == Stage::kRecalled) --open_recalls_;  // it came too late

    job.stage = Stage::kStarted;
    job.started = report.summary.time;
    clusters_[cluster].note_dequeue(job.routed);
  }
  for (const Remainder& remainder : report.evicted) {
    Tracked& job = tracked_at(remainder.job, cluster);
    require(job.stage == Stage::kStarted && job.migration, "a cluster evicts only on request");
    job.stage = Stage::kHeld;
    job.remaining = remainder.instances;
    held_.add(job.routed);
    migrating_.emplace_back(remainder.job, job.migration.value_or(cluster));
    ++migrated_;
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
  if (order_->plans()) {
    const Outlook current = outlook();
    for (ClusterId id = 0; id < clusters_.size(); ++id) {
      if (!clusters_[id].idle()) advise(id, current);
    }
  }
  for (const auto& [id, target] : migrating_) send(jobs_.at(id).routed, target);
  migrating_.clear();
  router_->route(*this);
  if (dispatches_.empty() && !held_.empty() && federation_idle()) break_idleness();
  if (control_ && dispatches_.empty()) control_->run(*this, !jobs_.empty());
  return dispatches_;
}

Counts GlobalAgent::counts() const {
  Counts result = control_ ? control_->counts() : Counts();
  result[Count::kMigrated] = migrated_;
  router_->count(result);
  return result;
}

void GlobalAgent::command(ClusterId cluster, Command command) {
  clusters_[cluster].note_command();
  dispatches_.push_back({cluster, std::move(command)});
}

std::optional<Time> GlobalAgent::migrate(ClusterId from, ClusterId to) {
  Tracked* latest = nullptr;
  for (auto& [id, job] : jobs_) {
    if (job.stage != Stage::kStarted || job.cluster != from || job.migration ||
        !std::ranges::binary_search(*job.routed.eligible, to))
      continue;
    if (latest == nullptr || std::pair(job.started, id) > std::pair(latest->started, latest->routed.id()))
      latest = &job;
  }
  if (latest == nullptr) return std::nullopt;
  latest->migration = to;
  command(from, Evict{latest->routed.id()});
  return latest->started;
}

void GlobalAgent::scale(ClusterId cluster, const Scale& change) { command(cluster, change); }

Outlook GlobalAgent::outlook() const {
  Amounts work = held_.work();
  for (const ClusterView& cluster : clusters_) work += cluster.outstanding_work(now_);
  // They are still coming unless the pause has lasted half as long as the latest arrivals took.
  const bool arriving =
      !arrivals_.empty() && now_ - arrivals_.back() < (arrivals_.back() - arrivals_.front()) / 2;
  return {dominant_share(work, capacity_), arriving};
}

void GlobalAgent::advise(ClusterId cluster, const Outlook& outlook) {
  Outlook& heard = advised_[cluster];
  if (!has_moved(heard.horizon_seconds, outlook.horizon_seconds) && heard.arriving == outlook.arriving)
    return;
  heard = outlook;
  command(cluster, outlook);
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
  require(held_.find(job.id()) != nullptr, "a router sends only held jobs");
  Tracked& tracked = jobs_.at(job.id());
  require(std::ranges::binary_search(*tracked.routed.eligible, cluster),
          "a router picks an eligible cluster");
  if (order_->plans() && clusters_[cluster].idle()) advise(cluster, outlook());
  held_.remove(job.id());
  tracked.stage = Stage::kSent;
  tracked.cluster = cluster;
  clusters_[cluster].note_assign(tracked.routed);
  dispatches_.push_back({cluster, Assign{tracked.routed.job, tracked.remaining}});
}

void GlobalAgent::recall(const RoutedJob& job) {
  Tracked& tracked = jobs_.at(job.id());
  require(tracked.stage == Stage::kSent, "a router recalls only unstarted jobs");
  tracked.stage = Stage::kRecalled;
  ++open_recalls_;
  command(tracked.cluster, Recall{job.id()});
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
