#include "global/global_agent.hpp"

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "global/explanation.hpp"
#include "global/refusal.hpp"

namespace fedsched {

GlobalAgent::GlobalAgent(std::vector<Hello> clusters, std::unique_ptr<Router> router,
                         std::unique_ptr<Order> order, std::unique_ptr<Controller> controller,
                         const Rules& rules)
    : clusters_(std::make_move_iterator(clusters.begin()), std::make_move_iterator(clusters.end())),
      capacity_(capacity_of(clusters_)),
      router_(std::move(router)),
      order_(std::move(order)),
      max_wait_(rules.max_wait),
      ledger_(rules.queues, clusters_.size(), capacity_),
      rules_(ledger_, router_->views(), clusters_.size(), order_->reserves()),
      advised_(clusters_.size()) {
  if (controller) control_.emplace(std::move(controller));
  if (ledger_.has_quotas()) rules_.divide(clusters_);
}

bool GlobalAgent::find_eligible(RoutedJob& job) {
  std::vector<ClusterId> eligible;
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    if (clusters_[id].can_ever_hold(*job.job)) eligible.push_back(id);
  }
  if (eligible.empty()) return false;
  const auto is_out = [&](ClusterId id) { return !clusters_[id].in_service(); };
  job.stranded = std::ranges::all_of(eligible, is_out);
  if (!job.stranded) std::erase_if(eligible, is_out);
  job.preferred.clear();
  std::ranges::copy_if(eligible, std::back_inserter(job.preferred), [&](ClusterId id) {
    return std::ranges::count(job.job->preferred_clusters, clusters_[id].hello().name) > 0;
  });
  set_eligible(job, std::move(eligible));
  return true;
}

void GlobalAgent::set_eligible(RoutedJob& job, std::vector<ClusterId> eligible) {
  const auto number = static_cast<std::uint32_t>(eligibilities_.size());
  const auto eligibility = eligibilities_.try_emplace(std::move(eligible), number).first;
  job.eligible = &eligibility->first;
  job.eligibility = eligibility->second;
}

std::optional<std::string> GlobalAgent::examine(RoutedJob& job) {
  if (!find_eligible(job)) return explain_refusal(*job.job, clusters_);
  const std::optional<QueueLedger::Number> queue = ledger_.number_of(job.job->queue);
  if (!queue)
    return "its queue would be one more than the limit of " + std::to_string(kMaxQueues) +
           "; use a queue that exists";
  job.queue = *queue;
  return explain_excess(*job.job, ledger_.spec(*queue).quota);
}

void GlobalAgent::measure(RoutedJob& job) {
  job.size = dominant_share(job.profile.work, capacity_);
  job.rank = order_->rank(
      {.work = job.size,
       .path = to_seconds(job.profile.critical_path),
       .demand = shares(job.profile.first_shapes.front(), capacity_) * static_cast<double>(clusters_.size()),
       .arrival = static_cast<double>(job.id())});
}

std::optional<std::string> GlobalAgent::submit(JobPtr job) {
  const Job& own = *job;
  RoutedJob routed;
  routed.job = std::move(job);
  if (std::optional<std::string> refusal = examine(routed)) return refusal;
  if (needs_classes(routed)) rules_.divide(clusters_);

  constexpr std::size_t kArrivalsKept = 16;
  if (arrivals_.empty() || own.submit > arrivals_.back()) arrivals_.push_back(own.submit);
  if (arrivals_.size() > kArrivalsKept) arrivals_.pop_front();

  const auto [entry, added] = jobs_.try_emplace(own.id);
  require(added, "a job is submitted once");
  routed.profile = profile_of(own);
  measure(routed);
  rules_.hold(entry->second.routed = std::move(routed));
  begin_wait(own);
  return std::nullopt;
}

void GlobalAgent::receive(ClusterId cluster, const Report& report) {
  const bool was_in_service = clusters_.at(cluster).in_service();
  clusters_[cluster].update(report);
  service_changed_ |= clusters_[cluster].in_service() != was_in_service;
  if (rules_.divided()) ledger_.update(cluster, report);
  cluster_fell_back_ |= report.fell_back;
  for (const JobId id : report.returned) {
    Tracked& job = tracked_at(id, cluster);
    require(job.stage == Stage::kRecalled, "a cluster returns only recalled jobs");
    detach(job);
    hold_again(job);
  }
  for (const JobId id : report.started) {
    Tracked& job = tracked_at(id, cluster);
    detach(job);
    job.stage = Stage::kStarted;
    job.started = report.summary.time;
    job.destination.reset();
    job.routed.starving = false;
    starvation_.end_wait(*job.routed.job);
    starvation_.note_start(job.started, job.routed.job->submit);
  }
  for (const Remainder& remainder : report.evicted) {
    Tracked& job = tracked_at(remainder.job, cluster);
    require(job.stage == Stage::kStarted && job.destination, "a cluster evicts only on request");
    job.remaining = remainder.instances;
    hold_again(job);
  }
  for (const JobId id : report.finished) {
    require(tracked_at(id, cluster).stage == Stage::kStarted, "a job starts before it finishes");
    jobs_.erase(id);
  }
}

