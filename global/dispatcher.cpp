#include "global/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"

namespace fedsched {
namespace {

// A summary can promise room that is not there, and a job would then go to and fro without a pause. Each of a
// job's bursts is longer than the last by this much, so that the pause comes however slow messages are.
constexpr Time kBurst = 5 * kSecond;
constexpr std::int32_t kMostRecallsInBurst = 4;
/// Each move begins a starving job's reservation anew, so work that overruns could keep it moving for ever.
constexpr std::int32_t kMostStarvingMoves = 8;

}  // namespace

void Dispatcher::begin_round(Time now, bool sends_forecasts) {
  now_ = now;
  sends_forecasts_ = sends_forecasts;
  pause_ends_.erase(pause_ends_.begin(), pause_ends_.upper_bound(now));
  wake_time_ = pause_ends_.empty() ? kNever : *pause_ends_.begin();
  commands_.clear();
  if (keeps_scorecards_) scorecards_.clear();
  for (ClusterView& cluster : clusters_) cluster.set_time(now);
}

bool Dispatcher::send_allowances() {
  ledger_.advance(now_, clusters_);
  bool any_changed = false;
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    any_changed |= ledger_.quotas_changed(id);
    send_allowances_to(id, /*with_job=*/false);
  }
  return any_changed;
}

void Dispatcher::send_allowances_to(ClusterId cluster, bool with_job) {
  if (std::optional<QueueAllowances> allowances =
          ledger_.update_for(cluster, clusters_[cluster].commands_sent() + 1, with_job))
    tell(cluster, std::move(*allowances));
}

void Dispatcher::send_forecasts() {
  if (!sends_forecasts_) return;
  const BacklogForecast current = forecast();
  for (ClusterId id = 0; id < clusters_.size(); ++id) {
    if (!clusters_[id].idle()) send_forecast_to(id, current);
  }
}

void Dispatcher::send_forecast_to(ClusterId cluster, const BacklogForecast& forecast) {
  if (forecaster_.should_send(cluster, forecast)) tell(cluster, forecast);
}

void Dispatcher::send_recall(TrackedJob& job) {
  if (!clusters_[job.cluster].connected()) return;
  if (now_ >= job.burst_end) {
    job.burst_end = now_ + (kBurst * ++job.bursts);
    job.recalls = 0;
  }
  if (++job.recalls == kMostRecallsInBurst) pause_ends_.insert(job.burst_end);
  jobs_.mark_recalled(job);
  tell(job.cluster, Recall{job.routed.id()});
}

bool Dispatcher::federation_idle() const {
  return std::ranges::all_of(clusters_,
                             [](const ClusterView& cluster) { return cluster.idle() || !cluster.accepts(); });
}

void Dispatcher::recall(const RoutedJob& job) {
  TrackedJob& tracked = jobs_.at(job.id());
  require(tracked.stage == TrackedJob::Stage::kSent, "a router recalls only unstarted jobs");
  if (!job.starving && !job.promised && may_recall(tracked)) send_recall(tracked);
}

bool Dispatcher::may_recall(const TrackedJob& job) const {
  return now_ >= job.burst_end || job.recalls < kMostRecallsInBurst;
}

bool Dispatcher::is_settled(const TrackedJob& job) const {
  const ClusterView& home = clusters_[job.cluster];
  return job.stage == TrackedJob::Stage::kSent && !job.routed.promised && home.connected() &&
         job.command <= home.acknowledged();
}

std::optional<ClusterId> Dispatcher::movable_from(const RoutedJob& job) const {
  const TrackedJob& tracked = jobs_.at(job.id());
  return is_settled(tracked) && may_recall(tracked) ? std::optional(tracked.cluster) : std::nullopt;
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
  job->purpose = Purpose::kMigrate;
  tell(from, Evict{job->routed.id()});
  return job->started;
}

void Dispatcher::run_router(Router& router, const Turn& turn) {
  turn_ = &turn;
  must_start_ = router.binding() == Binding::kLate ? turn.startable() : nullptr;
  router.route(*this);
  turn_ = nullptr;
}

bool Dispatcher::move(const RoutedJob& job, ClusterId to, Purpose purpose) {
  TrackedJob& tracked = jobs_.at(job.id());
  if (purpose == Purpose::kReserve && job.starving) {
    if (tracked.starving_moves == kMostStarvingMoves) return false;
    ++tracked.starving_moves;
  }
  tracked.destination = to;
  tracked.purpose = purpose;
  send_recall(tracked);
  return true;
}

void Dispatcher::send(const RoutedJob& job, ClusterId cluster) {
  require(held().find(job.id()) == &job, "a router sends only held jobs");
  require(job.may_go_to(cluster), "a router picks an eligible cluster");
  const ClusterId target = rules_.target_for(job, cluster, &job == must_start_, *this);
  assign(job, target, Purpose::kRun, target != cluster);
}

void Dispatcher::force_send(const RoutedJob& job, ClusterId cluster, Purpose purpose) {
  // The rules could send a migrant back to the cluster that it was stopped in.
  const bool has_choice = purpose != Purpose::kMigrate && clusters_[cluster].is_open_to(job);
  assign(job, has_choice ? rules_.target_for(job, cluster, false, *this) : cluster, purpose,
         /*overruled=*/true);
}

void Dispatcher::send_to_preempt(const RoutedJob& job, ClusterId cluster, std::int32_t units) {
  if (job.is_divisible()) jobs_.divide(jobs_.at(job.id()), units);
  assign(job, cluster, Purpose::kPreempt, /*overruled=*/true);
}

void Dispatcher::assign(const RoutedJob& job, ClusterId cluster, Purpose purpose, bool overruled) {
  if (keeps_scorecards_) record_scorecard(job, overruled);
  if (sends_forecasts_ && clusters_[cluster].idle()) send_forecast_to(cluster, forecast());
  send_allowances_to(cluster, /*with_job=*/true);
  TrackedJob& tracked = jobs_.at(job.id());
  if (job.is_divisible() && purpose != Purpose::kPreempt)
    jobs_.divide(tracked, DispatchRules::part_for(job, cluster, *this));
  commands_.push_back({cluster, jobs_.mark_sent(tracked, cluster, purpose)});
  ledger_.note_assign(cluster, tracked.command, job);
}

void Dispatcher::tell(ClusterId cluster, Command command) {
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
