#include "local/rules/start_rules.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/base/error.hpp"
#include "local/rules/cheapest_nodes.hpp"

namespace fedsched {

StartRules::StartRules(NodePool& nodes, const ElasticNodes& elastic, TaskQueue& queue,
                       PlacementContext& context, const Launches& launches, const LaunchEnds& ends)
    : nodes_(nodes),
      elastic_(elastic),
      queue_(queue),
      placement_(context),
      reservations_(nodes, queue.pools(), launches, ends),
      has_mixed_nodes_(
          nodes.total_capacity().gpu > 0 &&
          std::ranges::any_of(nodes.kinds(), [](const NodeKind& kind) { return kind.capacity.gpu == 0; })) {}

void StartRules::begin_round() {
  open_.clear();
  nodes_.take_freed(open_);
  const bool is_settled = std::exchange(settled_, std::nullopt) == queue_.ready().arrivals();
  nodes_.find_room(queue_.ready().line().least_demand(), is_settled ? open_ : nodes_.all(), open_);
  open_is_stale_ = false;
}

std::optional<TaskRef> StartRules::begin_placement(Time now) {
  // The last placement may have taken spare room. Planned anew, a reservation leaves as much spare elsewhere.
  reservations_.clear();
  queue_.picker().find_heads(heads_);
  if (heads_.empty()) return std::nullopt;
  if (std::exchange(open_is_stale_, true))
    nodes_.find_room(queue_.ready().line().least_demand(), open_, open_);
  if (const std::optional<TaskRef> next = open_.empty() ? std::nullopt : find_next(now)) return next;
  end_round(now);
  return std::nullopt;
}

void StartRules::end_round(Time now) {
  for (const TaskRef head : heads_) {
    if (queue_.picker().wants_reservation(head)) reserve(now, head);
  }
  for (const NodeId node : reservations_.held()) nodes_.mark_freed(node);
  // A gang, or a task that waits for its quota, may yet use the room that is left.
  if (!queue_.jobs().has_gangs() && !queue_.queues().has_quotas()) settled_ = queue_.ready().arrivals();
}

std::optional<TaskRef> StartRules::find_next(Time now) {
  // The first head usually fits, or is protected against all others. Either spares a search.
  if (const TaskRef first = heads_.front(); !queue_.ranker().chooses()) {
    if (begin(now, first)) return first;
    if (queue_.picker().wants_reservation(first)) {
      heads_.erase(heads_.begin());
      reserve(now, first);
    }
  }
  while (const std::optional<TaskRef> next = search(now)) {
    const auto protected_head =
        std::ranges::find_if(heads_, [&](TaskRef head) { return queue_.picker().protects(head, *next); });
    if (protected_head == heads_.end()) return begin(now, *next) ? next : std::nullopt;
    const TaskRef head = *protected_head;
    if (begin(now, head)) return head;
    heads_.erase(protected_head);
    // The reservation outlasts the task that it was made against, so that the global agent sends no more
    // such.
    if (!queue_.picker().wants_reservation(head)) queue_.keep_reserved(head.job);
    reserve(now, head);
  }
  return std::nullopt;
}

std::optional<TaskRef> StartRules::search(Time now) {
  bound_.clear();
  for (const NodeId node : open_) reservations_.add_to(bound_, now, node);
  const bool bound_is_exact = reservations_.all().empty() && !nodes_.has_taints();
  const Resources& capacity = nodes_.total_capacity();
  return queue_.picker().next(bound_, shares(capacity - nodes_.total_used(), capacity), [&](TaskRef ref) {
    const Task& task = queue_.jobs().task(ref);
    if (bound_is_exact && !task.is_in_gang() && task.selector.empty()) return kNever;
    if (queue_.jobs().has_partners(ref))
      return packing_window(queue_.jobs().unit_at(ref), reservations_.rooms(now, open_));
    const std::int32_t unit = queue_.jobs().unit(ref);
    return window_on(allowed(ref), unit,
                     [&](NodeId node) { return reservations_.fit(now, node, task.demand, unit); });
  });
}

const std::vector<NodeId>& StartRules::allowed(TaskRef ref) {
  if (queue_.jobs().task(ref).selector.empty() && !nodes_.has_taints()) return open_;
  const PoolId pool = queue_.jobs().progress(ref).pool;
  allowed_ = open_;
  std::erase_if(allowed_, [&](NodeId node) { return !queue_.pools().includes(pool, nodes_.kind_of(node)); });
  return allowed_;
}

bool StartRules::begin(Time now, TaskRef ref) {
  const Task& task = queue_.jobs().task(ref);
  if (queue_.picker().over_quota(ref)) return false;
  if (queue_.jobs().has_partners(ref)) return pack(now, ref);
  if (!placement_.begin(now, task, queue_.picker().placement_size(ref), allowed(ref))) return false;
  if (!reservations_.all().empty()) {
    placement_.restrict([&](NodeId node) {
      return reservations_.fit(now, node, task.demand, kMaxInstances).count(queue_.jobs().expected(ref));
    });
  }
  const std::int32_t unit = queue_.jobs().unit(ref);
  if (placement_.count_all(unit) < unit) return false;
  if (elastic_.any()) keep_to_cheapest_nodes(nodes_, elastic_, unit, placement_);
  if (has_mixed_nodes_ && task.demand.gpu == 0) keep_off_gpus(unit);
  return true;
}

bool StartRules::pack(Time now, TaskRef ref) {
  const auto fits = [&](std::span<const NodeId> among) {
    packed_ = pack_on(queue_.jobs().unit_at(ref), among, reservations_.rooms(now, among),
                      queue_.jobs().length(ref));
    return !packed_.empty();
  };
  if (!fits(open_)) return false;
  // Packing is a heuristic, which may fail on the same nodes in another order.
  return !elastic_.any() || fits(cheapest_nodes_that(nodes_, elastic_, open_, fits)) || fits(open_);
}

// Instances that are left over get a placement of their own. A gang takes only as much of the GPU nodes as it
// must.
void StartRules::keep_off_gpus(std::int32_t unit) {
  const auto has_gpus = [&](NodeId node) { return nodes_.capacity(node).gpu > 0; };
  std::int32_t missing = unit;
  for (const NodeId node : placement_.candidates())
    missing -= has_gpus(node) ? 0 : placement_.count(node, missing);
  if (missing == unit) return;
  placement_.restrict([&](NodeId node) {
    if (!has_gpus(node)) return kAnyNumber;
    const std::int32_t taken = placement_.count(node, missing);
    missing -= taken;
    return taken;
  });
}

// Work that overruns must not put a starving task off for ever. So its reservation never moves past a
// deadline, and once that has come, nodes are drained for it. Under a user's own limit, the deadline is the
// time that was promised, for which overdue work counts as ending now, and nothing backfills after it. The
// default limit is more patient, and lets backfill go on beside work that began before the deadline.
void StartRules::reserve(Time now, TaskRef head) {
  const QueuedJob& job = queue_.jobs()[head.job];
  if (reservations_.is_pinned_for(head)) return;
  Reservations::Need need{queue_.jobs().unit_at(head), queue_.jobs().progress(head).pool, open_};
  if (job.starving && !job.paced && job.promised == kNever && reservations_.awaits_only_overdue(need))
    queue_.promise(head.job, now);
  const Time deadline =
      job.paced ? std::min(job.promised, kNever - job.max_wait) + job.max_wait : job.promised;
  if (deadline <= now) need.drains_from = job.paced ? deadline : std::numeric_limits<Time>::min();
  const Time latest = deadline <= now ? kNever : deadline;
  const Time time = job.starving && job.paced
                        ? reservations_.add_or_keep(now, job.job->id, head, need, latest)
                        : reservations_.add(now, head, need, latest);
  if (job.starving) queue_.promise(head.job, time);
}

Time StartRules::offer(Time now, const Unit& unit, Tier tier) {
  const PoolId pool = queue_.pool_of(unit);
  queue_.picker().find_heads(heads_);
  const auto is_ahead = [&](TaskRef head) {
    return queue_.jobs().progress(head).pool == pool && queue_.jobs()[head.job].tier() <= tier;
  };
  return std::ranges::any_of(heads_, is_ahead)
             ? kNever
             : reservations_.earliest_start(now, {unit, pool, nodes_.all()});
}

void StartRules::end_placement() {
  if (placement_.task().gang) {
    for (const NodeId node : placement_.candidates()) placement_.fill(node);
    require(placement_.remaining() == 0, "a gang starts whole");
  }
  require(placement_.placed() > 0, "a placer places at least one instance");
}

}  // namespace fedsched