void GlobalAgent::detach(Tracked& job) {
  if (job.stage == Stage::kRecalled) --open_recalls_;
  if (job.stage == Stage::kHeld) {
    rules_.release(job.routed);
  } else if (job.stage != Stage::kStarted) {
    clusters_[job.cluster].note_dequeue(job.routed);
    rules_.note_dequeue(job.routed, job.cluster);
  }
}

void GlobalAgent::hold_again(Tracked& job) {
  if (job.stage == Stage::kStarted) begin_wait(*job.routed.job);
  if (job.stage == Stage::kStarted && job.destination) ++migrated_;
  if (const std::optional<ClusterId> to = std::exchange(job.destination, std::nullopt))
    moving_.emplace_back(job.routed.id(), *to);
  job.stage = Stage::kHeld;
  rules_.hold(job.routed);
}

const std::vector<Dispatch>& GlobalAgent::decide(Time now) {
  now_ = now;
  wake_time_ = kNever;
  dispatches_.clear();
  if (keeps_scorecards_) scorecards_.clear();
  for (ClusterView& cluster : clusters_) cluster.set_time(now);
  if (std::exchange(service_changed_, false)) review_eligibility();
  mark_starving();
  if (rules_.divided() && share_out()) return dispatches_;
  if (order_->plans()) {
    const BacklogForecast current = forecast();
    for (ClusterId id = 0; id < clusters_.size(); ++id) {
      if (!clusters_[id].idle()) advise(id, current);
    }
  }
  for (const auto& [id, target] : moving_) {
    const RoutedJob* const job = rules_.all().find(id);
    if (job != nullptr && !job->stranded && job->may_go_to(target)) send(*job, target);
  }
  moving_.clear();
  rules_.route(*router_, *this);
  if (dispatches_.empty() && open_recalls_ == 0) move_stuck();
  if (dispatches_.empty() && held_jobs() > 0 && federation_idle()) break_idleness();
  if (control_ && dispatches_.empty()) control_->run(*this, !jobs_.empty());
  return dispatches_;
}

void GlobalAgent::mark_starving() {
  while (starvation_.next_due() <= now_) {
    Tracked& job = jobs_.at(starvation_.pop_due());
    if (job.stage == Stage::kHeld) rules_.release(job.routed);
    job.routed.starving = true;
    if (job.stage == Stage::kHeld) rules_.hold(job.routed);
  }
}

bool GlobalAgent::share_out() {
  ledger_.allot(clusters_);
  bool changed = false;
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    const bool allowances = ledger_.allowances_changed(id);
    if (allowances || ledger_.contested(id)) share(id);
    changed |= allowances;
  }
  return changed;
}

void GlobalAgent::share(ClusterId cluster) {
  if (std::optional<QueueAllowances> shares =
          ledger_.news_for(cluster, clusters_[cluster].commands_sent() + 1))
    command(cluster, std::move(*shares));
}

std::vector<JobId> GlobalAgent::jobs_to_explain() const {
  std::vector<JobId> ids;
  for (const auto& [id, job] : jobs_) {
    if (job.stage != Stage::kStarted) ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::optional<Reason> GlobalAgent::explain(Time now, JobId id) const {
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) return std::nullopt;
  const Tracked& job = found->second;
  if (job.stage == Stage::kHeld)
    return explain_hold({now, clusters_, rules_, ledger_, needs_rooms()}, job.routed);
  const ClusterView& cluster = clusters_[job.cluster];
  if (job.stage == Stage::kRecalled)
    return Reason{hold::kTransit, cluster.hello().name, "it is being recalled, to be routed again"};
  if (job.command > cluster.acknowledged())
    return Reason{hold::kTransit, cluster.hello().name, "it is on its way to the cluster"};
  return std::nullopt;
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
    if (job.stage != Stage::kStarted || job.cluster != from || job.migrates || !job.routed.job->movable ||
        !job.routed.may_go_to(to))
      continue;
    if (latest == nullptr || std::pair(job.started, id) > std::pair(latest->started, latest->routed.id()))
      latest = &job;
  }
  if (latest == nullptr) return std::nullopt;
  latest->migrates = true;
  latest->destination = to;
  command(from, Evict{latest->routed.id()});
  return latest->started;
}

