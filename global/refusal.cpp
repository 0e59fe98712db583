#include "global/refusal.hpp"

#include <fmt/format.h>

#include <set>

#include "common/base/text.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/model/reason.hpp"

namespace fedsched {
namespace {

/// Of a node that would hold the task otherwise; empty if there is none.
std::string barring_taint(const Task& task, const std::vector<const ClusterView*>& clusters) {
  Selector tolerant = task.selector;
  tolerant.push_back({{}, {}, false, LabelRule::Test::kTolerates});
  for (const ClusterView* cluster : clusters) {
    for (const NodeKind& kind : cluster->hello().kinds) {
      if (has_taints(kind.labels) && task.demand.fits_in(kind.capacity) && matches(tolerant, kind.labels))
        return join(taints_of(kind.labels), " and ");
    }
  }
  return {};
}

std::optional<std::string> shortage(const Task& task, const std::vector<const ClusterView*>& clusters) {
  std::int64_t most = 0;
  Frontier shapes;
  for (const ClusterView* cluster : clusters) {
    most = std::max(most, cluster->ever_fitting(task, task.unit()));
    for (const NodeKind& kind : cluster->hello().kinds) {
      if (matches(task.selector, kind.labels)) shapes.add(kind.capacity);
    }
  }
  if (most == task.unit()) return std::nullopt;
  if (most > 0) return fmt::format("no cluster holds more than {} of them", with_commas(most));
  if (const std::string taint = barring_taint(task, clusters); !taint.empty())
    return "the nodes for that have taints which it does not tolerate, such as " + printable(taint);
  if (shapes.rooms.empty() &&
      std::ranges::count(task.selector, kubernetes::kNamespaceLabel, &LabelRule::key) > 0)
    return "no node has those labels; if no cluster runs its pods in that namespace, remove "
           "metadata.namespace";
  return shapes.rooms.empty() ? "no node has those labels" : describe_shortage(task.demand, shapes);
}

}  // namespace

std::string explain_refusal(const Job& job, std::span<const ClusterView> clusters) {
  std::vector<const ClusterView*> allowed;
  std::vector<std::string> names;
  for (const ClusterView& cluster : clusters) {
    names.push_back(cluster.hello().name);
    if (cluster.is_allowed_by(job)) allowed.push_back(&cluster);
  }
  if (clusters.empty()) return "the federation has no cluster";
  if (allowed.empty())
    return "it is allowed only in an " + unknown_word("cluster", job.allowed_clusters.front(), names);
  std::set<std::string> inabilities;
  std::erase_if(allowed, [&](const ClusterView* cluster) {
    const char* const inability = cluster->inability(job);
    if (inability != nullptr) inabilities.insert(inability);
    return inability != nullptr;
  });
  if (allowed.empty()) return join({inabilities.begin(), inabilities.end()}, "; ");
  if (std::ranges::all_of(allowed, [](const ClusterView* cluster) { return cluster->hello().nodes == 0; }))
    return "no cluster for it has any node";
  const char* const where = allowed.size() < clusters.size() ? " in its allowed clusters" : "";
  for (const Task& task : job.tasks) {
    if (const std::optional<std::string> lack = shortage(task, allowed))
      return fmt::format("{}, and {}{}", describe_need({{{&task, task.unit()}}}), *lack, where);
  }
  for (const Unit& unit : units_of(job)) {
    if (std::ranges::none_of(allowed, [&](const ClusterView* cluster) { return cluster->ever_packs(unit); }))
      return fmt::format("{}, and no cluster holds them all{}", describe_need(unit), where);
  }
  return "each task fits a node somewhere, but a job runs in one cluster, and no cluster has nodes for all "
         "of them; `split` lets them run apart";
}

std::optional<std::string> explain_excess(const Job& job, const Resources& quota) {
  const std::optional<Unit> unit = first_beyond(job, quota);
  if (!unit) return std::nullopt;
  return fmt::format("{}, and the whole quota of queue {} is {}", describe_need(*unit), quote(job.queue),
                     describe_quota(quota));
}

std::optional<std::string> explain_firm_excess(const Job& job, const Resources& limit) {
  const std::optional<Unit> unit = first_beyond(job, limit);
  if (!unit) return std::nullopt;
  return fmt::format(
      "{}, and other queues' guarantees leave queue {} only {}; make the job preemptible, so "
      "that it may borrow",
      describe_need(*unit), quote(job.queue), describe_quota(limit));
}

}  // namespace fedsched
