#include "tests/support/plain_local_agent.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace fedsched {
namespace {

/// More instances than fit on any node of a test, unless they want nothing.
constexpr std::int32_t kMostCounted = 1000;

double longest_path(const Job& job, TaskIndex task) {
  double longest = 0;
  for (TaskIndex other = 0; other < job.tasks.size(); ++other) {
    if (std::ranges::count(job.tasks[other].after, task) > 0)
      longest = std::max(longest, longest_path(job, other));
  }
  return to_seconds(job.tasks[task].estimate) + longest;
}

}  // namespace

double plain_rank(const std::string& order, const Job& job, TaskIndex task, const Amounts& unstarted_work,
                  const Resources& capacity) {
  if (order == "shortest") return dominant_share(unstarted_work, capacity);
  if (order == "longest") return -longest_path(job, task);
  return order == "easy" ? static_cast<double>(job.id) : 0;
}

PlainLocalAgent::PlainLocalAgent(ClusterId id, const Cluster& cluster, std::string order, PlainPlacer placer,
                                 const std::vector<std::vector<Time>>& durations)
    : id_(id),
      cluster_(cluster),
      order_(std::move(order)),
      placer_(std::move(placer)),
      durations_(durations),
      nodes_(empty_nodes(cluster)),
      capacity_(cluster.capacity()) {}

// Events.

std::vector<Start> PlainLocalAgent::step(Time now, const std::vector<Command>& commands) {
  now_ = now;
  finish_due();
  for (const Command& command : commands) receive(command);
  for (auto& [id, job] : jobs_) {
    for (PlainTask& task : job.tasks) {
      if (task.unblocked && task.sequence == 0 && task.spec->not_before <= now) task.sequence = ++readied_;
    }
    job.starves = job.overtaken != kNever && now - job.overtaken >= job.assign.max_wait;
  }
  reservation_.reset();
  while (take_turn()) {
  }
  return std::exchange(starts_, {});
}

Time PlainLocalAgent::next_event() const {
  Time next = kNever;
  for (const Instance& instance : running_) next = std::min(next, instance.end);
  for (const auto& [id, job] : jobs_) {
    for (const PlainTask& task : job.tasks) {
      if (task.unblocked && task.sequence == 0) next = std::min(next, task.spec->not_before);
    }
  }
  return next;
}

Resources PlainLocalAgent::demand() const {
  Resources sum;
  for (const auto& [id, job] : jobs_) {
    for (const PlainTask& task : job.tasks) {
      if (task.sequence > 0) sum += task.spec->demand * task.unfinished;
    }
  }
  return sum;
}

void PlainLocalAgent::finish_due() {
  for (const Instance& instance : running_) {
    if (instance.end > now_) continue;
    nodes_[instance.node].change(instance.task->spec->demand, instance.devices, -1);
    --instance.task->unfinished;
    unblock(*instance.task->job);
  }
  std::erase_if(running_, [&](const Instance& instance) { return instance.end <= now_; });
}

void PlainLocalAgent::receive(const Command& command) {
  if (const auto* assign = std::get_if<Assign>(&command)) {
    PlainJob& job = jobs_[assign->job->id] = {*assign, {}, assign->overtaken};
    for (const Task& task : assign->job->tasks)
      job.tasks.push_back(
          {&job, static_cast<TaskIndex>(job.tasks.size()), &task, task.instances, task.instances});
    unblock(job);
  } else if (const auto* recall = std::get_if<Recall>(&command)) {
    if (!jobs_.at(recall->job).started) jobs_.erase(recall->job);
  } else if (const auto* allowances = std::get_if<QueueAllowances>(&command)) {
    capacity_ = allowances->capacity;
    for (auto& [name, queue] : queues_) queue.elsewhere = {};
    for (const QueueAllowance& queue : allowances->queues) queues_[queue.name] = queue;
  }
}

void PlainLocalAgent::unblock(PlainJob& job) {
  for (PlainTask& task : job.tasks) {
    const auto runs_on = [&](TaskIndex parent) { return job.tasks[parent].unfinished > 0; };
    if (task.unblocked || std::ranges::any_of(task.spec->after, runs_on)) continue;
    task.unblocked = true;
    if (task.spec->not_before <= now_) task.sequence = ++readied_;
  }
}

// Who goes first, and with how many instances.

