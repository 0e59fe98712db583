#include "global/job_tracker.hpp"

#include <algorithm>
#include <limits>

#include "common/base/error.hpp"

namespace fedsched {

using Stage = TrackedJob::Stage;

std::vector<JobId> JobTracker::ids() const {
  std::vector<JobId> ids;
  ids.reserve(jobs_.size());
  for (const auto& [id, job] : jobs_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

const TrackedJob* JobTracker::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found != jobs_.end() ? &found->second : nullptr;
}

const RoutedJob* JobTracker::unstarted_at(JobId id, ClusterId cluster) const {
  const TrackedJob* const job = find(id);
  return job != nullptr && job->stage == Stage::kSent && job->cluster == cluster ? &job->routed : nullptr;
}

TrackedJob* JobTracker::latest_migratable(ClusterId from, ClusterId to) {
  TrackedJob* latest = nullptr;
  for (auto& [id, job] : jobs_) {
    if (job.stage != Stage::kStarted || job.cluster != from || job.migrates || !job.routed.job->movable ||
        !job.routed.may_go_to(to))
      continue;
    if (latest == nullptr || std::pair(job.started, id) > std::pair(latest->started, latest->routed.id()))
      latest = &job;
  }
  return latest;
}

void JobTracker::add_held(RoutedJob job, Time overtaken) {
  const auto [entry, added] = jobs_.try_emplace(job.id());
  require(added, "a job is submitted once");
  RoutedJob& held = entry->second.routed = std::move(job);
  time_burst(held);
  rules_.hold(held);
  contenders_.add(held);
  begin_wait(held, overtaken);
}

void JobTracker::direct(JobId id, ClusterId cluster, Purpose purpose) {
  jobs_.at(id).purpose = purpose;
  moves_.emplace_back(id, cluster);
}

void JobTracker::index_contenders() {
  if (contenders_.is_active()) return;
  contenders_.activate();
  for (const JobId id : ids()) {
    if (const TrackedJob& job = jobs_.at(id); job.stage != Stage::kStarted) contenders_.add(job.routed);
  }
}

void JobTracker::revise(TrackedJob& job, const Revision& revision) {
  contenders_.remove(job.routed.id());
  rules_.revise(job.routed, job.cluster, revision);
  time_burst(job.routed);
  if (job.stage != Stage::kStarted) contenders_.add(job.routed);
}

void JobTracker::divide(TrackedJob& piece, std::int32_t count) {
  RoutedJob rest = piece.routed;
  InstanceRanges kept = take_first(rest.remaining, count);
  if (rest.remaining.empty()) return;
  revise(piece, [&](RoutedJob& job) {
    job.remaining = std::move(kept);
    reassess_(job);
  });
  rest.job = splits_.split_off(*rest.job, rest.remaining).job;
  rest.starving = false;
  reassess_(rest);
  add_held(std::move(rest));
}

void JobTracker::begin_wait(RoutedJob& job, Time overtaken) {
  const std::optional<Time> firm = max_wait(*job.job);
  StarvationTracker::Limit limit{firm.value_or(kDefaultMaxWait)};
  job.paced = !firm;
  if (job.paced) {
    // A job holds one cluster at most.
    Resources largest;
    for (const ClusterId id : *job.eligible) largest = most_of(largest, clusters_[id].capacity());
    const Resources capacity = capacity_of(clusters_);
    limit.share =
        std::min(dominant_share(job.profile.first_demand, capacity), dominant_share(largest, capacity));
  }
  starvation_.begin_wait(*job.job, limit, overtaken);
}

void JobTracker::add_dispatched(RoutedJob job, ClusterId cluster, Time started) {
  TrackedJob& tracked = jobs_[job.id()];
  tracked.routed = std::move(job);
  time_burst(tracked.routed);
  tracked.cluster = cluster;
  tracked.stage = started != kNever ? Stage::kStarted : Stage::kSent;
  if (started != kNever) {
    tracked.started = started;
    predictor_.note_start(started, *tracked.routed.job);
    return;
  }
  clusters_[cluster].note_queued(tracked.routed);
  rules_.hold(tracked.routed);
  rules_.note_sent(tracked.routed, cluster, Purpose::kRun);
  rules_.note_waiting(tracked.routed, cluster);
  contenders_.add(tracked.routed);
  begin_wait(tracked.routed);
}

void JobTracker::remove(JobId id) {
  TrackedJob& job = jobs_.at(id);
  detach(job);
  starvation_.end_wait(*job.routed.job);
  starvation_.note_end(now_, id);
  predictor_.note_stop(id);
  if (is_piece(id)) splits_.note_end(id);
  jobs_.erase(id);
}

Assign JobTracker::mark_sent(TrackedJob& job, ClusterId cluster, Purpose purpose) {
  const RoutedJob& routed = job.routed;
  job.stage = Stage::kSent;
  job.cluster = cluster;
  clusters_[cluster].note_assign(routed);
  job.command = clusters_[cluster].commands_sent();
  in_clusters_[cluster].in_transit.emplace_back(job.command, routed.id());
  rules_.note_sent(routed, cluster, purpose);
  return {routed.job,
          routed.remaining,
          max_wait(*routed.job).value_or(kDefaultMaxWait),
          starvation_.overtaken_at(routed.id()),
          {routed.paced, routed.starving, purpose == Purpose::kReserve, routed.prediction.expected,
           routed.preemptible, routed.firm, routed.resumes},
          routed.fixed_until};
}

void JobTracker::mark_recalled(TrackedJob& job) {
  job.stage = Stage::kRecalled;
  ++open_recalls_;
}

void JobTracker::apply(ClusterId cluster, const Report& report) {
  for (const JobId id : report.returned) {
    TrackedJob& job = reported_by(cluster, id);
    require(job.stage == Stage::kRecalled, "a cluster returns only recalled jobs");
    detach(job);
    hold_again(job);
  }
  for (const JobId id : report.started) {
    TrackedJob& job = reported_by(cluster, id);
    detach(job);
    job.stage = Stage::kStarted;
    job.started = report.summary.time;
    job.destination.reset();
    job.routed.starving = false;
    starvation_.end_wait(*job.routed.job);
    starvation_.note_start(job.started, job.routed.job->submit);
    if (learns_) predictor_.note_start(job.started, *job.routed.job);
  }
  for (const Remainder& remainder : report.evicted) {
    TrackedJob& job = reported_by(cluster, remainder.job);
    require(job.stage == Stage::kStarted, "a cluster evicts only a job that has started");
    if (job.destination) {
      job.routed.remaining = remainder.instances;
      hold_again(job);
    } else {
      take_back(remainder.job, remainder.instances);
    }
  }
  for (std::size_t i = 0; i < report.finished.size(); ++i) {
    const TrackedJob& job = reported_by(cluster, report.finished[i]);
    require(job.stage == Stage::kStarted, "a job starts before it finishes");
    if (learns_ && i < report.run_times.size()) predictor_.note_end(*job.routed.job, report.run_times[i]);
    starvation_.note_end(report.summary.time, report.finished[i]);
    if (is_piece(report.finished[i])) splits_.note_end(report.finished[i]);
    jobs_.erase(report.finished[i]);
  }
  note_waiting(cluster, report.acknowledged);
  note_promised(cluster, report.summary.preemption.promised);
  for (const PlannedStart& reservation : report.summary.reservations) {
    const RoutedJob* const holder = unstarted_at(reservation.job, cluster);
    if (holder != nullptr && in_clusters_[cluster].in_transit.empty()) rules_.note_reserved(*holder, cluster);
  }
}

void JobTracker::note_waiting(ClusterId cluster, std::uint64_t acknowledged) {
  for (auto& sent = in_clusters_[cluster].in_transit; !sent.empty() && sent.front().first <= acknowledged;
       sent.pop_front()) {
    const TrackedJob* const job = find(sent.front().second);
    const bool is_there = job != nullptr && (job->stage == Stage::kSent || job->stage == Stage::kRecalled) &&
                          job->cluster == cluster && job->command == sent.front().first;
    if (is_there) rules_.note_waiting(job->routed, cluster);
  }
}

void JobTracker::note_promised(ClusterId cluster, const std::vector<JobId>& promised) {
  std::vector<JobId>& before = in_clusters_[cluster].promised;
  if (before.empty() && promised.empty()) return;
  before.insert(before.end(), promised.begin(), promised.end());
  for (const JobId id : std::exchange(before, promised)) {
    const bool is_promised = std::ranges::count(promised, id) > 0;
    if (const RoutedJob* const job = unstarted_at(id, cluster);
        job != nullptr && job->promised != is_promised)
      revise(jobs_.at(id), [&](RoutedJob& each) { each.promised = is_promised; });
  }
}

void JobTracker::take_back(JobId id, InstanceRanges remaining) {
  TrackedJob& job = jobs_.at(id);
  detach(job);
  if (!remaining.empty()) {
    job.routed.remaining = std::move(remaining);
    job.routed.resumes = true;
  }
  reassess_(job.routed);
  time_burst(job.routed);
  hold_again(job);
}

void JobTracker::note_disconnect(ClusterId cluster) {
  for (const auto& [key, routed] : clusters_[cluster].queued()) {
    if (std::exchange(jobs_.at(routed->id()).stage, Stage::kSent) == Stage::kRecalled) --open_recalls_;
  }
}

void JobTracker::note_join(ClusterId cluster) {
  in_clusters_.resize(clusters_.size());
  note_waiting(cluster, std::numeric_limits<std::uint64_t>::max());
  for (const auto& [key, routed] : clusters_[cluster].queued()) jobs_.at(routed->id()).command = 0;
}

void JobTracker::mark_starving(Time now) {
  now_ = now;
  while (starvation_.next_due() <= now)
    revise(jobs_.at(starvation_.pop_due(now)), [](RoutedJob& job) { job.starving = true; });
}

void JobTracker::time_burst(const RoutedJob& job) {
  if (job.fixed_until > 0 && job.fixed_until != kNever) bursts_.emplace(job.fixed_until, job.id());
}

TrackedJob* JobTracker::pop_burst(Time now) {
  while (next_burst() <= now) {
    const auto job = jobs_.find(bursts_.extract(bursts_.begin()).value().second);
    if (job != jobs_.end() && job->second.routed.fixed_until > 0) return &job->second;
  }
  return nullptr;
}

TrackedJob& JobTracker::reported_by(ClusterId cluster, JobId id) {
  const auto found = jobs_.find(id);
  require(found != jobs_.end() && found->second.stage != Stage::kHeld && found->second.cluster == cluster,
          "a cluster reports only on its own jobs");
  return found->second;
}

void JobTracker::detach(TrackedJob& job) {
  contenders_.remove(job.routed.id());
  job.routed.promised = false;
  if (job.stage == Stage::kRecalled) --open_recalls_;
  if (job.stage == Stage::kHeld) {
    rules_.release(job.routed, std::nullopt);
  } else if (job.stage != Stage::kStarted) {
    clusters_[job.cluster].note_dequeue(job.routed);
    rules_.release(job.routed, job.cluster);
  }
}

void JobTracker::hold_again(TrackedJob& job) {
  predictor_.note_stop(job.routed.id());
  if (job.stage == Stage::kStarted) begin_wait(job.routed);
  if (job.stage == Stage::kStarted && job.destination) ++migrations_;
  if (const std::optional<ClusterId> to = std::exchange(job.destination, std::nullopt))
    moves_.emplace_back(job.routed.id(), *to);
  job.stage = Stage::kHeld;
  rules_.hold(job.routed);
  contenders_.add(job.routed);
}

}  // namespace fedsched
