#include "local/summary_builder.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {
namespace {

void add_partial_gpus(std::span<const std::int64_t> devices, RoomGroup& node) {
  bool is_shown = node.room.gpu < kDevice;  // without a whole device, the room shows the emptiest
  for (const std::int64_t idle : devices) {
    if (idle == kDevice || (idle == node.room.gpu && std::exchange(is_shown, false))) continue;
    auto next = static_cast<std::int16_t>(idle);
    for (std::int16_t& kept : node.partial_gpus) {
      if (next > kept) std::swap(next, kept);
    }
  }
}

}  // namespace

SummaryBuilder::SummaryBuilder(const Cluster& cluster, const Sources& sources)
    : from_(sources),
      kinds_(sources.nodes.kinds()),
      hello_{cluster.name,
             cluster.capacity(),
             {},
             static_cast<std::int64_t>(cluster.node_count()),
             kinds_.kinds} {
  from_.nodes.find_frontier(from_.nodes.all(), hello_.shapes);
  hello_.is_current = true;
}

void SummaryBuilder::build(Time now, const Amounts& running_work, const SummaryOptions& options,
                           Summary& summary) {
  const TaskQueue& queue = from_.queue;
  summary.time = now;
  summary.used = from_.nodes.total_used();
  summary.down = from_.outages.capacity_down() + from_.nodes.total_occupied();
  summary.unstarted_work = queue.jobs().unstarted_work();
  summary.running_work = running_work;
  if (options.controlled) {
    summary.waiting_jobs = queue.ready().job_count();
    summary.network = from_.monitor.network();
    summary.power = from_.power.state();
  }
  add_waiting(summary);
  summary.free.clear();
  if (options.rooms != RoomDetail::kNone) add_rooms(options, summary);

  summary.queues.clear();
  summary.changes_only = options.changes_only;
  if (options.changes_only) {
    for (const QueueId id : queue.queues().changes()) summary.queues.push_back(load_of(id));
    return;
  }
  for (QueueId id = 0; id < queue.queues().size(); ++id) {
    // Instances that are being stopped outlast their job.
    if (queue.queues()[id].jobs > 0 || queue.queues()[id].stopping != Resources())
      summary.queues.push_back(load_of(id));
  }
}

void SummaryBuilder::add_waiting(Summary& summary) const {
  constexpr std::size_t kMostStuckListed = 32;
  const QueuedJobs& jobs = from_.queue.jobs();
  const ReadyTasks& ready = from_.queue.ready();
  summary.ready_instances = ready.instances();
  summary.blocked = ready.gang_demand();
  summary.reservations.clear();
  for (const auto& [holder, time, is_pinned] : from_.reservations.all()) {
    summary.reservations.push_back({jobs.job(holder).id, time,
                                    is_pinned ? starving_tier(0) : jobs[holder.job].tier(),
                                    jobs.job(holder).name});
    if (!jobs.task(holder).is_in_gang()) summary.blocked += jobs.task(holder).demand;
  }
  summary.ready = at_least_zero(ready.other_demand() - to_amounts(summary.blocked - ready.gang_demand()) -
                                from_.queue.queues().beyond_quota());
  summary.stuck.clear();
  for (const auto& [job, lanes] : ready.stuck()) {
    if (summary.stuck.size() == kMostStuckListed) break;
    summary.stuck.push_back(job);
  }
}

void SummaryBuilder::add_rooms(const SummaryOptions& options, Summary& summary) {
  const NodePool& nodes = from_.nodes;
  groups_.begin(options.rooms);
  // Only nodes that have room for the least demand count, which leaves out those that are closed or full.
  nodes.find_room(options.least_demand, nodes.all(), with_room_);
  RoomGroup group;  // clearing one for each node would take a tenth of a replay
  for (const NodeId node : with_room_) {
    const Reservations::Hold& hold = from_.reservations.hold(node);
    group.kind = static_cast<std::uint32_t>(kinds_.of[nodes.kind_of(node)]);
    group.reservation = hold.reservation;
    group.room = nodes.room(node);
    group.spare = hold.spare;
    group.slots = nodes.has_bounds() ? nodes.instances_left(node) : kAnyNumber;
    group.partial_gpus = {};
    if (group.room.gpu > 0) add_partial_gpus(nodes.devices(node), group);
    groups_.add(group);
  }
  groups_.finish(summary.free);
  if (options.lists_small_rooms) add_small_rooms(options.least_demand, summary);

  wanted_kinds_.assign(kinds_.kinds.size(), false);
  for (const PoolId pool : from_.queue.ready().line().pools()) {
    for (std::size_t kind = 0; kind < kinds_.of.size(); ++kind) {
      if (from_.queue.pools().includes(pool, kind)) wanted_kinds_[kinds_.of[kind]] = true;
    }
  }
  for (RoomGroup& each : summary.free) each.wanted = wanted_kinds_[each.kind];
}

// They come after the others, so that they change no decision.
void SummaryBuilder::add_small_rooms(const Resources& least_demand, Summary& summary) {
  const NodePool& nodes = from_.nodes;
  groups_.begin(RoomDetail::kLargest);
  nodes.find_room({}, nodes.all(), with_room_);
  for (const NodeId node : with_room_) {
    if (!least_demand.fits_in(nodes.room(node)))
      groups_.add(
          {.kind = static_cast<std::uint32_t>(kinds_.of[nodes.kind_of(node)]), .room = nodes.room(node)});
  }
  groups_.finish(summary.free);
}

QueueLoad SummaryBuilder::load_of(QueueId id) const {
  const FairQueues::Queue& queue = from_.queue.queues()[id];
  QueueLoad load;
  load.name = queue.terms.name;
  load.used = queue.all.used;
  load.unstarted = at_least_zero(queue.all.unstarted);
  load.promised = queue.all.promised;
  load.stopping = queue.stopping;
  if (from_.queue.queues().has_quotas())
    load.firm = {queue.firm.used, at_least_zero(queue.firm.ready), at_least_zero(queue.firm.unstarted),
                 queue.firm.promised};
  const std::optional<WaitingLine::Handle> front = from_.queue.ready().line().front(id);
  if (!front) return load;
  const QueuedJobs& jobs = from_.queue.jobs();
  const TaskRef first = from_.queue.ready().task_at(*front);
  load.waits = true;
  load.ready = at_least_zero(queue.all.ready);
  load.lowest_priority =
      std::ranges::find_if(queue.waiting, [](const auto& count) { return count.second > 0; })->first;
  load.first_tier = jobs[first.job].tier();
  load.first_job = jobs.job(first).id;
  load.first_need = to_amounts(jobs.unit_at(first).demand());
  return load;
}

}  // namespace fedsched
