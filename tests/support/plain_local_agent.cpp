#include "tests/support/plain_local_agent.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "common/scheduling/queue_shares.hpp"

namespace fedsched {
namespace {

/// More instances than fit on any node of a test, unless they want nothing.
constexpr std::int32_t kMostCounted = 1000;

bool suits(const PlainNode& node, const Task& task) {
  return task.demand.fits_in(node.group->capacity) && matches(task.selector, node.group->labels);
}

double longest_path(const Job& job, TaskIndex task, const std::vector<Time>& predicted) {
  double longest = 0;
  for (TaskIndex other = 0; other < job.tasks.size(); ++other) {
    if (std::ranges::count(job.tasks[other].after, task) > 0)
      longest = std::max(longest, longest_path(job, other, predicted));
  }
  return to_seconds(predicted.empty() ? job.tasks[task].estimate : predicted[task]) + longest;
}

}  // namespace

double plain_rank(const std::string& order, const Job& job, TaskIndex task, const Amounts& unstarted_work,
                  const Resources& capacity, const std::vector<Time>& predicted) {
  if (order == "shortest") return dominant_share(unstarted_work, capacity);
  if (order == "longest") return -longest_path(job, task, predicted);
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
    job.starves |= job.overtaken != kNever && now - job.overtaken >= job.assign.max_wait;
  }
  revise_overruns();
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

bool PlainLocalAgent::is_wanted(const PlainNode& node) const {
  return std::ranges::any_of(jobs_, [&](const auto& job) {
    return std::ranges::any_of(
        job.second.tasks, [&](const PlainTask& task) { return task.waits() && suits(node, *task.spec); });
  });
}

void PlainLocalAgent::finish_due() {
  for (const Instance& instance : running_) {
    if (instance.end > now_) continue;
    nodes_[instance.node].change(instance.task->spec->demand, instance.devices, -1);
    --instance.task->unfinished;
    instance.task->expected = now_ - instance.start;
    unblock(*instance.task->job);
  }
  std::erase_if(running_, [&](const Instance& instance) { return instance.end <= now_; });
}

void PlainLocalAgent::revise_overruns() {
  while (!running_.empty()) {
    Instance& first = *std::ranges::min_element(running_, {}, &Instance::expected_end);
    if (first.expected_end > now_) return;
    const Time elapsed = first.expected_end - first.start;
    Time& expected = first.task->expected;
    if (expected <= elapsed)
      expected =
          first.task->spec->estimate > elapsed ? first.task->spec->estimate : 2 * std::max(elapsed, kSecond);
    first.expected_end = first.start + expected;
    first.overdue = elapsed >= first.task->spec->estimate;
  }
}

void PlainLocalAgent::receive(const Command& command) {
  if (const auto* assign = std::get_if<Assign>(&command)) {
    PlainJob& job = jobs_[assign->job->id] = {
        *assign, {}, assign->overtaken, assign->standing.starving, false, assign->standing.reserved};
    for (const Task& task : assign->job->tasks)
      job.tasks.push_back(
          {&job, static_cast<TaskIndex>(job.tasks.size()), &task, task.instances, task.instances,
           assign->standing.predicted.empty() ? task.estimate
                                              : assign->standing.predicted[job.tasks.size()]});
    unblock(job);
  } else if (const auto* recall = std::get_if<Recall>(&command)) {
    if (!jobs_.at(recall->job).started) jobs_.erase(recall->job);
  } else if (const auto* allowances = std::get_if<QueueAllowances>(&command)) {
    capacity_ = allowances->capacity;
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
    for (const PlainTask& task : job.tasks)
      work += to_amounts(task.spec->demand) * (to_seconds(task.expected) * task.unstarted);
    for (PlainTask& task : job.tasks) {
      if (!task.waits()) continue;
      const double rank = plain_rank(order_, *job.assign.job, task.index, work, cluster_.capacity(),
                                     job.assign.standing.predicted);
      sorted[{tier(task), share, rank, task.sequence}] = &task;
    }
  }
  Line line;
  for (const auto& [key, task] : sorted) {
    // If a job's tasks share one rank, those of one shape go strictly in turn.
    const auto is_like = [&, own = task](const PlainTask* other) {
      return other->job == own->job && other->spec->demand == own->spec->demand &&
             other->spec->unit() == own->spec->unit() && other->spec->selector == own->spec->selector;
    };
    if (order_ != "shortest" || std::ranges::none_of(line, is_like)) line.push_back(task);
  }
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
      count = std::min(
          count, std::floor((weighted_share(*other) - own + (kShareTolerance / terms(task).weight)) / each));
  }
  return std::max(1, static_cast<std::int32_t>(count));
}

// Reservations.

PlainLocalAgent::Line PlainLocalAgent::heads_of(const Line& line) const {
  Line heads;
  std::set<std::vector<bool>> pools;
  for (PlainTask* task : line) {
    std::vector<bool> pool = {task->spec->demand.gpu > 0};
    for (const PlainNode& node : nodes_) pool.push_back(suits(node, *task->spec));
    // A task that its quota holds back gets a reservation only once it starves.
    if ((task->job->starves || within_quota(line, *task) >= task->spec->unit()) && pools.insert(pool).second)
      heads.push_back(task);
  }
  return heads;
}

bool PlainLocalAgent::wants_reservation(const PlainTask& head) const {
  return order_ == "easy" || head.job->starves || head.job->reserved;
}

