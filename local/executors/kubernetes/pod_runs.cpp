#include "local/executors/kubernetes/pod_runs.hpp"

#include <fmt/format.h>

#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

/// The two watches do not keep step, so a node counts as deleted only once it has been unknown for so long.
constexpr Time kNodeLossDelay = 3 * kSecond;
/// With 0 the pod would be gone before its kubelet has stopped it.
constexpr int kLapsedGraceSeconds = 1;

RunResult node_lost(const Pod& pod) {
  return lost_result(fmt::format("lost its node {}, which was deleted", pod.node));
}

/// Calls `visit` with each of an attempt's runs, until that returns false.
void visit_runs(auto& runs, const Attempt& attempt, const auto& visit) {
  for (auto run = runs.lower_bound({attempt, 0, 0, 0}); run != runs.end() && run->first.attempt == attempt;
       ++run) {
    if (!run->second.ended && !visit(run->second)) return;
  }
}

}  // namespace

PodRuns::PodRuns(Api& api, Inventory& inventory, PodLogs& logs, const PodSettings& settings)
    : api_(api),
      inventory_(inventory),
      logs_(logs),
      settings_(settings),
      creator_(api, settings,
               [this](const std::string& name, const std::optional<RunResult>& why) {
                 Run& run = runs_.at(run_ids_.at(name));
                 end(run, run.pending_result.value_or(why.value_or(lost_result("had its pod deleted"))));
               }),
      deleter_(api, "pods cannot be deleted", RetriedRequests::IfForbidden::kRetry),
      services_(api, "gangs get no address, since Services cannot be created",
                RetriedRequests::IfForbidden::kDrop) {}

PodRuns::Run* PodRuns::run_for(const OwnPod& own) {
  const auto found = runs_.find(own.run);
  return found != runs_.end() && !found->second.ended && found->second.name == own.pod.name ? &found->second
                                                                                            : nullptr;
}

PodRuns::Run& PodRuns::find_or_add(const RunRequest& request) {
  const auto [entry, added] = runs_.try_emplace(request.id, Run{request, pod_name(request, settings_.owner)});
  Run& run = entry->second;
  if (!added) return run;
  run_ids_[run.name] = request.id;
  if (request.spec->job.movable) leased_.insert(request.id);
  if (const auto pod = pods_.find(run.name); pod != pods_.end()) {
    follow(run, pod->second, false);
  } else {
    runs_without_pod_.push_back(request.id);
  }
  return run;
}

void PodRuns::put(const Document& object) {
  Pod pod = read_pod(object);
  const std::optional<RunId> id =
      pod.kube_namespace == api_.kube_namespace() ? run_of(object, settings_.owner) : std::nullopt;
  // A pod stays ours even if someone takes our label or annotation off.
  if (!id && !pod_names_.contains(pod.uid)) {
    inventory_.put_pod(pod, false);
    return;
  }
  if (const auto same_name = pods_.find(pod.name);
      same_name != pods_.end() && same_name->second.own.pod.uid != pod.uid)
    remove(std::string(same_name->second.own.pod.uid));
  const bool was_known = !pod_names_.try_emplace(pod.uid, pod.name).second;
  TrackedPod& tracked = pods_[pod.name];
  tracked.own = {id.value_or(tracked.own.run), std::move(pod), read_pod_status(object)};
  if (Run* const run = run_for(tracked.own)) {
    follow(*run, tracked, was_known);
  } else {
    inventory_.put_pod(tracked.own.pod, false);
    pods_without_run_.insert(tracked.own.pod.name);
  }
}

void PodRuns::remove(const std::string& uid) {
  inventory_.remove_pod(uid);
  const auto name = pod_names_.extract(uid);
  if (!name) return;
  const auto pod = pods_.extract(name.mapped());
  if (Run* const run = run_for(pod.mapped().own))
    end(*run, run->pending_result.value_or(lost_result("had its pod deleted")));
}