Tier PlainLocalAgent::tier(const PlainTask& task) {
  const Job& job = *task.job->assign.job;
  return task.job->starves ? starving_tier(job.id) : priority_tier(job.priority);
}

QueueAllowance PlainLocalAgent::terms(const PlainTask& task) const {
  const std::string& name = task.job->assign.job->queue;
  return queues_.contains(name) ? queues_.at(name) : QueueAllowance{name, 1, {}, kNoQuota};
}

Resources PlainLocalAgent::used_by_queue(const PlainTask& task) const {
  Resources used;
  for (const auto& [id, job] : jobs_) {
    if (job.assign.job->queue != task.job->assign.job->queue) continue;
    for (const PlainTask& other : job.tasks)
      used += other.spec->demand * (other.unfinished - other.unstarted);
  }
  return used;
}

double PlainLocalAgent::weighted_share(const PlainTask& task) const {
  const QueueAllowance queue = terms(task);
  return dominant_share(used_by_queue(task) + queue.elsewhere, capacity_) / queue.weight;
}

PlainLocalAgent::Line PlainLocalAgent::line_up() {
  std::map<std::tuple<Tier, double, double, std::uint64_t>, PlainTask*> sorted;
  for (auto& [id, job] : jobs_) {
    if (std::ranges::none_of(job.tasks, &PlainTask::waits)) continue;
    const double share = weighted_share(job.tasks.front());
    Amounts work;
    for (const PlainTask& task : job.tasks) work += task.spec->work(task.unstarted);
    for (PlainTask& task : job.tasks) {
      if (!task.waits()) continue;
      const double rank = plain_rank(order_, *job.assign.job, task.index, work, cluster_.capacity());
      sorted[{tier(task), share, rank, task.sequence}] = &task;
    }
  }
  Line line;
  for (const auto& [key, task] : sorted) line.push_back(task);
  return line;
}

std::int32_t PlainLocalAgent::within_quota(const Line& line, const PlainTask& task) const {
  const QueueAllowance queue = terms(task);
  if (queue.allowance == kNoQuota) return task.unstarted;
  Resources left = queue.allowance - used_by_queue(task);
  // Quota is saved up for the first task of the queue, against those of a lower tier.
  const PlainTask& first = **std::ranges::find(
      line, queue.name, [](const PlainTask* each) { return each->job->assign.job->queue; });
  if (tier(first) < tier(task)) left -= first.spec->demand * first.spec->unit();
  std::int32_t count = 0;
  while (count < task.unstarted && (task.spec->demand * (count + 1)).fits_in(most_of(left, {}))) ++count;
  return count;
}

std::int32_t PlainLocalAgent::within_share(const Line& line, const PlainTask& task) const {
  const double own = weighted_share(task);
  const double each = dominant_share(task.spec->demand, capacity_) / terms(task).weight;
  double count = task.unstarted;
  if (task.spec->gang || each == 0) return task.unstarted;
  for (const PlainTask* other : line) {
    const bool rival =
        other->job->assign.job->queue != task.job->assign.job->queue && tier(*other) <= tier(task);
    if (rival && weighted_share(*other) >= own)
      count = std::min(count, std::floor((weighted_share(*other) - own) / each));
  }
  return std::max(1, static_cast<std::int32_t>(count));
}

// Reservations.

PlainNodes PlainLocalAgent::nodes_at(Time time) const {
  PlainNodes later = nodes_;
  for (const Instance& instance : running_) {
    const Task& task = *instance.task->spec;
    if (instance.start + task.estimate <= time)
      later[instance.node].change(task.demand, instance.devices, -1);
  }
  return later;
}

