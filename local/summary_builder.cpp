#include "local/summary_builder.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace fedsched {

SummaryBuilder::SummaryBuilder(const Cluster& cluster, const Sources& sources)
    : from_(sources),
      kinds_(sources.nodes.kinds()),
      hello_{cluster.name,
             cluster.capacity(),
             {},
             static_cast<std::int64_t>(cluster.node_count()),
             kinds_.kinds},
      has_labels_(
          std::ranges::any_of(kinds_.kinds, [](const NodeKind& kind) { return !kind.labels.empty(); })),
      shares_nodes_(cluster.kubernetes.has_value()) {
  from_.nodes.find_frontier(from_.nodes.all(), hello_.shapes);
}

void SummaryBuilder::build(Time now, const Amounts& running_work, const Reservation* reservation,
                           Summary& summary) const {
  const TaskQueue& queue = from_.queue;
  summary.time = now;
  summary.used = from_.nodes.total_used();
  const std::optional<ReservedNode::Claim>& claim = from_.reserved.claim();
  summary.reserved = claim ? queue.jobs().task(claim->ref).demand : Resources();
  summary.down = from_.outages.capacity_down() + from_.nodes.total_occupied();
  summary.ready_instances = queue.ready().instances();
  summary.unstarted_work = queue.jobs().unstarted_work();
  summary.running_work = running_work;
  if (controlled_) {
    summary.waiting_jobs = queue.ready().job_count();
    summary.network = from_.monitor.network();
    summary.power = from_.power.state();
  }
  summary.rooms.rooms.clear();
  summary.rooms_by_kind.clear();
  if (reports_rooms_) add_rooms(summary);
  summary.backfill.reset();
  if (reservation != nullptr) add_backfill(*reservation, summary);
  summary.ready = queue.ready().demand();
  if (summary.reserved != Resources())
    summary.ready = at_least_zero(summary.ready - to_amounts(summary.reserved));
  summary.stuck.clear();
  if (shares_nodes_) add_stuck_jobs(summary);
  summary.queues.clear();
  if (queue.queues().has_allowances()) {
    add_queue_loads(summary.queues);
    summary.ready = at_least_zero(summary.ready - queue.queues().beyond_quota());
  }
}

void SummaryBuilder::add_rooms(Summary& summary) const {
  const NodePool& nodes = from_.nodes;
  const std::vector<NodeId>& unreserved = from_.reserved.unreserved();
  nodes.find_frontier(unreserved, summary.rooms);
  summary.bulk_free = nodes.ample_room(unreserved, summary.rooms.most());
  summary.rooms.thin_to(kMaxSummaryRooms);
  if (!has_labels_) return;
  summary.rooms_by_kind.resize(kinds_.kinds.size());
  for (const NodeId node : unreserved) {
    if (!nodes.is_full(node)) summary.rooms_by_kind[kinds_.of[nodes.kind_of(node)]].add(nodes.room(node));
  }
  for (Frontier& rooms : summary.rooms_by_kind)
    rooms.thin_to(std::max<std::size_t>(2, kMaxSummaryRooms / kinds_.kinds.size()));
}

void SummaryBuilder::add_backfill(const Reservation& reservation, Summary& summary) const {
  const std::optional<TaskRef> holder = reservation.holder();
  if (!holder) return;
  const QueuedJobs& jobs = from_.queue.jobs();
  summary.reserved = jobs.task(*holder).demand * jobs.unit(*holder);
  Backfill& backfill = summary.backfill.emplace(Backfill{reservation.time(), {}, {}, jobs.job(*holder).name});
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
void SummaryBuilder::add_stuck_jobs(Summary& summary) const {
  constexpr std::size_t kMostListed = 32;
  const QueuedJobs& jobs = from_.queue.jobs();
  std::map<WaitingIndex::Shape, bool> never_fits;
  std::set<JobId> stuck;
  Amounts other_demand;
  from_.queue.ready().for_each([&](TaskRef ref) {
    const Task& task = jobs.task(ref);
    const auto [shape, is_new] = never_fits.try_emplace(shape_of(task));
    if (is_new) shape->second = !from_.nodes.could_hold(task, task.unit());
    if (shape->second) {
      stuck.insert(jobs.job(ref).id);
    } else {
      other_demand += to_amounts(task.demand) * jobs.unstarted(ref);
    }
  });
  if (stuck.empty()) return;
  summary.ready = at_least_zero(other_demand - to_amounts(summary.reserved));
  std::copy_n(stuck.begin(), std::min(stuck.size(), kMostListed), std::back_inserter(summary.stuck));
}

void SummaryBuilder::add_queue_loads(std::vector<QueueLoad>& loads) const {
  const QueuedJobs& jobs = from_.queue.jobs();
  const FairQueues& queues = from_.queue.queues();
  for (FairQueues::Number number = 0; number < queues.size(); ++number) {
    const FairQueues::Queue& queue = queues[number];
    if (queue.jobs == 0) continue;
    QueueLoad& load = loads.emplace_back();
    load.name = queue.terms.name;
    load.used = queue.used;
    load.unstarted = at_least_zero(queue.unstarted_demand);
    if (queue.ready.empty()) continue;
    const TaskRef first = ReadyTasks::task_at(queue.ready, queue.ready.front());
    load.waits = true;
    load.ready = at_least_zero(queue.ready_demand);
    load.lowest_priority =
        std::ranges::find_if(queue.waiting, [](const auto& count) { return count.second > 0; })->first;
    load.first_tier = jobs[first.job].tier();
    load.first_job = jobs.job(first).id;
    load.first_need = to_amounts(jobs.task(first).demand) * jobs.unit(first);
  }
}

}  // namespace fedsched