void GlobalAgent::scale(ClusterId cluster, const Scale& change) { command(cluster, change); }

BacklogForecast GlobalAgent::forecast() const {
  Amounts work = rules_.all().work();
  for (const ClusterView& cluster : clusters_) work += cluster.outstanding_work(now_);
  // They are still coming unless the pause has lasted half as long as the latest arrivals took.
  const bool arriving =
      !arrivals_.empty() && now_ - arrivals_.back() < (arrivals_.back() - arrivals_.front()) / 2;
  return {dominant_share(work, capacity_), arriving};
}

void GlobalAgent::advise(ClusterId cluster, const BacklogForecast& forecast) {
  BacklogForecast& heard = advised_[cluster];
  if (!has_moved(heard.horizon_seconds, forecast.horizon_seconds) && heard.arriving == forecast.arriving)
    return;
  heard = forecast;
  command(cluster, forecast);
}

bool GlobalAgent::federation_idle() const {
  return std::ranges::all_of(clusters_,
                             [](const ClusterView& cluster) { return cluster.idle() || !cluster.accepts(); });
}

void GlobalAgent::break_idleness() {
  const RoutedJob* const first = rules_.first();
  if (first == nullptr) return;
  const RoutedJob& job = *first;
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

void GlobalAgent::show(Router& router, const HeldJobs& jobs, bool contested) {
  shown_ = {&jobs, contested};
  router.route(*this);
  shown_ = {};
}

ClusterId GlobalAgent::assign(const RoutedJob& job, ClusterId chosen, bool pushed) {
  require(rules_.all().find(job.id()) != nullptr, "a router sends only held jobs");
  Tracked& tracked = jobs_.at(job.id());
  require(tracked.routed.may_go_to(chosen), "a router picks an eligible cluster");
  const ClusterId cluster = rules_.target_for(job, chosen, shown_.contested, clusters_);
  if (keeps_scorecards_) note_scorecard(job, cluster != chosen || pushed);
  if (order_->plans() && clusters_[cluster].idle()) advise(cluster, forecast());
  if (rules_.divided()) share(cluster);
  rules_.release(job);
  tracked.stage = Stage::kSent;
  tracked.cluster = cluster;
  clusters_[cluster].note_assign(job);
  tracked.command = clusters_[cluster].commands_sent();
  rules_.note_assign(job, cluster);
  if (rules_.divided()) ledger_.note_assign(cluster, tracked.command, job);
  dispatches_.push_back(
      {cluster, Assign{job.job, tracked.remaining, max_wait(*job.job), starvation_.overtaken_at(job.id())}});
  return cluster;
}

void GlobalAgent::note_scorecard(const RoutedJob& job, bool overruled) {
  if (overruled || next_scorecard_.meaning.empty()) {
    rate(job, overruled ? "the rules chose, not the route; load" : "load", Scorecard::Wins::kLowest,
         [&](std::size_t i) { return clusters_[(*job.eligible)[i]].load(); });
  }
  for (Scorecard::Score& score : next_scorecard_.scores) score.name = clusters_[score.candidate].hello().name;
  scorecards_[job.id()] = std::exchange(next_scorecard_, {});
}

void GlobalAgent::recall(const RoutedJob& job) {
  // A summary can promise a gang room that is not there, and a router would then pass it round for ever.
  constexpr std::int32_t kMostAtOnce = 4;
  Tracked& tracked = jobs_.at(job.id());
  require(tracked.stage == Stage::kSent, "a router recalls only unstarted jobs");
  if (std::exchange(tracked.recalled, now_) != now_) tracked.recalls = 0;
  if (!job.starving && tracked.recalls++ < kMostAtOnce) ask_back(tracked);
}

void GlobalAgent::move(const RoutedJob& job, ClusterId to) {
  Tracked& tracked = jobs_.at(job.id());
  tracked.destination = to;
  ask_back(tracked);
}

void GlobalAgent::ask_back(Tracked& job) {
  if (!clusters_[job.cluster].connected()) return;
  job.stage = Stage::kRecalled;
  ++open_recalls_;
  command(job.cluster, Recall{job.routed.id()});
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