std::optional<PlainLocalAgent::Reservation> PlainLocalAgent::reserve(const PlainTask& head) const {
  const Task& task = *head.spec;
  std::set<Time> moments = {now_};
  for (const Instance& instance : running_)
    moments.insert(std::max(now_, instance.start + instance.task->spec->estimate));
  const auto time = std::ranges::find_if(
      moments, [&](Time moment) { return has_room(nodes_at(moment), task, task.unit()); });
  if (time == moments.end()) return std::nullopt;

  PlainNodes later = nodes_at(*time);
  if (head.job->starves && *time == now_ && !has_room(nodes_, task, task.unit())) {
    // Work has overrun, so nothing more starts on any node that suits the starving task.
    const PlainNodes empty = empty_nodes(cluster_);
    for (NodeId node = 0; node < later.size(); ++node) {
      if (empty[node].fit(task)) later[node].instances = kAnyNumber;
    }
    return Reservation{&head, *time, later};
  }
  // The task takes the room that is not free yet first, which leaves most to others now.
  std::int32_t left = task.unit();
  for (const bool takes_free_room : {false, true}) {
    for (NodeId node = 0; node < later.size(); ++node) {
      const std::int32_t spared = takes_free_room ? 0 : nodes_[node].count(task, kMostCounted);
      for (; left > 0 && later[node].count(task, spared + 1) > spared; --left)
        later[node].change(task.demand, later[node].fit(task).value_or(0), 1);
    }
  }
  return Reservation{&head, *time, later};
}

PlainNodes PlainLocalAgent::spare(const Reservation& reservation) const {
  PlainNodes room = nodes_;
  for (NodeId node = 0; node < room.size(); ++node) room[node].intersect(reservation.later[node]);
  return room;
}

// Starts.

bool PlainLocalAgent::can_start(const Line& line, const PlainTask& task) const {
  return has_room(nodes_, *task.spec, task.spec->unit()) && within_quota(line, task) >= task.spec->unit();
}

bool PlainLocalAgent::take_turn() {
  const Line line = line_up();

  const auto first =
      std::ranges::find_if(line, [&](const PlainTask* task) { return can_start(line, *task); });
  if (first == line.end()) return false;

  // A task that its quota holds back gets a reservation only once it starves.
  const PlainTask& head = **std::ranges::find_if(line, [&](const PlainTask* task) {
    return task->job->starves || within_quota(line, *task) >= task->spec->unit();
  });
  PlainTask& next = **first;
  if (tier(head) != tier(next) || terms(head).name != terms(next).name ||
      (order_ == "easy" && &head != &next)) {
    if (!reservation_ || reservation_->holder != &head) reservation_ = reserve(head);
    if (reservation_) return backfill(line, *reservation_);
  }
  reservation_.reset();
  const std::int32_t turn = std::min(within_quota(line, next), within_share(line, next));
  // Where no rule sets the length of a turn, the next task is chosen anew for every instance.
  const bool unruled = !next.spec->gang && turn == next.unstarted && terms(next).allowance == kNoQuota;
  start(next, turn, unruled ? 1 : turn, nodes_, nullptr);
  return true;
}

bool PlainLocalAgent::backfill(const Line& line, Reservation& reservation) {
  const PlainNodes room = spare(reservation);
  for (PlainTask* task : line) {
    if (!can_start(line, *task)) continue;
    const std::int32_t turn = std::min(within_quota(line, *task), within_share(line, *task));
    if (now_ < reservation.time && now_ + task->spec->estimate <= reservation.time) {
      start(*task, turn, turn, nodes_, nullptr);
      reservation_.reset();
      return true;
    }
    if (has_room(room, *task->spec, task->spec->unit())) {
      start(*task, turn, turn, room, &reservation.later);
      return true;
    }
  }
  return false;
}

void PlainLocalAgent::start(PlainTask& task, std::int32_t turn, std::int32_t most, PlainNodes room,
                            PlainNodes* later) {
  const Task& spec = *task.spec;
  const Job& job = *task.job->assign.job;
  for (std::int32_t count = 0; count < most && has_room(room, spec); ++count) {
    const NodeId node = placer_.choose(room, spec, turn - count);
    const DeviceSet devices = room[node].fit(spec).value_or(0);
    room[node].change(spec.demand, devices, 1);
    nodes_[node].change(spec.demand, devices, 1);
    if (later != nullptr) (*later)[node].change(spec.demand, devices, 1);
    --task.unstarted;
    starts_.emplace_back(now_, job.id, task.index, id_, node, devices);
    running_.push_back({&task, node, devices, now_, now_ + durations_[job.id][task.index]});
  }
  task.job->started = true;
  for (auto& [id, other] : jobs_) {
    if (std::ranges::none_of(other.tasks, &PlainTask::waits)) {
      other.overtaken = kNever;
      other.starves = false;
    } else if (other.assign.job->submit < job.submit) {
      other.overtaken = std::min(other.overtaken, now_);
    }
  }
}

}  // namespace fedsched