void PodRuns::follow(Run& run, TrackedPod& tracked, bool was_known) {
  const auto& [id, pod, status] = tracked.own;
  const Time now = api_.now();
  creator_.forget(run.name);
  inventory_.put_pod(pod, true);
  if (!pod.request.fits_in(run.request.task().demand)) grown_.emplace_back(id, pod.request);
  if (!pod.node.empty() && std::exchange(run.request.node_name, pod.node) != pod.node)
    moved_.emplace_back(id, pod.node);
  const bool is_stuck = status.stuck || std::ranges::none_of(status.containers, &Container::has_started);
  run.stuck_since = is_stuck ? std::min(run.stuck_since, now) : kNever;
  if (!pod.ended()) {
    if (const auto service =
            was_known ? std::nullopt : gang_service_manifest(run.request, pod, settings_.owner))
      services_.add({"POST", "/api/v1/namespaces/" + api_.kube_namespace() + "/services", *service});
    if (run.lapsed && !tracked.deleting) delete_at_once(tracked, kLapsedGraceSeconds);
    if (run.pending_result) copy_log_and_delete(tracked);
    return;
  }
  if (status.refused) inventory_.back_off_from(now, pod.node);
  tracked.deleting = false;  // so that its last output is copied too
  if (pod.phase == "Failed" && !run.pending_result && tracked.without_node_since != kNever) {
    end(run, node_lost(pod));
    return;
  }
  // The pod's own times are in whole seconds, so they count only if we have not seen it end.
  const Time time = was_known || status.end == 0
                        ? now
                        : std::clamp(status.end + kSecond, std::min(run.request.start, now), now);
  end(run, run.pending_result && pod.terminating ? *run.pending_result
                                                 : result_of(tracked.own, run.request, time));
}

void PodRuns::end(Run& run, RunResult result) {
  if (result.end == 0) result.end = api_.now();
  run.ended = true;
  leased_.erase(run.request.id);
  creator_.forget(run.name);
  ended_.push_back({run.request.id, std::move(result)});
}

std::vector<RunEnd> PodRuns::collect() {
  for (const RunEnd& each : ended_) {
    const auto run = runs_.extract(each.id);
    run_ids_.erase(run.mapped().name);
    pods_without_run_.insert(run.mapped().name);
  }
  return std::exchange(ended_, {});
}

void PodRuns::stop(const RunRequest& request) {
  Run& run = find_or_add(request);
  if (const auto pod = pods_.find(run.name); pod != pods_.end() && request.grace)
    pod->second.grace_seconds = std::max<Time>((*request.grace + kSecond - 1) / kSecond, kLapsedGraceSeconds);
  stop_as(run, stopped_result(0));
}

void PodRuns::lapse() {
  for (const RunId& id : std::exchange(leased_, {})) {
    Run& run = runs_.at(id);
    run.lapsed = true;
    if (const auto pod = pods_.find(run.name); pod != pods_.end())
      delete_at_once(pod->second, kLapsedGraceSeconds);
    stop_as(run, lapsed_result(0));
  }
}

void PodRuns::stop_as(Run& run, RunResult result) {
  if (run.ended || run.pending_result) return;
  run.pending_result = std::move(result);
  if (const auto pod = pods_.find(run.name); pod != pods_.end()) {
    copy_log_and_delete(pod->second);
  } else {
    runs_without_pod_.push_back(run.request.id);
  }
}

void PodRuns::copy_log_and_delete(TrackedPod& tracked) {
  if (std::exchange(tracked.deleting, true)) return;
  logs_.copy(tracked.own, [this, request = deletion_of(tracked)] { deleter_.add(request); });
  if (!tracked.own.pod.ended()) tracked.delete_by = api_.now() + kSecond;
}

void PodRuns::delete_at_once(TrackedPod& tracked, int grace_seconds) {
  tracked.deleting = true;
  tracked.grace_seconds = grace_seconds;
  deleter_.add_first(deletion_of(tracked));
}

ClientRequest PodRuns::deletion_of(const TrackedPod& tracked) const {
  const Pod& pod = tracked.own.pod;
  return {"DELETE", api_.pod_path(pod.name), deletion_options(pod, tracked.grace_seconds)};
}

