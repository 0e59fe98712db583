#include "local/rules/start_rules.hpp"

#include <utility>

namespace fedsched {

void StartRules::begin_round(const std::vector<NodeId>& among) {
  reservation_.drop();
  nodes_.find_room(queue_.queues().least_demand(), among, open_);
  open_is_stale_ = false;
}

const std::vector<NodeId>& StartRules::allowed(TaskRef ref, const std::vector<NodeId>& among) {
  const Selector& selector = queue_.jobs().task(ref).selector;
  const bool any = selector.empty() && !nodes_.has_taints();
  if (!any) nodes_.find_matching(selector, among, allowed_);
  return any ? among : allowed_;
}

bool StartRules::fits(TaskRef ref, const NodePool& pool, const std::vector<NodeId>& among) {
  const std::int32_t unit = queue_.jobs().unit(ref);
  return pool.count_among(allowed(ref, among), queue_.jobs().task(ref).demand, unit) == unit;
}

bool StartRules::begin(Time now, TaskRef ref, Room room, const std::vector<NodeId>& among) {
  NodePool& pool = room == Room::kSpare ? reservation_.spare() : nodes_;
  if (queue_.jobs().task(ref).gang && !fits(ref, pool, among)) return false;
  room_ = room;
  placement_.use(pool);
  return placement_.begin(now, queue_.jobs().task(ref), queue_.picker().placement_size(ref),
                          allowed(ref, among));
}

bool StartRules::begin_placement(Time now, TaskRef ref) {
  room_ = Room::kAll;
  placement_.use(nodes_);
  return placement_.begin(now, queue_.jobs().task(ref), 1, allowed(ref, nodes_.all()));
}

std::optional<TaskRef> StartRules::begin_placement(Time now) {
  if (std::exchange(open_is_stale_, true)) nodes_.find_room(queue_.queues().least_demand(), open_, open_);
  if (open_.empty()) return std::nullopt;
  const std::optional<TaskRef> head = queue_.picker().head();
  if (!head) return std::nullopt;
  if (!queue_.ranker().chooses() && !queue_.picker().over_quota(*head)) {
    if (begin(now, *head, Room::kAll, open_)) return head;
    if (drains_for(now, *head)) return std::nullopt;
  }

  nodes_.find_frontier(open_, open_rooms_);
  const Resources& capacity = nodes_.total_capacity();
  const Amounts idle = shares(capacity - nodes_.total_used(), capacity);
  const auto filter = [this](TaskRef ref) {
    return (queue_.jobs().task(ref).plain() && !nodes_.has_taints()) || fits(ref, nodes_, open_)
               ? Verdict::kTake
               : Verdict::kSkipShape;
  };
  const std::optional<TaskRef> next = queue_.picker().next(
      open_rooms_, idle, queue_.jobs().all_plain() && !nodes_.has_taints() ? TaskPicker::Filter() : filter);
  if (!next) return std::nullopt;
  if (queue_.picker().protects(*head, *next) && reserve(now, *head)) return backfill(now, idle);
  return begin(now, *next, Room::kAll, open_) ? next : std::nullopt;
}

// This spares the search for another task. The head's job's other tasks may pass it, so a job with any still
// needs the search.
bool StartRules::drains_for(Time now, TaskRef head) {
  return queue_.jobs().starves(head) && queue_.ready().has_one_lane(head.job) &&
         reservation_.plan_to_drain(now, head, queue_.jobs().task(head));
}

bool StartRules::reserve(Time now, TaskRef head) {
  if (reservation_.holder() == head) return true;
  // A task that waits only for its quota needs no more than its own room reserved.
  const bool strict = queue_.jobs().starves(head) && !fits(head, nodes_, nodes_.all());
  return reservation_.plan(now, head, queue_.jobs().task(head), queue_.jobs().unit(head), strict);
}

std::optional<TaskRef> StartRules::backfill(Time now, const Amounts& idle) {
  if (reservation_.leaves_nothing()) return std::nullopt;
  const auto in_time = [&](TaskRef ref) {
    return reservation_.ends_in_time(now, queue_.jobs().estimate(ref));
  };
  const bool overdue = !reservation_.ends_in_time(now, 0);
  // Tasks of one shape come one after another, and whether they fit is the same for all.
  std::optional<WaitingIndex::Shape> without_spare;
  const std::optional<TaskRef> next = queue_.picker().next(open_rooms_, idle, [&](TaskRef ref) {
    const WaitingIndex::Shape shape = shape_of(queue_.jobs().task(ref));
    if (shape != without_spare) {
      if (fits(ref, reservation_.spare(), open_)) return Verdict::kTake;
      if (overdue || !fits(ref, nodes_, open_)) return Verdict::kSkipShape;
      without_spare = shape;
    }
    return in_time(ref) ? Verdict::kTake : Verdict::kSkipEntry;
  });
  return next && begin(now, *next, in_time(*next) ? Room::kAll : Room::kSpare, open_) ? next : std::nullopt;
}

void StartRules::end_placement() {
  if (placement_.task().gang) {
    for (const NodeId node : placement_.candidates()) placement_.fill(node);
    require(placement_.remaining() == 0, "a gang starts whole");
  }
  require(placement_.placed() > 0, "a placer places at least one instance");
  if (room_ != Room::kSpare) {
    // The placement may have taken spare room. Planned anew, the reservation leaves as much spare elsewhere.
    reservation_.drop();
    return;
  }
  for (const Slot& slot : placement_.slots()) nodes_.reserve(slot, placement_.demand());
  if (reservation_.holder()) reservation_.note_start(placement_.slots(), placement_.demand());
}

const Reservation& StartRules::reserve_for_head(Time now) {
  const std::optional<TaskRef> head = queue_.ready().empty() ? std::nullopt : queue_.picker().head();
  if (head && (queue_.jobs().starves(*head) || queue_.ranker().order().reserves()) &&
      (queue_.picker().over_quota(*head) || !fits(*head, nodes_, nodes_.all())))
    reserve(now, *head);
  return reservation_;
}

}  // namespace fedsched
