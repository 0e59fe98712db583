#include "local/local_agent.hpp"

#include <algorithm>

namespace fedsched {

LocalAgent::LocalAgent(const Cluster& cluster, std::unique_ptr<Order> order, std::unique_ptr<Placer> placer)
    : hello_{cluster.name, cluster.capacity(), {}, static_cast<std::int64_t>(cluster.node_count())},
      nodes_(cluster),
      monitor_(cluster),
      power_(cluster, nodes_),
      queue_(cluster.capacity(), cluster.largest_node(), std::move(order)),
      placer_(std::move(placer)),
      placing_(nodes_, monitor_),
      kept_(nodes_) {
  nodes_.find_frontier(nodes_.all(), hello_.shapes);
}

void LocalAgent::receive(Time now, const Command& command) {
  ++news_.acknowledged;
  if (const auto* assign = std::get_if<Assign>(&command)) {
    queue_.add(now, assign->job, assign->remaining);
  } else if (const auto* outlook = std::get_if<Outlook>(&command)) {
    outlook_ = *outlook;
  } else if (const auto* eviction = std::get_if<Evict>(&command)) {
    evict(now, eviction->job);
  } else if (const auto* scale = std::get_if<Scale>(&command)) {
    const auto is_wanted = [&](const Resources& node) {
      return (scale->wanted && scale->wanted->fits_in(node)) || queue_.has_ready_for(node);
    };
    scale->nodes > 0 ? power_.wake(now, scale->nodes, is_wanted, switches_)
                     : power_.park(-scale->nodes, switches_);
    if (scale->nodes < 0) paused_.reset();  // one of its candidates may be gone
  } else if (const JobId job = std::get<Recall>(command).job; queue_.withdraw(job)) {
    news_.returned.push_back(job);
    forget(job);
  }
}

void LocalAgent::forget(JobId job) {
  if (paused_ && paused_->job == job) paused_.reset();
  if (const auto& claim = kept_.claim(); claim && claim->job == job) kept_.give_up();
}

void LocalAgent::evict(Time now, JobId job) {
  std::vector<InstanceRange> left;
  for (LaunchId id = 0; id < launches_.limit(); ++id) {
    const Running& running = launches_[id];
    if (running.count == 0 || running.launch.job != job) continue;
    left.push_back({running.launch.task, running.launch.first_instance, running.count});
    release(now, id);
    stops_.push_back(id);
  }
  const std::optional<std::vector<InstanceRange>> unstarted = queue_.evict(job);
  if (!unstarted) return;
  forget(job);
  left.insert(left.end(), unstarted->begin(), unstarted->end());
  std::ranges::sort(left);
  std::vector<InstanceRange>& joined = news_.evicted.emplace_back(Remainder{job, {}}).instances;
  for (const InstanceRange& range : left) {
    if (!joined.empty() && joined.back().task == range.task &&
        joined.back().first + joined.back().count == range.first) {
      joined.back().count += range.count;
    } else {
      joined.push_back(range);
    }
  }
}

void LocalAgent::release(Time now, LaunchId id) {
  Running& running = launches_[id];
  const Resources demand = running.launch.spec->demand;
  for (const Slot& slot : running.launch.slots) nodes_.release(slot, demand);
  if (queue_.order().plans()) kept_.note_finish(running.launch.slots);
  running_work_.finish(now, running.expected_end, to_amounts(demand) * running.count);
  running.count = 0;
  launches_.release(id);
}

void LocalAgent::finish(Time now, LaunchId id) {
  const Running& running = launches_[id];
  const std::int32_t count = running.count;
  require(count > 0, "a launch finishes once");
  release(now, id);
  if (queue_.finish(now, running.ref, count, running.start)) news_.finished.push_back(running.launch.job);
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
  if (paused_ && !resume_turn(now, *paused_)) return decision_;
  if (!queue_.has_ready()) return decision_;
  const bool plans = queue_.order().plans();
  if (plans && (!follow_plan(now) || !queue_.has_ready())) return decision_;
  nodes_.find_room(queue_.least_demand(), kept_.others(), open_);
  while (const std::optional<TaskRef> ref = begin_turn(now)) {
    if (!take_turn(now, *ref) || !queue_.has_ready()) return decision_;
    nodes_.find_room(queue_.least_demand(), open_, open_);
  }
  if (plans && !kept_.claim()) {
    const std::optional<TaskRef> front = queue_.front();
    if (front && queue_.order().keeps_node(queue_.facts(*front)))
      kept_.keep({queue_.job(*front).id, *front}, queue_.task(*front).demand);
  }
  return decision_;
}

bool LocalAgent::follow_plan(Time now) {
  queue_.set_outlook(
      dominant_share(queue_.unstarted_work() + running_work_.left(now), nodes_.total_capacity()), outlook_);
  const std::optional<KeptNode::Claim> claim = kept_.claim();
  if (!claim || !placing_.begin(now, queue_.task(claim->ref), 1, nodes_.all())) return true;
  kept_.give_up();
  return take_turn(now, claim->ref);
}

std::optional<TaskRef> LocalAgent::begin_turn(Time now) {
  if (open_.empty()) return std::nullopt;
  const auto begins = [&](const std::optional<TaskRef>& ref) {
    return ref && placing_.begin(now, queue_.task(*ref), queue_.turn_size(*ref), open_);
  };
  if (const std::optional<TaskRef> front = queue_.front(); begins(front)) return front;

  nodes_.find_frontier(open_, open_rooms_);
  const Resources& capacity = nodes_.total_capacity();
  const std::optional<TaskRef> next =
      queue_.next(open_rooms_, shares(capacity - nodes_.total_used(), capacity));
  return begins(next) ? next : std::nullopt;
}

bool LocalAgent::take_turn(Time now, TaskRef ref) {
  if (placing_.takes_all_room()) {
    for (const NodeId node : placing_.candidates()) placing_.fill(node);
  } else if (std::optional<ScoreQuery> query = placer_->ask(placing_)) {
    paused_ = {ref, queue_.job(ref).id, now + query->patience, std::nullopt};
    decision_.request = {++last_request_, std::move(*query)};
    return false;
  } else {
    placer_->place(placing_);
  }
  end_turn(now, ref);
  return true;
}

// Nothing starts during a pause, so the turn's candidates can only have gained room.
bool LocalAgent::resume_turn(Time now, const Paused& paused) {
  if (!paused.scores && now < paused.deadline) return false;
  placer_->place_answered(placing_, paused.scores.value_or(std::vector<float>()));
  end_turn(now, paused.ref);
  paused_.reset();
  return true;
}

void LocalAgent::end_turn(Time now, TaskRef ref) {
  require(placing_.placed() > 0, "a placer places at least one instance");
  if (placing_.rates() == Rates{}) {
    launch_slots(now, ref, placing_.slots());
    return;
  }
  for (const Slot& slot : placing_.slots()) launch_slots(now, ref, {&slot, 1});
}

void LocalAgent::launch_slots(Time now, TaskRef ref, std::span<const Slot> slots) {
  const Task& task = queue_.task(ref);
  std::int32_t count = 0;
  for (const Slot& slot : slots) count += slot.count;

  const LaunchId id = launches_.acquire();
  Running& running = launches_[id];
  running.launch.job = queue_.job(ref).id;
  running.launch.task = ref.task;
  running.launch.first_instance = queue_.next_instance(ref);
  running.launch.slots.assign(slots.begin(), slots.end());
  running.launch.spec = &task;
  running.ref = ref;
  running.count = count;
  running.start = now;
  running.expected_end = now + queue_.estimate(ref);
  if (queue_.order().plans()) kept_.note_start(slots, running.expected_end);
  running_work_.start(now, running.expected_end, to_amounts(task.demand) * count);
  if (queue_.start(now, ref, count)) news_.started.push_back(running.launch.job);
  decision_.launches.push_back(id);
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
  summary.ready = queue_.ready_demand();
  const std::optional<KeptNode::Claim>& claim = kept_.claim();
  summary.kept = claim ? queue_.task(claim->ref).demand : Resources();
  if (claim) summary.ready = at_least_zero(summary.ready - to_amounts(summary.kept));
  summary.ready_instances = queue_.ready_instances();
  summary.unstarted_work = queue_.unstarted_work();
  summary.running_work = running_work_.left(now);
  if (controlled_) {
    summary.waiting_jobs = queue_.waiting_jobs();
    summary.network = monitor_.network();
    summary.power = power_.state();
  }
  summary.rooms.rooms.clear();
  if (reports_rooms_) {
    nodes_.find_frontier(kept_.others(), summary.rooms);
    summary.ample = nodes_.ample_room(kept_.others(), summary.rooms.most());
    summary.rooms.thin_to(kMaxSummaryRooms);
  }
}

}  // namespace fedsched