void PodRuns::act() {
  for (const RunId& id : std::exchange(runs_without_pod_, {})) {
    const auto found = runs_.find(id);
    if (found == runs_.end() || found->second.ended || pods_.contains(found->second.name)) continue;
    const Run& run = found->second;
    run.pending_result ? creator_.withdraw(run.name) : creator_.create(run.name, run.request);
  }
  for (const std::string& name : std::exchange(pods_without_run_, {})) {
    const auto pod = pods_.find(name);
    if (pod != pods_.end() && !run_ids_.contains(name)) copy_log_and_delete(pod->second);
  }
  creator_.pump();
  deleter_.pump();
  services_.pump();
}

void PodRuns::review() {
  creator_.review();
  Attempt last;
  for (auto& [id, run] : runs_) {
    // Only an attempt's first run is checked, since one barred run gives the whole attempt back.
    if (std::exchange(last, id.attempt) != id.attempt && is_barred(run))
      stop_as(run, {RunResult::Kind::kRejected, -1,
                    "could not be created: " + creator_.blocked_reason(run.name), 0});
    review_run(run);
  }
  for (auto& [name, tracked] : pods_) review_pod(tracked);
  blocker_ = creator_.blocker(!pods_.empty());
}

bool PodRuns::is_barred(const Run& run) const {
  const Time retry_timeout = std::min(settings_.kubernetes.start_timeout, creator_.retry_timeout(run.name));
  return api_.now() - run.request.start >= retry_timeout && !creator_.blocked_reason(run.name).empty() &&
         !has_pods(run.request.id.attempt);
}

void PodRuns::review_run(Run& run) {
  const Time now = api_.now();
  const Time timeout = settings_.kubernetes.start_timeout;
  if (run.ended || now - run.request.start < timeout) return;
  const auto pod = pods_.find(run.name);
  const auto text = [&] {
    return fmt::format("did not start within {} s: {}", format_seconds(timeout), obstacle_of(run));
  };
  if (run.stuck_since != kNever && now - run.stuck_since >= timeout) {
    stop_as(run, {RunResult::Kind::kFailed, -1, text(), 0});
  } else if (run.request.task().is_in_gang() && (pod == pods_.end() || pod->second.own.pod.node.empty())) {
    // Two gangs that each have a part of a quota would wait for each other for ever.
    stop_as(run, lost_result(text()));
  }
}

bool PodRuns::has_pods(const Attempt& attempt) const {
  bool found = false;
  visit_runs(runs_, attempt, [&](const Run& run) {
    found = pods_.contains(run.name) || creator_.may_exist(run.name);
    return !found;
  });
  return found;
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

void PodRuns::copy_running_logs(const Attempt& attempt) {
  visit_runs(runs_, attempt, [&](const Run& run) {
    if (const auto pod = pods_.find(run.name); pod != pods_.end()) logs_.copy(pod->second.own, {});
    return true;
  });
}

std::string PodRuns::obstacle_of(const Run& run) const {
  const auto found = pods_.find(run.name);
  if (found == pods_.end()) {
    const std::string why = creator_.blocked_reason(run.name);
    return why.empty() ? "" : fmt::format("pod {} cannot be created yet: {}", run.name, why);
  }
  const auto& [id, pod, status] = found->second.own;
  if (pod.terminating)
    return fmt::format("pod {} is being deleted, and node {} has not confirmed that", pod.name, pod.node);
  if (pod.phase == "Running") return {};
  return fmt::format("pod {} is {}{}{}", pod.name, pod.phase, status.reason.empty() ? "" : ": ",
                     status.reason);
}

std::string PodRuns::blocked_reason(const Attempt& attempt) const {
  std::string text;
  // A run that is in trouble says more than one that is just starting.
  visit_runs(runs_, attempt, [&](const Run& run) {
    const std::string own = obstacle_of(run);
    const bool is_trouble =
        !own.empty() && (!pods_.contains(run.name) || pods_.at(run.name).own.status.stuck);
    if (is_trouble || text.empty()) text = own;
    return !is_trouble;
  });
  return text;
}

}  // namespace fedsched::kubernetes
