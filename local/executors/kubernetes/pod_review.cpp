// This file has the half of PodRuns that gives up on runs which do not start, and says what keeps them.
#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "local/executors/kubernetes/pod_runs.hpp"

namespace fedsched::kubernetes {
namespace {

/// The two watches do not keep step, so a node counts as deleted only once it has been unknown for so long.
constexpr Time kNodeLossDelay = 3 * kSecond;
/// How long a job waits here for something that may well pass, before it tries elsewhere.
constexpr Time kBriefWait = 60 * kSecond;

/// How long to wait out a refusal, and how long the job may then meet it everywhere before it fails.
struct RefusalLimits {
  Time wait = kNever;
  Time patience = kNever;
};

RefusalLimits limits_for(CreateRefusal refusal, const RunRequest& request,
                         const KubernetesCluster& settings) {
  if (refusal == CreateRefusal::kGangBeyondQuota) return {0, 0};
  if (request.is_committed) return {};
  if (refusal == CreateRefusal::kMissing) return {0, settings.start_timeout};
  if (refusal == CreateRefusal::kPodBeyondQuota || refusal == CreateRefusal::kAccess) return {0};
  if (refusal != CreateRefusal::kQuota) return {};
  // The run holds room that other namespaces could use, and two gangs that each have a part of a quota would
  // wait for each other for ever.
  if (settings.namespaces.size() > 1) return {2 * kSecond};
  return {request.task().is_in_gang() ? kBriefWait : kNever};
}

}  // namespace

void PodRuns::review() {
  creator_.review();
  Attempt last;
  Footing footing;
  for (auto& [id, run] : runs_) {
    if (run.ended || run.pending_result) continue;
    if (std::exchange(last, id.attempt) != id.attempt) footing = footing_of(id.attempt);
    if (const auto pod = pods_.find(run.key); pod == pods_.end()) {
      if (!awaiting_nodes_.contains(id)) review_uncreated(run, footing);
    } else if (!run.is_bound) {
      review_unbound(run, pod->second.own.status, footing);
    } else {
      review_bound(run);
    }
  }
  for (auto& [key, tracked] : pods_) review_pod(tracked);
  blocker_ = creator_.blocker(!pods_.empty());
  preflight_.prune([&](const Attempt& attempt) {
    const auto run = runs_.lower_bound({attempt, 0, 0, 0});
    return run != runs_.end() && run->first.attempt == attempt;
  });
}

PodRuns::Footing PodRuns::footing_of(const Attempt& attempt) const {
  Footing footing;
  visit_runs(attempt, [&](const Run& run) {
    footing.has_pods |= pods_.contains(run.key) || creator_.may_exist(run.key);
    footing.has_bound_pods = run.is_bound;
    return !run.is_bound;
  });
  return footing;
}

void PodRuns::review_uncreated(Run& run, const Footing& footing) {
  const std::string why = creator_.blocked_reason(run.key);
  const bool is_gang = run.request().task().is_in_gang();
  if (!is_gang && (why.empty() || footing.has_pods)) return;
  const CreateRefusal refusal = creator_.refusal(run.key);
  const RefusalLimits limits = limits_for(refusal, run.request(), settings_.kubernetes);
  if (api_.now() - run.due < std::min(limits.wait, settings_.kubernetes.start_timeout)) return;
  const char* const summary = refusal == CreateRefusal::kGangBeyondQuota
                                  ? "its gang is larger than the namespace's whole quota; "
                                  : "";
  RunResult result = rejected_result(
      fmt::format("could not be created: {}{}", summary, why.empty() ? "the API server is slow" : why),
      limits.patience);
  if (limits.patience == 0 && run.request().is_committed) {  // it can neither start here nor leave
    result.kind = RunResult::Kind::kFailed;
    result.handling = RunResult::Handling::kFailJob;
  }
  stop_as(run, std::move(result));
}

void PodRuns::review_unbound(Run& run, const PodStatus& status, const Footing& footing) {
  const NodeGroup* const pool = run.plan.pool;
  const bool holds_up_job = run.request().task().is_in_gang() || !footing.has_bound_pods;
  if (pool == nullptr && !holds_up_job) return;  // it may fit once the job's other pods have ended
  Time limit = status.unschedulable && !run.request().is_committed ? kBriefWait : kNever;
  if (pool != nullptr) limit = (2 * std::min(pool->power().boot_delay, kNever / 4)) + (10 * kSecond);
  limit = std::min(limit, settings_.kubernetes.start_timeout);
  if (api_.now() - run.due < limit) return;
  std::string text = fmt::format("did not start within {} s: {}", format_seconds(limit), obstacle_of(run));
  // A pod with needs of its own, such as a volume, may lack more than a node, and says nothing of the group.
  if (pool != nullptr && needs_of(run.request().program()).scheduler == PodNeeds::Scheduler::kNo) {
    inventory_.close_pool(api_.now(), *pool);
    text = fmt::format("got no node of group {} within {} s", quote(pool->name), format_seconds(limit));
  }
  stop_as(run, holds_up_job ? rejected_result(text, kNever) : lost_result(text));
}

void PodRuns::review_bound(Run& run) {
  const Time timeout = settings_.kubernetes.start_timeout;
  if (run.stuck_since == kNever || api_.now() - run.stuck_since < timeout) return;
  stop_as(run, {RunResult::Kind::kFailed, -1,
                fmt::format("did not start within {} s: {}", format_seconds(timeout), obstacle_of(run)), 0});
}

void PodRuns::review_pod(TrackedPod& tracked) {
  const Pod& pod = tracked.own.pod;
  const Time now = api_.now();
  if (now >= tracked.delete_by) {
    tracked.delete_by = kNever;
    if (!pod.terminating && !pod.ended()) deleter_.add(deletion_of(tracked));
  }
  const bool has_node = pod.node.empty() || inventory_.has_node(pod.node);
  tracked.without_node_since = has_node ? kNever : std::min(tracked.without_node_since, now);
  // If the node's kubelet still lives, it needs the grace period to stop the pod.
  if (has_node || now - tracked.without_node_since < kNodeLossDelay + (pod.ended() ? 0 : pod.grace)) return;
  tracked.without_node_since = kNever;
  if (Run* const run = run_for(tracked.own); run != nullptr && !run->pending_result)
    run->pending_result = node_lost(pod);
  delete_at_once(tracked, 0);  // no kubelet is left to confirm it
}

std::string PodRuns::obstacle_of(const Run& run) const {
  const auto found = pods_.find(run.key);
  if (found == pods_.end()) {
    std::string why = creator_.blocked_reason(run.key);
    if (api_.now() < run.due)
      return fmt::format("pod {} follows in {}, since the last one was cut short", run.plan.name,
                         describe_seconds(to_seconds(run.due - api_.now())));
    if (awaiting_nodes_.contains(run.request().id)) return {};
    if (why.empty()) why = preflight_.problem();
    return why.empty() ? "" : fmt::format("pod {} cannot be created yet: {}", run.plan.name, why);
  }
  const auto& [id, pod, status, admitted] = found->second.own;
  if (pod.terminating)
    return fmt::format("pod {} is being deleted, and node {} has not confirmed that", pod.name, pod.node);
  if (pod.phase == "Running") return {};
  if (pod.node.empty() && run.plan.pool != nullptr)
    return fmt::format("pod {} waits for a new node of group {}", pod.name, quote(run.plan.pool->name));
  return fmt::format("pod {} is {}{}{}", pod.name, pod.phase, status.reason.empty() ? "" : ": ",
                     status.reason);
}

std::string PodRuns::blocked_reason(const Attempt& attempt) const {
  std::string text;
  // A run that is in trouble says more than one that is just starting.
  visit_runs(attempt, [&](const Run& run) {
    const std::string own = obstacle_of(run);
    const bool is_trouble =
        !own.empty() && (!pods_.contains(run.key) || pods_.at(run.key).own.status.stuck || !run.is_bound);
    if (is_trouble || text.empty()) text = own;
    return !is_trouble;
  });
  return text;
}

}  // namespace fedsched::kubernetes
