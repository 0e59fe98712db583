#include "local/local_agent.hpp"

#include <algorithm>

#include "local/explanation.hpp"

namespace fedsched {

LocalAgent::LocalAgent(const Cluster& cluster, std::unique_ptr<Order> order, std::unique_ptr<Placer> placer)
    : hello_{cluster.name, cluster.capacity(), {}, static_cast<std::int64_t>(cluster.node_count())},
      nodes_(cluster),
      kinds_(nodes_.kinds()),
      monitor_(cluster),
      power_(cluster, nodes_),
      queue_(cluster.capacity(), cluster.largest_node(), std::move(order)),
      placer_(std::move(placer)),
      placement_(nodes_, monitor_),
      rules_(nodes_, queue_, placement_, launches_),
      reserved_(nodes_),
      outages_(nodes_.size()) {
  shared_ = cluster.kubernetes.has_value();
  hello_.kinds = kinds_.kinds;
  labelled_ = std::ranges::any_of(hello_.kinds, [](const NodeKind& kind) { return !kind.labels.empty(); });
  nodes_.find_frontier(nodes_.all(), hello_.shapes);
}

void LocalAgent::receive(Time now, const Command& command) {
  ++news_.acknowledged;
  rules_.drop_reservation();
  if (const auto* assignment = std::get_if<Assign>(&command)) {
    assign(now, *assignment);
  } else if (const auto* forecast = std::get_if<BacklogForecast>(&command)) {
    forecast_ = *forecast;
  } else if (const auto* eviction = std::get_if<Evict>(&command)) {
    evict(now, eviction->job);
  } else if (const auto* change = std::get_if<Scale>(&command)) {
    scale(now, *change);
  } else if (const auto* shares = std::get_if<QueueAllowances>(&command)) {
    queue_.set_shares(*shares);
    if (paused_ && queue_.within_quota(paused_->ref, placement_.remaining()) < placement_.remaining())
      paused_.reset();
  } else if (const JobId job = std::get<Recall>(command).job; queue_.withdraw(job)) {
    news_.returned.push_back(job);
    forget(job);
  }
}

void LocalAgent::assign(Time now, const Assign& assign) {
  for (const Task& task : assign.job->tasks) {
    placer_->note_arrival(task);
    if (task.unit() > 1) power_.provide_for(now, task, switches_);
  }
  queue_.add(now, assign.job, assign.remaining, assign.max_wait, assign.overtaken);
}

void LocalAgent::scale(Time now, const Scale& scale) {
  if (scale.nodes > 0) {
    const auto is_wanted = [&](const Resources& node) {
      return (scale.wanted && scale.wanted->fits_in(node)) || queue_.has_ready_for(node);
    };
    power_.wake(now, scale.nodes, is_wanted, switches_);
  } else if (scale.nodes < 0) {
    power_.park(-scale.nodes, switches_);
    paused_.reset();  // one of its candidates may be gone
  }
}

void LocalAgent::forget(JobId job) {
  if (paused_ && paused_->job == job) paused_.reset();
  if (const auto& claim = reserved_.claim(); claim && claim->job == job) reserved_.give_up();
}

void LocalAgent::release(Time now, LaunchId id) {
  RunningLaunch& running = launches_[id];
  const Resources demand = running.launch.spec->demand;
  for (const Slot& slot : running.launch.slots) nodes_.release(slot, demand);
  if (queue_.order().plans()) reserved_.note_finish(running.launch.slots);
  running_work_.finish(now, running.corrected_end, to_amounts(demand) * running.count);
  if (!running.orphaned) queue_.release(running.ref, running.count);
  rules_.launch_ends().note_end(id);
  running.count = 0;
  launches_.release(id);
}

void LocalAgent::finish(Time now, LaunchId id) {
  const RunningLaunch& running = launches_[id];
  const std::int32_t count = running.count;
  require(count > 0, "a launch finishes once");
  release(now, id);
  if (!running.orphaned && queue_.finish(now, running.ref, count, running.start))
    news_.finished.push_back(running.launch.job);
}

void LocalAgent::answer(std::uint64_t request, std::vector<float> scores) {
  if (paused_ && request == last_request_) paused_->scores = std::move(scores);
}

const LocalDecision& LocalAgent::decide(Time now) {
  decision_.launches.clear();
  decision_.request.reset();
  decision_.stops.swap(stops_);
  stops_.clear();
  decision_.switches.swap(switches_);
  switches_.clear();
  power_.advance(now);
  queue_.advance(now);
  rules_.drop_reservation();
  if (paused_ && !resume_turn(now, *paused_)) return decision_;
  if (!queue_.has_ready()) return decision_;

  const bool plans = queue_.order().plans();
  if (plans && (!follow_plan(now) || !queue_.has_ready())) return decision_;
  rules_.begin_round(reserved_.others());
  while (const std::optional<TaskRef> ref = rules_.begin_turn(now)) {
    if (!take_turn(now, *ref) || !queue_.has_ready()) return decision_;
  }
  if (plans && !reserved_.claim()) {
    const std::optional<TaskRef> front = queue_.front();
    if (front && may_keep_node(*front) && queue_.order().keeps_node(queue_.facts(*front)))
      reserved_.keep({queue_.job(*front).id, *front}, queue_.task(*front).demand);
  }
  return decision_;
}

bool LocalAgent::may_keep_node(TaskRef ref) const {
  if (!queue_.task(ref).plain() || queue_.queues().has_shares()) return false;
  const TaskRef head = queue_.head().value_or(ref);
  return !queue_.starves(head) && !queue_.protects(head, ref);
}

bool LocalAgent::follow_plan(Time now) {
  queue_.set_outlook(
      dominant_share(queue_.unstarted_work() + running_work_.left(now), nodes_.total_capacity()), forecast_);
  const std::optional<ReservedNode::Claim> claim = reserved_.claim();
  if (!claim) return true;
  const bool allowed = may_keep_node(claim->ref);
  if (allowed && !rules_.begin_turn(now, claim->ref)) return true;
  reserved_.give_up();
  return !allowed || take_turn(now, claim->ref);
}

bool LocalAgent::take_turn(Time now, TaskRef ref) {
  if (grain_ == Grain::kInstance) scorecard_ = {};
  if (placement_.takes_all_room()) {
    for (const NodeId node : placement_.candidates()) placement_.fill(node);
  } else if (std::optional<ScoreQuery> query = placer_->ask(placement_)) {
    paused_ = {ref, queue_.job(ref).id, now + query->patience, std::nullopt};
    decision_.request = {++last_request_, std::move(*query)};
    return false;
  } else {
    placer_->place(placement_);
  }
  end_turn(now, ref);
  return true;
}

// Nothing starts during a pause, so the turn's candidates can only have gained room.
bool LocalAgent::resume_turn(Time now, const Paused& paused) {
  if (!paused.scores && now < paused.deadline) return false;
  placer_->place_answered(placement_, paused.scores.value_or(std::vector<float>()));
  end_turn(now, paused.ref);
  paused_.reset();
  return true;
}

void LocalAgent::end_turn(Time now, TaskRef ref) {
  rules_.end_turn();
  const bool whole = grain_ == Grain::kTurn && placement_.rates() == Rates{};
  if (whole && placement_.placed() <= queue_.in_range(ref)) {
    launch_slots(now, ref, placement_.slots());
    return;
  }
  for (const Slot& slot : placement_.slots()) {
    for (std::int32_t left = slot.count; left > 0;) {
      const Slot part{slot.node, grain_ == Grain::kInstance ? 1 : std::min(left, queue_.in_range(ref)),
                      slot.devices};
      launch_slots(now, ref, {&part, 1});
      left -= part.count;
    }
  }
}

void LocalAgent::launch_slots(Time now, TaskRef ref, std::span<const Slot> slots) {
  const LaunchId id = track(now, ref, slots, now);
  const RunningLaunch& running = launches_[id];
  if (grain_ == Grain::kInstance) scorecards_[id] = scorecard_;
  if (queue_.start(now, ref, running.count)) news_.started.push_back(running.launch.job);
  decision_.launches.push_back(id);
}

LaunchId LocalAgent::track(Time now, TaskRef ref, std::span<const Slot> slots, Time start) {
  const Task& task = queue_.task(ref);
  std::int32_t count = 0;
  for (const Slot& slot : slots) count += slot.count;

  const LaunchId id = launches_.acquire();
  RunningLaunch& running = launches_[id];
  running.launch.job = queue_.job(ref).id;
  running.launch.task = ref.task;
  running.launch.first_instance = queue_.next_instance(ref);
  running.launch.slots.assign(slots.begin(), slots.end());
  running.launch.spec = &task;
  running.ref = ref;
  running.count = count;
  running.start = start;
  running.corrected_end = running.expected_end = start + queue_.estimate(ref);
  running.orphaned = false;
  rules_.launch_ends().note_start(id);
  if (queue_.order().plans()) reserved_.note_start(slots, running.expected_end);
  running_work_.start(now, running.expected_end, to_amounts(task.demand) * count);
  return id;
}

Time LocalAgent::wake_time() const {
  return std::min({queue_.next_submit(), power_.next_boot(), paused_ ? paused_->deadline : kNever});
}

void LocalAgent::report(Time now, Report& report) {
  report.acknowledged = news_.acknowledged;
  report.fell_back = queue_.order().fell_back() || placer_->fell_back();
  for (const auto list : {&Report::started, &Report::finished, &Report::returned}) {
    (report.*list).swap(news_.*list);
    (news_.*list).clear();
  }
  report.evicted.swap(news_.evicted);
  news_.evicted.clear();
  Summary& summary = report.summary;
  summary.time = now;
  summary.used = nodes_.total_used();

  const std::optional<ReservedNode::Claim>& claim = reserved_.claim();
  summary.kept = claim ? queue_.task(claim->ref).demand : Resources();
  summary.down = down_ + nodes_.total_occupied();
  summary.ready_instances = queue_.ready_instances();
  summary.unstarted_work = queue_.unstarted_work();
  summary.running_work = running_work_.left(now);
  if (controlled_) {
    if (!queue_.has_gangs()) power_.forget_gangs();
    summary.waiting_jobs = queue_.waiting_jobs();
    summary.network = monitor_.network();
    summary.power = power_.state();
  }
  summary.rooms.rooms.clear();
  summary.rooms_by_kind.clear();
  summary.backfill.reset();
  if (reports_rooms_) report_rooms(now, summary);
  summary.ready = queue_.ready_demand();
  if (summary.kept != Resources()) summary.ready = at_least_zero(summary.ready - to_amounts(summary.kept));
  summary.stuck.clear();
  if (shared_) report_stuck(summary);
  summary.queues.clear();
  if (queue_.queues().has_shares()) {
    queue_.describe_queues(summary.queues);
    summary.ready = at_least_zero(summary.ready - queue_.queues().beyond_quota());
  }
}

void LocalAgent::report_rooms(Time now, Summary& summary) {
  nodes_.find_frontier(reserved_.others(), summary.rooms);
  summary.ample = nodes_.ample_room(reserved_.others(), summary.rooms.most());
  summary.rooms.thin_to(kMaxSummaryRooms);
  if (labelled_) {
    summary.rooms_by_kind.resize(kinds_.kinds.size());
    for (const NodeId node : reserved_.others()) {
      if (!nodes_.is_full(node))
        summary.rooms_by_kind[kinds_.of[nodes_.kind_of(node)]].add(nodes_.room(node));
    }
    for (Frontier& rooms : summary.rooms_by_kind)
      rooms.thin_to(std::max<std::size_t>(2, kMaxSummaryRooms / kinds_.kinds.size()));
  }
  if (paused_) return;  // its turn may be on the reservation's nodes
  const Reservation& reservation = rules_.reserve_for_head(now);
  const std::optional<TaskRef> holder = reservation.holder();
  if (!holder) return;
  summary.kept = queue_.task(*holder).demand * queue_.unit(*holder);
  Backfill& backfill =
      summary.backfill.emplace(Backfill{reservation.time(), {}, {}, queue_.job(*holder).name});
  if (reservation.leaves_nothing()) return;
  const NodePool& spare = reservation.spare();
  spare.find_frontier(spare.all(), backfill.rooms);
  backfill.rooms.thin_to(kMaxSummaryRooms);
  for (const NodeId node : spare.all()) {
    if (spare.is_open(node)) backfill.total += spare.idle(node);
  }
}

// If stuck tasks counted as load, the cluster would get no other job for as long as they wait, which may be
// for ever.
void LocalAgent::report_stuck(Summary& summary) const {
  constexpr std::size_t kMostListed = 32;
  std::map<WaitingIndex::Shape, bool> hopeless;
  std::set<JobId> jobs;
  Amounts others;
  queue_.for_each_ready([&](TaskRef ref) {
    const Task& task = queue_.task(ref);
    const auto [shape, is_new] = hopeless.try_emplace(shape_of(task));
    if (is_new) shape->second = !nodes_.could_hold(task, task.unit());
    if (shape->second) {
      jobs.insert(queue_.job(ref).id);
    } else {
      others += to_amounts(task.demand) * queue_.unstarted(ref);
    }
  });
  if (jobs.empty()) return;
  summary.ready = at_least_zero(others - to_amounts(summary.kept));
  std::copy_n(jobs.begin(), std::min(jobs.size(), kMostListed), std::back_inserter(summary.stuck));
}

std::optional<Reason> LocalAgent::explain(Time now, JobId job) const {
  const std::optional<TaskRef> ref = queue_.waiting_task(job);
  if (!ref) return std::nullopt;
  Reason reason =
      explain_wait({now, queue_, nodes_, rules_.reservation(), reserved_, paused_.has_value()}, *ref);
  reason.cluster = hello_.name;
  return reason;
}

}  // namespace fedsched