PlainNodes PlainLocalAgent::nodes_at(Time time, bool without_overdue) const {
  PlainNodes later = nodes_;
  for (const Instance& instance : running_) {
    if (instance.expected_end <= time || (without_overdue && instance.overdue))
      later[instance.node].change(instance.task->spec->demand, instance.devices, -1);
  }
  for (const auto& [node, hold] : holds_) later[node].limit = 0;
  return later;
}

void PlainLocalAgent::reserve(const PlainTask& head) {
  const Task& task = *head.spec;
  Time& promised = head.job->promised;
  if (head.job->starves && promised == kNever && has_room(nodes_at(now_ - 1, true), task, task.unit()))
    promised = now_;
  std::set<Time> moments = {now_ - 1};  // before anything has ended
  for (const Instance& instance : running_) moments.insert(instance.expected_end);
  const auto moment =
      std::ranges::find_if(moments, [&](Time time) { return has_room(nodes_at(time), task, task.unit()); });
  if (moment == moments.end()) return;
  if (promised <= now_ && *moment >= now_) {
    // Work has overrun, so nothing more starts on any node that suits the starving task.
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (suits(nodes_[node], task)) holds_.try_emplace(node, Hold{now_, std::nullopt, false});
    }
    return;
  }
  const Time time = std::min(std::max(*moment, now_), promised);
  if (head.job->starves) promised = time;
  // The task takes the room that is not free yet first, which leaves most to others now.
  PlainNodes later = nodes_at(*moment);
  std::int32_t left = task.unit();
  for (const bool takes_free_room : {false, true}) {
    for (NodeId node = 0; node < later.size(); ++node) {
      const std::int32_t spared = takes_free_room ? 0 : nodes_[node].count(task, kMostCounted);
      for (; left > 0 && later[node].count(task, spared + 1) > spared; --left) {
        later[node].change(task.demand, later[node].fit(task).value_or(0), 1);
        holds_.insert_or_assign(node, Hold{time, later[node], task.demand.gpu > 0});
      }
    }
  }
}

PlainNodes PlainLocalAgent::room_for(const PlainTask& task) const {
  PlainNodes room = nodes_;
  for (const auto& [node, hold] : holds_) {
    if (now_ < hold.time && now_ + task.expected <= hold.time) continue;
    // A fraction of a GPU could land on a device that the holder needs, so it counts as a whole one.
    Task rounded = *task.spec;
    if (rounded.demand.gpu > 0)
      rounded.demand.gpu = hold.holder_wants_gpus ? std::max(rounded.demand.gpu, kDevice) : 0;
    room[node].limit = hold.spare ? hold.spare->count(rounded, kMostCounted) : 0;
  }
  if (task.spec->demand.gpu > 0) return room;
  const auto has_gpus = [](const PlainNode& node) { return node.group->capacity.gpu > 0; };
  std::int32_t missing = task.spec->unit();
  for (const PlainNode& node : room) missing -= has_gpus(node) ? 0 : node.count(*task.spec, missing);
  if (missing == task.spec->unit()) return room;
  for (PlainNode& node : room) {
    if (has_gpus(node)) missing -= node.limit = node.count(*task.spec, missing);
  }
  return room;
}

// Starts.

bool PlainLocalAgent::can_start(const Line& line, const PlainTask& task) const {
  const std::int32_t unit = task.spec->unit();
  return has_room(nodes_, *task.spec, unit) && has_room(room_for(task), *task.spec, unit) &&
         within_quota(line, task) >= unit;
}

bool PlainLocalAgent::take_turn() {
  const Line line = line_up();
  Line heads = heads_of(line);
  holds_.clear();
  for (;;) {
    const auto next =
        std::ranges::find_if(line, [&](const PlainTask* task) { return can_start(line, *task); });
    if (next == line.end()) break;
    const auto head = std::ranges::find_if(heads, [&](const PlainTask* each) {
      const Job& own = *each->job->assign.job;
      const Job& other = *(*next)->job->assign.job;
      return std::ranges::find(line, each) < next &&
             (own.priority > other.priority || own.queue != other.queue || wants_reservation(*each));
    });
    if (head == heads.end()) {
      start(line, **next);
      return true;
    }
    (*head)->job->reserved |= !wants_reservation(**head);
    reserve(**head);
    heads.erase(head);
  }
  for (const PlainTask* head : heads) {
    if (wants_reservation(*head)) reserve(*head);
  }
  return false;
}

void PlainLocalAgent::start(const Line& line, PlainTask& task) {
  const Task& spec = *task.spec;
  const Job& job = *task.job->assign.job;
  const std::int32_t turn = std::min(within_quota(line, task), within_share(line, task));
  // Where no rule sets the length of a turn, the next task is chosen anew for every instance.
  const bool unruled = !spec.gang && holds_.empty() && queues_.empty() && line.front() == &task;
  PlainNodes room = room_for(task);
  for (std::int32_t count = 0; count < (unruled ? 1 : turn) && has_room(room, spec); ++count) {
    const NodeId node = placer_.choose(room, spec, turn - count);
    const DeviceSet devices = room[node].fit(spec).value_or(0);
    room[node].change(spec.demand, devices, 1);
    nodes_[node].change(spec.demand, devices, 1);
    --task.unstarted;
    starts_.emplace_back(now_, job.id, task.index, id_, node, devices);
    running_.push_back(
        {&task, node, devices, now_, now_ + durations_[job.id][task.index], now_ + task.expected});
  }
  task.job->started = true;
  task.job->reserved = false;
  task.job->promised = kNever;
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
