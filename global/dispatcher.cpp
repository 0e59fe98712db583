#include "global/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"

namespace fedsched {

void Dispatcher::begin_round(Time now, bool sends_forecasts) {
  now_ = now;
  sends_forecasts_ = sends_forecasts;
  wake_time_ = kNever;
  commands_.clear();
  if (keeps_scorecards_) scorecards_.clear();
  for (ClusterView& cluster : clusters_) cluster.set_time(now);
}

bool Dispatcher::send_allowances() {
  ledger_.allot(clusters_);
  bool any_changed = false;
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    const bool changed = ledger_.allowances_changed(id);
    if (changed || ledger_.contested(id)) send_allowances_to(id);
    any_changed |= changed;
  }
  return any_changed;
}

void Dispatcher::send_allowances_to(ClusterId cluster) {
  if (std::optional<QueueAllowances> allowances =
          ledger_.update_for(cluster, clusters_[cluster].commands_sent() + 1))
    add_command(cluster, std::move(*allowances));
}

void Dispatcher::send_forecasts() {
  if (!sends_forecasts_) return;
  const BacklogForecast current = forecast();
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    if (!clusters_[id].idle()) send_forecast_to(id, current);
  }
}

void Dispatcher::send_forecast_to(ClusterId cluster, const BacklogForecast& forecast) {
  if (forecaster_.should_send(cluster, forecast)) add_command(cluster, forecast);
}

void Dispatcher::send_recall(TrackedJob& job) {
  if (!clusters_[job.cluster].connected()) return;
  jobs_.mark_recalled(job);
  add_command(job.cluster, Recall{job.routed.id()});
}

bool Dispatcher::federation_idle() const {
  return std::ranges::all_of(clusters_,
                             [](const ClusterView& cluster) { return cluster.idle() || !cluster.accepts(); });
}

void Dispatcher::recall(const RoutedJob& job) {
  // A summary can promise a gang room that is not there, and a router would then pass it round for ever.
  constexpr std::int32_t kMostAtOnce = 4;
  TrackedJob& tracked = jobs_.at(job.id());
  require(tracked.stage == TrackedJob::Stage::kSent, "a router recalls only unstarted jobs");
  if (std::exchange(tracked.recalled, now_) != now_) tracked.recalls = 0;
  if (!job.starving && tracked.recalls++ < kMostAtOnce) send_recall(tracked);
}

void Dispatcher::wake_at(Time time) {
  require(time > now_, "a router wakes in the future");
  wake_time_ = std::min(wake_time_, time);
}

std::optional<Time> Dispatcher::migrate(ClusterId from, ClusterId to) {
  TrackedJob* const job = jobs_.latest_migratable(from, to);
  if (job == nullptr) return std::nullopt;
  job->migrates = true;
  job->destination = to;
  add_command(from, Evict{job->routed.id()});
  return job->started;
}

void Dispatcher::run_router(Router& router, const HeldJobs& jobs, bool contested) {
  visible_jobs_ = &jobs;
  contested_ = contested;
  router.route(*this);
  visible_jobs_ = nullptr;
  contested_ = false;
}

void Dispatcher::move(const RoutedJob& job, ClusterId to) {
  TrackedJob& tracked = jobs_.at(job.id());
  tracked.destination = to;
  send_recall(tracked);
}

ClusterId Dispatcher::assign(const RoutedJob& job, ClusterId chosen, bool forced) {
  require(rules_.all().find(job.id()) != nullptr, "a router sends only held jobs");
  TrackedJob& tracked = jobs_.at(job.id());
  require(tracked.routed.may_go_to(chosen), "a router picks an eligible cluster");
  const ClusterId cluster = rules_.target_for(job, chosen, contested_, clusters_);
  if (keeps_scorecards_) record_scorecard(job, cluster != chosen || forced);
  if (sends_forecasts_ && clusters_[cluster].idle()) send_forecast_to(cluster, forecast());
  if (rules_.divided()) send_allowances_to(cluster);
  commands_.push_back({cluster, jobs_.mark_sent(tracked, cluster)});
  if (rules_.divided()) ledger_.note_assign(cluster, tracked.command, job);
  return cluster;
}

void Dispatcher::add_command(ClusterId cluster, Command command) {
  clusters_[cluster].note_command();
  commands_.push_back({cluster, std::move(command)});
}

void Dispatcher::record_scorecard(const RoutedJob& job, bool overruled) {
  if (overruled || next_scorecard_.meaning.empty()) {
    record_scores(job, overruled ? "the rules chose, not the route; load" : "load", Scorecard::Wins::kLowest,
                  [&](std::size_t i) { return clusters_[(*job.eligible)[i]].load(); });
  }
  for (Scorecard::Score& score : next_scorecard_.scores) score.name = clusters_[score.candidate].hello().name;
  scorecards_[job.id()] = std::exchange(next_scorecard_, {});
}

}  // namespace fedsched
