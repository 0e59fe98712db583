#include "global/cluster_view.hpp"

#include <algorithm>

#include "common/error.hpp"

namespace fedsched {
namespace {

std::int64_t minus(std::int64_t room, double taken) {
  return taken >= static_cast<double>(room) ? 0 : room - static_cast<std::int64_t>(taken);
}

}  // namespace

ClusterView::ClusterView(Hello hello)
    : hello_(std::move(hello)), rooms_(hello_.shapes), ample_(hello_.capacity) {}

Amounts ClusterView::utilization() const {
  Amounts result = shares(used_ + unreported_demand_, capacity() - power_.parked);
  for (double& share : result.of) share = std::min(share, 1.0);
  return result;
}

Amounts ClusterView::outstanding_work(Time now) const {
  return unstarted_work_ + at_least_zero(running_work_ - used_ * to_seconds(now - reported_at_));
}

bool ClusterView::has_room_for(const JobProfile& job) const {
  return std::ranges::any_of(job.first_shapes, [&](const Resources& shape) { return rooms_.holds(shape); });
}

bool ClusterView::can_ever_hold(const Job& job) const {
  return std::ranges::all_of(job.tasks, [&](const Task& task) { return hello_.shapes.holds(task.demand); });
}

void ClusterView::note_assign(const RoutedJob& job) {
  count(unreported_.emplace_back(Unreported{++commands_sent_, job.profile.first_demand, job.profile.work}));
  update_load();
  queued_[{job.size, job.id()}] = &job;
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
  kept_ = summary.kept;
  waiting_jobs_ = summary.waiting_jobs;
  network_ = summary.network;
  rooms_ = summary.rooms;
  ample_ = most_of(summary.ample, rooms_.most());
  while (!unreported_.empty() && unreported_.front().command <= report.acknowledged) unreported_.pop_front();
  unreported_demand_ = {};
  for (const Unreported& job : unreported_) count(job);
  update_load();
}

void ClusterView::count(const Unreported& job) {
  ready_ += job.demand;
  unreported_demand_ += job.demand;
  unstarted_work_ += job.work;
  ample_ = {minus(ample_.cpu, job.demand[0]), minus(ample_.memory, job.demand[1]),
            minus(ample_.gpu, job.demand[2])};
  // Fractions of GPUs might each open a device of their own.
  if (job.demand[2] > 0) ample_.gpu -= ample_.gpu % kDevice;
  for (Resources& room : rooms_.rooms) room = least_of(room, ample_);
}

void ClusterView::update_load() { load_ = dominant_share(used_ + ready_, capacity() - power_.parked); }

}  // namespace fedsched
