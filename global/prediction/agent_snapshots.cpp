// This file has the part of GlobalAgent that serves forecasts: it takes a Snapshot, and continues from one.
#include "global/global_agent.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kMostRemembered = 4000;

std::vector<RunTimeDistribution> run_times_of(Time now, const Job& job, const RunTimePredictor& predictor) {
  std::vector<RunTimeDistribution> run_times;
  run_times.reserve(job.tasks.size());
  for (const Task& task : job.tasks) run_times.push_back(predictor.predict(now, traits_of(job, task)));
  return run_times;
}

}  // namespace

void GlobalAgent::keep_history() {
  keeps_history_ = true;
  jobs_.learn_run_times(true);
}

void GlobalAgent::record_arrival(const JobPtr& job) {
  constexpr Time kLongestKept = 8 * (86'400 * kSecond);
  constexpr std::size_t kMostTasks = 100;
  forecaster_.pace().note_arrival(job->submit);
  if (!keeps_history_ || job->tasks.size() > kMostTasks) return;
  if (!arrivals_.empty() && job->submit < arrivals_.back()->portion.job->submit) return;
  arrivals_.push_back(std::make_shared<const Snapshot::JobState>(
      Snapshot::JobState{{job}, predict(*job), run_times_of(job->submit, *job, jobs_.predictor())}));
  while (arrivals_.size() > kMostRemembered ||
         arrivals_.front()->portion.job->submit < job->submit - kLongestKept)
    arrivals_.pop_front();
}

void GlobalAgent::record_starts(const Report& report) {
  for (const JobId id : report.started) {
    starts_.emplace_back(whole_of(id), report.summary.time);
    if (starts_.size() > kMostRemembered) starts_.pop_front();
  }
}

Snapshot GlobalAgent::snapshot(Time now) const {
  Snapshot result{now,
                  forecaster_.forecast(now, rules_.held(), clusters_).horizon_seconds,
                  settings_,
                  ledger_.pasts(),
                  forecaster_.pace(),
                  {},
                  {},
                  {arrivals_.begin(), arrivals_.end()},
                  {starts_.begin(), starts_.end()}};
  for (const ClusterView& cluster : clusters_) {
    result.clusters.push_back({cluster.hello(), cluster.in_service(),
                               cluster.capacity() - cluster.usable() - cluster.power().parked,
                               cluster.rooms().groups(), cluster.used(), cluster.outstanding_work(now),
                               cluster.unstarted_work()});
  }
  std::vector<JobId> ids = jobs_.ids();
  std::ranges::sort(ids, {}, arrival_order);
  result.jobs.reserve(ids.size());
  for (const JobId id : ids) {
    const TrackedJob& job = *jobs_.find(id);
    const RoutedJob& routed = job.routed;
    result.jobs.push_back({{routed.job, routed.remaining},
                           routed.prediction,
                           run_times_of(now, *routed.job, jobs_.predictor()),
                           job.stage == TrackedJob::Stage::kHeld ? std::nullopt : std::optional(job.cluster),
                           rules_.has_claim(routed),
                           job.stage == TrackedJob::Stage::kStarted ? job.started : kNever,
                           jobs_.overtaken_at(id)});
  }
  return result;
}

bool GlobalAgent::is_waiting(JobId id) const {
  const auto has_started = [&](JobId each) {
    const TrackedJob* const job = jobs_.find(each);
    return job != nullptr && job->stage == TrackedJob::Stage::kStarted;
  };
  if (jobs_.find(id) != nullptr) return !has_started(id);
  const std::vector<JobId> pieces = jobs_.splits().pieces_of(id);
  return !pieces.empty() && std::ranges::none_of(pieces, has_started);
}

void GlobalAgent::continue_from(const Snapshot& snapshot) {
  jobs_.learn_run_times(false);
  ledger_.restore_pasts(snapshot.now, snapshot.past_use);
  forecaster_.pace() = snapshot.pace;
  for (ClusterId id = 0; id < clusters_.size(); ++id) set_accepts(id, snapshot.clusters.at(id).in_service);
}

void GlobalAgent::carry_over(const Snapshot::JobState& job) {
  RoutedJob routed = prepare({completed(job.portion.job), job.portion.instances}, job.prediction);
  if (admission_.admit(routed)) return;
  rank(routed);
  const JobId id = routed.id();
  forecaster_.pace().note_arrival(routed.job->submit);
  jobs_.add_held(std::move(routed), job.overtaken);
  if (job.cluster)
    jobs_.direct(id, *job.cluster, job.has_reservation ? Purpose::kReserve : Purpose::kMigrate);
}

}  // namespace fedsched
