#include "global/cluster_view.hpp"

#include <algorithm>

#include "common/base/error.hpp"

namespace fedsched {
namespace {

std::int64_t minus(std::int64_t room, double taken) {
  return taken >= static_cast<double>(room) ? 0 : room - static_cast<std::int64_t>(taken);
}

Resources minus(const Resources& room, const Amounts& taken) {
  return {minus(room.cpu, taken[0]), minus(room.memory, taken[1]), minus(room.gpu, taken[2])};
}

}  // namespace

ClusterView::ClusterView(Hello hello)
    : hello_(std::move(hello)), rooms_(hello_.shapes), bulk_free_(hello_.capacity) {
  if (hello_.kinds.empty()) {
    for (const Resources& shape : hello_.shapes.rooms) hello_.kinds.push_back({shape, 1, {}});
  }
  for (const NodeKind& kind : hello_.kinds) {
    rooms_by_kind_.push_back({{kind.capacity}});
    has_taints_ |= has_taints(kind.labels);
  }
  bound_kinds();
}

void ClusterView::renew(Hello hello) {
  ClusterView fresh(std::move(hello));
  fresh.accepts_ = accepts_;
  fresh.queued_ = std::move(queued_);
  *this = std::move(fresh);
}

Amounts ClusterView::utilization() const {
  Amounts result = shares(used_ + unreported_demand_, usable());
  for (double& share : result.of) share = std::min(share, 1.0);
  return result;
}

Amounts ClusterView::outstanding_work(Time now) const {
  return unstarted_work_ + at_least_zero(running_work_ - used_ * to_seconds(now - reported_at_));
}

Frontier ClusterView::rooms_for(const Selector& selector) const {
  if (suits_all(selector)) return rooms_;
  if (rooms_by_kind_.size() != hello_.kinds.size()) return matches(selector, {}) ? rooms_ : Frontier();
  Frontier rooms;
  for (std::size_t kind = 0; kind < rooms_by_kind_.size(); ++kind) {
    if (!matches(selector, hello_.kinds[kind].labels)) continue;
    for (const Resources& room : rooms_by_kind_[kind].rooms) rooms.add(room);
  }
  return rooms;
}

Verdict ClusterView::judge_room(const JobProfile& job) const {
  Verdict best = Verdict::kSkipShape;
  const auto consider = [&](const Resources& demand, std::int32_t unit, Time estimate) {
    const Amounts total = to_amounts(demand) * unit;
    const auto within = [&](const Amounts& amounts) { return unit == 1 || (total - amounts).largest() <= 0; };
    if (!within(unreserved())) return;
    const bool may_start =
        !backfill_ || (now_ < backfill_->until && estimate <= backfill_->until - now_) ||
        (backfill_->rooms.holds(demand) && within(to_amounts(backfill_->total) - unreported_demand_));
    best = std::min(best, may_start ? Verdict::kTake : Verdict::kSkipEntry);
  };
  for (const Task& task : job.first_tasks) {
    if (suits_all(task.selector) ? rooms_.holds(task.demand) : rooms_for(task.selector).holds(task.demand))
      consider(task.demand, task.unit(), task.estimate);
  }
  if (!job.first_tasks.empty()) return best;
  for (const Resources& shape : job.first_shapes) {
    if (!rooms_.holds(shape) || (has_taints_ && !rooms_for({}).holds(shape))) continue;
    if (!backfill_) return Verdict::kTake;
    consider(shape, 1, job.first_estimate);
  }
  return best;
}

std::int64_t ClusterView::ever_fitting(const Task& task) const {
  if (task.plain() && !has_taints_) return hello_.shapes.holds(task.demand) ? 1 : 0;
  std::int64_t count = 0;
  for (const NodeKind& kind : hello_.kinds) {
    if (matches(task.selector, kind.labels))
      count += kind.count *
               times_on_empty_node(task.demand, kind.capacity, std::min(task.unit(), kind.max_instances));
  }
  return std::min<std::int64_t>(count, task.unit());
}

bool ClusterView::is_allowed_by(const Job& job) const {
  return job.allowed_clusters.empty() || std::ranges::count(job.allowed_clusters, hello_.name) > 0;
}

const char* ClusterView::inability(const Job& job) const {
  const Capabilities& can = hello_.capabilities;
  if (job.has_images && !can.images) return "it runs in containers, and only a Kubernetes cluster has those";
  if (!job.has_images && !can.bare_commands)
    return "a Kubernetes cluster needs an image; give the job one with --image, or the cluster one in the "
           "federation file";
  const auto wants_fraction = [](const Task& task) { return task.demand.gpu % kDevice != 0; };
  if (!can.gpu_fractions && std::ranges::any_of(job.tasks, wants_fraction))
    return "it wants a fractional GPU, and Kubernetes gives only whole ones";
  return nullptr;
}

bool ClusterView::can_ever_hold(const Job& job) const {
  return inability(job) == nullptr && is_allowed_by(job) &&
         std::ranges::all_of(job.tasks, [&](const Task& task) { return ever_fitting(task) == task.unit(); });
}

void ClusterView::note_assign(const RoutedJob& job) {
  const std::vector<Task>& tasks = job.profile.first_tasks;
  const auto picky = std::ranges::find_if(tasks, [](const Task& task) { return !task.selector.empty(); });
  count(unreported_.emplace_back(Unreported{++commands_sent_, job.profile.first_demand, job.profile.work,
                                            picky != tasks.end() ? picky->selector : Selector()}));
  update_load();
  note_queued(job);
}

void ClusterView::update(const Report& report) {
  require(report.acknowledged <= commands_sent_, "a cluster acknowledges only what it was sent");
  const Summary& summary = report.summary;
  reported_at_ = summary.time;
  used_ = to_amounts(summary.used);
  ready_ = summary.ready;
  unstarted_work_ = summary.unstarted_work;
  running_work_ = summary.running_work;
  power_ = summary.power;
  reserved_ = summary.reserved;
  waiting_jobs_ = summary.waiting_jobs;
  network_ = summary.network;
  rooms_ = summary.rooms;
  acknowledged_ = report.acknowledged;
  down_ = summary.down;
  rooms_by_kind_ = summary.rooms_by_kind;
  bound_kinds();
  backfill_ = summary.backfill;
  stuck_ = summary.stuck;
  bulk_free_ = most_of(summary.bulk_free, rooms_.most());
  while (!unreported_.empty() && unreported_.front().command <= report.acknowledged) unreported_.pop_front();
  unreported_demand_ = {};
  for (const Unreported& job : unreported_) count(job);
  update_load();
}

void ClusterView::count(const Unreported& job) {
  ready_ += job.demand;
  unreported_demand_ += job.demand;
  unstarted_work_ += job.work;
  bulk_free_ = minus(bulk_free_, job.demand);
  // Fractions of GPUs might each open a device of their own.
  if (job.demand[2] > 0) bulk_free_.gpu -= bulk_free_.gpu % kDevice;
  rooms_.limit_to(bulk_free_);
  for (Frontier& rooms : rooms_by_kind_) rooms.limit_to(bulk_free_);
  for (std::size_t kind = 0; kind < free_by_kind_.size() && !suits_all(job.selector); ++kind) {
    if (matches(job.selector, hello_.kinds[kind].labels))
      rooms_by_kind_[kind].limit_to(free_by_kind_[kind] = minus(free_by_kind_[kind], job.demand));
  }
  if (backfill_) backfill_->rooms.limit_to(bulk_free_);
}

void ClusterView::bound_kinds() {
  free_by_kind_.clear();
  for (std::size_t kind = 0; kind < std::min(rooms_by_kind_.size(), hello_.kinds.size()); ++kind)
    free_by_kind_.push_back(rooms_by_kind_[kind].most() * hello_.kinds[kind].count);
}

void ClusterView::update_load() { load_ = dominant_share(used_ + ready_, usable()); }

Resources capacity_of(std::span<const ClusterView> clusters) {
  Resources capacity;
  for (const ClusterView& cluster : clusters) capacity += cluster.capacity();
  return capacity;
}

}  // namespace fedsched
