#include "global/cluster_view.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/scheduling/gang_packing.hpp"

namespace fedsched {
namespace {

/// A cluster that lists no kinds has one node of each shape.
Hello with_kinds(Hello hello) {
  if (!hello.kinds.empty()) return hello;
  for (const Resources& shape : hello.shapes.rooms) hello.kinds.push_back({shape, 1, {}});
  return hello;
}

}  // namespace

ClusterView::ClusterView(Hello hello) : hello_(with_kinds(std::move(hello))), rooms_(hello_.kinds) {}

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

std::int64_t ClusterView::ever_fitting(const Task& task, std::int32_t most) const {
  std::int64_t count = 0;
  for (const NodeKind& kind : hello_.kinds) {
    if (suits(kind, task))
      count +=
          kind.count * times_on_empty_node(task.demand, kind.capacity, std::min(most, kind.max_instances));
    if (count >= most) return most;
  }
  return count;
}

bool ClusterView::ever_packs(const Unit& gang) const {
  std::vector<NodeRoom> rooms;
  rooms.reserve(hello_.kinds.size());
  for (const NodeKind& kind : hello_.kinds)
    rooms.push_back({kind.capacity, NodeRoom::devices_for(kind.capacity.gpu), kind.max_instances,
                     &kind.labels, std::clamp<std::int64_t>(kind.count, 0, kMaxNodes)});
  return pack_unit(gang, rooms).has_value();
}

bool ClusterView::is_allowed_by(const Job& job) const {
  return job.allowed_clusters.empty() || std::ranges::count(job.allowed_clusters, hello_.name) > 0;
}

std::optional<bool> ClusterView::serves(const std::string& kube_namespace) const {
  for (const NodeKind& kind : hello_.kinds) {
    if (const auto label = kind.labels.find(kubernetes::kNamespaceLabel); label != kind.labels.end())
      return std::ranges::count(split(label->second, "|"), kube_namespace) > 0;
  }
  return std::nullopt;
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
  if (!job.kube_namespace.empty() && !serves(job.kube_namespace).value_or(true))
    return "no cluster for it serves its namespace; add that to a cluster's `namespaces`, or remove "
           "metadata.namespace";
  if (!hello_.is_current && job.needs_current_agent)
    return "the cluster's agent is too old for some of the job's settings; upgrade it";
  if (!hello_.is_current &&
      (job.split || job.preemptible == true || job.max_failed > 0 || job.has_named_gangs()))
    return "the cluster's agent is too old for preemption, named gangs, split and max_failed; upgrade it";
  return nullptr;
}

bool ClusterView::can_ever_hold(const Job& job) const {
  const auto fits = [&](const Task& task) { return ever_fitting(task, task.unit()) == task.unit(); };
  const auto packs = [&](const Unit& unit) { return !unit.has_several_tasks() || ever_packs(unit); };
  return inability(job) == nullptr && is_allowed_by(job) && std::ranges::all_of(job.tasks, fits) &&
         (!job.has_named_gangs() || std::ranges::all_of(units_of(job), packs));
}

void ClusterView::note_assign(const RoutedJob& job) {
  count(unreported_.emplace_back(Unreported{++commands_sent_, job.profile.first_demand, job.profile.work,
                                            job.job, job.first_unit(), job.profile.first_instances}));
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
  blocked_ = summary.blocked;
  waiting_jobs_ = summary.waiting_jobs;
  network_ = summary.network;
  rooms_.update(summary);
  acknowledged_ = report.acknowledged;
  down_ = summary.down;
  offers_ = summary.offers;
  stuck_ = summary.stuck;
  preemption_ = summary.preemption;
  while (!unreported_.empty() && unreported_.front().command <= report.acknowledged) unreported_.pop_front();
  unreported_demand_ = {};
  for (const Unreported& job : unreported_) count(job);
  update_load();
}

void ClusterView::count(const Unreported& job) {
  const Unit& unit = job.first_unit;
  if (unit.is_gang()) {
    blocked_ += unit.demand();
  } else {
    ready_ += job.demand;
  }
  unreported_demand_ += job.demand;
  unstarted_work_ += job.work;
  for (const auto& [task, count] : unit.parts)
    rooms_.take(*task, unit.has_several_tasks() ? count : job.instances);
}

void ClusterView::update_load() {
  const Amounts wanted = shares(used_ + ready_, usable());
  load_ = blocked_ == Resources() ? wanted.largest() : dominant_share(used_ + ready(), usable());
  const auto scarcest = static_cast<std::size_t>(std::ranges::max_element(wanted.of) - wanted.of.begin());
  rooms_.set_backlog(wanted[scarcest] >= 1 && ready_[scarcest] > 0 ? std::optional(scarcest) : std::nullopt);
  for (const auto& [name, share] : wanted.named.entries()) {
    if (share >= 1 && share == wanted.largest() && ready_.named[name] > 0)
      rooms_.set_backlog(scarcest, &name);
  }
}

Resources capacity_of(std::span<const ClusterView> clusters) {
  Resources capacity;
  for (const ClusterView& cluster : clusters) capacity += cluster.capacity();
  return capacity;
}

}  // namespace fedsched
