#include "local/task_starter.hpp"

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"

namespace fedsched {

TaskStarter::TaskStarter(NodePool& nodes, ElasticNodes& elastic, const Monitor& monitor, TaskQueue& queue,
                         RunningLaunches& launches, std::unique_ptr<Placer> placer)
    : nodes_(nodes),
      elastic_(elastic),
      queue_(queue),
      launches_(launches),
      placer_(std::move(placer)),
      placement_(nodes, monitor),
      rules_(nodes, elastic, queue, placement_, launches.table(), launches.ends()) {}

void TaskStarter::run(const Round& round) {
  if (pending_ && !resume(round, *pending_)) return;
  rules_.reservations().clear();
  if (queue_.ready().line().empty()) return;
  if (queue_.ranker().reranking() == Reranking::kWithBacklog) {
    const Amounts work = queue_.jobs().unstarted_work() + launches_.work_left(round.now);
    queue_.set_backlog(dominant_share(work, nodes_.total_capacity()), forecast_);
  }
  rules_.begin_round();
  while (const std::optional<TaskRef> ref = rules_.begin_placement(round.now)) {
    if (!place(round, *ref)) return;
  }
}

bool TaskStarter::place(const Round& round, TaskRef ref) {
  if (launch_scope_ == LaunchScope::kInstance) scorecard_ = {};
  if (queue_.jobs().has_partners(ref)) {
    require(reserve_all(nodes_, rules_.packed()), "a gang fits where it is packed");
    launch_all(round, ref.job, rules_.packed());
    return true;
  }
  if (placement_.takes_all_room()) {
    for (const NodeId node : placement_.candidates()) placement_.fill(node);
  } else if (std::optional<ScoreQuery> query = placer_->ask(placement_)) {
    pending_ = {ref, queue_.jobs().job(ref).id, round.now + query->timeout, std::nullopt};
    round.decision.request = {++last_request_, std::move(*query)};
    return false;
  } else {
    placer_->place(placement_);
  }
  commit(round, ref);
  return true;
}

// Nothing starts while a placement is pending, so its candidates can only have gained room.
bool TaskStarter::resume(const Round& round, const PendingPlacement& pending) {
  if (!pending.scores && round.now < pending.deadline) return false;
  placer_->place_answered(placement_, pending.scores.value_or(std::vector<float>()));
  commit(round, pending.ref);
  pending_.reset();
  return true;
}

void TaskStarter::commit(const Round& round, TaskRef ref) {
  rules_.end_placement();
  // A launch's instances are numbered consecutively, so it ends where the task's current range does.
  const QueuedTask& progress = queue_.jobs().progress(ref);
  if (launch_scope_ == LaunchScope::kPlacement && !elastic_.any() && placement_.rates() == Rates{} &&
      placement_.placed() <= progress.in_range && !queue_.jobs()[ref.job].preemptible) {
    launch(round, ref, placement_.slots(), round.now);
    return;
  }
  Time latest = round.now;
  for (const Slot& slot : placement_.slots()) latest = std::max(latest, boot(round, slot));
  for (const Slot& slot : placement_.slots())
    launch_slot(round, ref, slot, placement_.task().gang ? latest : boot(round, slot));
}

Time TaskStarter::boot(const Round& round, const Slot& slot) {
  return elastic_.any() ? elastic_.start(round.now, slot.node, round.decision.power_changes) : round.now;
}

void TaskStarter::launch_all(const Round& round, JobHandle job, const TaskSlots& slots) {
  scorecard_ = {};
  const Task* const first = queue_.jobs()[job].job->tasks.data();
  Time latest = round.now;
  for (const auto& [task, slot] : slots) latest = std::max(latest, boot(round, slot));
  for (const auto& [task, slot] : slots)
    launch_slot(round, {job, static_cast<TaskIndex>(task - first)}, slot, latest);
}

void TaskStarter::launch_slot(const Round& round, TaskRef ref, const Slot& slot, Time start) {
  const QueuedJobs& jobs = queue_.jobs();
  const bool one_by_one =
      launch_scope_ == LaunchScope::kInstance || (jobs[ref.job].preemptible && !jobs.task(ref).gang);
  for (std::int32_t left = slot.count; left > 0;) {
    const Slot part{slot.node, one_by_one ? 1 : std::min(left, jobs.progress(ref).in_range), slot.devices};
    launch(round, ref, {&part, 1}, start);
    left -= part.count;
  }
}

void TaskStarter::launch(const Round& round, TaskRef ref, std::span<const Slot> slots, Time start) {
  const LaunchId id = launches_.add(round.now, ref, slots, start);
  const RunningLaunch& running = launches_[id];
  if (launch_scope_ == LaunchScope::kInstance) scorecards_[id] = scorecard_;
  if (queue_.start(round.now, ref, running.count)) round.started_jobs.push_back(running.launch.job);
  round.decision.launches.push_back(id);
}

void TaskStarter::answer(std::uint64_t request, std::vector<float> scores) {
  if (pending_ && request == last_request_) pending_->scores = std::move(scores);
}

void TaskStarter::note_allowances_changed() {
  const std::int32_t wanted = placement_.remaining();
  if (pending_ && queue_.picker().within_quota(pending_->ref, wanted) < wanted) pending_.reset();
}

void TaskStarter::note_job_left(JobId job) {
  if (pending_ && pending_->job == job) pending_.reset();
  rules_.reservations().clear();
}

}  // namespace fedsched
