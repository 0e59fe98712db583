#include "local/executors/kubernetes/pod_runs.hpp"

#include <fmt/format.h>

namespace fedsched::kubernetes {
namespace {

/// With 0 the pod would be gone before its kubelet has stopped it.
constexpr int kLapsedGraceSeconds = 1;

/// The pause doubles with each disruption, so that a job which causes its own evictions makes few pods.
Time pause_after(std::int32_t disruptions) {
  constexpr Time kLongest = 30 * kSecond;
  return disruptions == 0 ? 0 : std::min(kSecond << std::min(disruptions - 1, 5), kLongest);
}

}  // namespace

PodRuns::PodRuns(Api& api, Inventory& inventory, PodLogs& logs, const PodSettings& settings)
    : api_(api),
      inventory_(inventory),
      logs_(logs),
      settings_(settings),
      preflight_(api),
      creator_(api, settings,
               [this](const std::string& key, const std::optional<RunResult>& why) {
                 Run& run = runs_.at(run_ids_.at(key));
                 end(run, run.pending_result.value_or(why.value_or(disrupted_result("had its pod deleted"))));
               }),
      deleter_(api, "pods cannot be deleted", RetriedRequests::IfForbidden::kRetry),
      services_(api, "pods get no DNS names, since Services cannot be created",
                RetriedRequests::IfForbidden::kDrop) {}

RunResult PodRuns::node_lost(const Pod& pod) {
  return disrupted_result(fmt::format("lost its node {}, which was deleted", pod.node));
}

void PodRuns::visit_runs(const Attempt& attempt, const std::function<bool(const Run&)>& visit) const {
  for (auto run = runs_.lower_bound({attempt, 0, 0, 0}); run != runs_.end() && run->first.attempt == attempt;
       ++run) {
    if (!run->second.ended && !visit(run->second)) return;
  }
}

PodRuns::Run* PodRuns::run_for(const OwnPod& own) {
  const auto found = runs_.find(own.run);
  return found != runs_.end() && !found->second.ended && found->second.key == key_of(own.pod) ? &found->second
                                                                                              : nullptr;
}

PodRuns::Run& PodRuns::find_or_add(const RunRequest& request) {
  if (const auto known = runs_.find(request.id); known != runs_.end()) return known->second;
  PodPlan plan{request, namespace_of(request, settings_.kubernetes.kube_namespace),
               pod_name(request, settings_.owner)};
  plan.pool = inventory_.pools().placeholder_pool(request.node_name);
  std::string key = key_of(plan.kube_namespace, plan.name);
  Run& run =
      runs_[request.id] = {std::move(plan), std::move(key), request.start + pause_after(request.disruptions)};
  run_ids_[run.key] = request.id;
  if (request.spec->job.movable) leased_.insert(request.id);
  if (const auto pod = pods_.find(run.key); pod != pods_.end()) {
    (void)host_names_.claim(run.plan);
    follow(run, pod->second, false);
  } else {
    runs_without_pod_.push_back(request.id);
  }
  return run;
}

void PodRuns::put(const Document& object) {
  Pod pod = read_pod(object);
  const std::optional<RunId> id = run_of(object, settings_.owner);
  // A pod stays ours even if someone takes our label or annotation off.
  if (!id && !pod_keys_.contains(pod.uid)) {
    inventory_.put_pod(pod, false);
    return;
  }
  const std::string key = key_of(pod);
  if (const auto same_name = pods_.find(key);
      same_name != pods_.end() && same_name->second.own.pod.uid != pod.uid)
    remove(std::string(same_name->second.own.pod.uid));
  const bool was_known = !pod_keys_.try_emplace(pod.uid, key).second;
  TrackedPod& tracked = pods_[key];
  tracked.own = {id.value_or(tracked.own.run), std::move(pod), read_pod_status(object)};
  if (tracked.own.status.unsuited) tracked.own.admitted = selector_of(object.at("spec"));
  if (Run* const run = run_for(tracked.own)) {
    follow(*run, tracked, was_known);
  } else {
    inventory_.put_pod(tracked.own.pod, false);
    // Elsewhere, it may be a copy that someone has made.
    if (std::ranges::count(settings_.kubernetes.namespaces, tracked.own.pod.kube_namespace) > 0)
      pods_without_run_.insert(key);
  }
}

void PodRuns::remove(const std::string& uid) {
  inventory_.remove_pod(uid);
  const auto key = pod_keys_.extract(uid);
  if (!key) return;
  const auto pod = pods_.extract(key.mapped());
  if (Run* const run = run_for(pod.mapped().own))
    end(*run, run->pending_result.value_or(disrupted_result("had its pod deleted")));
}

void PodRuns::follow_on_node(Run& run, const OwnPod& own) {
  const auto& [id, pod, status, admitted] = own;
  if (std::exchange(run.plan.request.node_name, pod.node) != pod.node) moved_.emplace_back(id, pod.node);
  if (!std::exchange(run.is_bound, true)) {
    under_way_.push_back(id.attempt);
    if (run.plan.pool != nullptr)
      std::ranges::copy(std::exchange(awaiting_nodes_, {}), std::back_inserter(runs_without_pod_));
  }
  const bool is_stuck = status.stuck || std::ranges::none_of(status.containers, &Container::has_started);
  run.stuck_since = is_stuck ? std::min(run.stuck_since, api_.now()) : kNever;
}

void PodRuns::follow(Run& run, TrackedPod& tracked, bool was_known) {
  const auto& [id, pod, status, admitted] = tracked.own;
  const Time now = api_.now();
  creator_.forget(run.key);
  inventory_.put_pod(pod, true);
  if (!pod.request.fits_in(run.request().task().demand)) grown_.emplace_back(id, pod.request);
  if (!pod.node.empty()) follow_on_node(run, tracked.own);
  // A victim's room must stay free until the scheduler has nominated the node for the pod that it is meant
  // for.
  if (status.preempted || (status.refused && !status.unsuited)) inventory_.back_off_from(now, pod.node);
  if (!pod.ended()) {
    if (!was_known) {
      for (ClientRequest& request : service_requests(run.request(), pod, settings_.owner))
        services_.add(std::move(request));
    }
    if (run.lapsed && !tracked.deleting) delete_at_once(tracked, kLapsedGraceSeconds);
    if (run.pending_result) copy_log_and_delete(tracked);
    return;
  }
  tracked.deleting = false;  // so that its last output is copied too
  if (pod.phase == "Failed" && !run.pending_result && tracked.without_node_since != kNever) {
    end(run, node_lost(pod));
    return;
  }
  // The pod's own times are in whole seconds, so they count only if we have not seen it end.
  const Time time = was_known || status.end == 0
                        ? now
                        : std::clamp(status.end + kSecond, std::min(run.request().start, now), now);
  end(run, run.pending_result && pod.terminating ? *run.pending_result
                                                 : result_of(tracked.own, run.request(), time));
  if (!status.unsuited || pod.terminating) return;
  ended_.back().unsuited_under = admitted;
  ended_.back().result.patience = settings_.kubernetes.start_timeout;
}

void PodRuns::end(Run& run, RunResult result) {
  if (result.end == 0) result.end = api_.now();
  run.ended = true;
  leased_.erase(run.request().id);
  awaiting_nodes_.erase(run.request().id);
  host_names_.release(run.request().id);
  creator_.forget(run.key);
  ended_.push_back({run.request().id, std::move(result)});
}

std::vector<RunEnd> PodRuns::collect() {
  for (const RunEnd& each : ended_) {
    const auto run = runs_.extract(each.id);
    run_ids_.erase(run.mapped().key);
    pods_without_run_.insert(run.mapped().key);
  }
  return std::exchange(ended_, {});
}

void PodRuns::stop(const RunRequest& request) {
  Run& run = find_or_add(request);
  if (const auto pod = pods_.find(run.key); pod != pods_.end() && request.grace)
    pod->second.grace_seconds = std::max<Time>((*request.grace + kSecond - 1) / kSecond, kLapsedGraceSeconds);
  stop_as(run, stopped_result(0));
}

void PodRuns::lapse() {
  for (const RunId& id : std::exchange(leased_, {})) {
    Run& run = runs_.at(id);
    run.lapsed = true;
    if (const auto pod = pods_.find(run.key); pod != pods_.end())
      delete_at_once(pod->second, kLapsedGraceSeconds);
    stop_as(run, lapsed_result(0));
  }
}

void PodRuns::stop_as(Run& run, RunResult result) {
  if (run.ended || run.pending_result) return;
  run.pending_result = std::move(result);
  if (const auto pod = pods_.find(run.key); pod != pods_.end()) {
    copy_log_and_delete(pod->second);
  } else {
    runs_without_pod_.push_back(run.request().id);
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
  return {"DELETE", path_of(pod.kube_namespace, "pods", pod.name),
          deletion_options(pod, tracked.grace_seconds)};
}

void PodRuns::launch(Run& run) {
  PodPlan& plan = run.plan;
  const RunRequest& request = plan.request;
  if (api_.now() < run.due) {
    paused_.emplace(run.due, request.id);
    return;
  }
  const Preflight::Findings* const findings = preflight_.check(request, plan.kube_namespace);
  if (findings == nullptr) {
    unchecked_.push_back(request.id);
    return;
  }
  if (!findings->missing.empty() && !request.is_committed && !footing_of(request.id.attempt).has_pods) {
    stop_as(run, rejected_result("could not be created: " + findings->missing,
                                 settings_.kubernetes.start_timeout));
    return;
  }

  if (const std::optional<JobId> holder = host_names_.claim(plan); holder && !request.is_committed) {
    stop_as(run,
            rejected_result(fmt::format("would have the same DNS name as a pod of job {}", *holder), kNever));
    return;
  }
  const std::vector<const Run*> peers =
      settings_.kubernetes.pools.empty() ? std::vector<const Run*>() : peers_of(run);
  const auto lacks_node = [](const Run* peer) { return peer->plan.pool != nullptr && !peer->is_bound; };
  if (plan.pool == nullptr && std::ranges::any_of(peers, lacks_node)) {
    awaiting_nodes_.insert(request.id);
    return;
  }

  const PodNeeds& needs = findings->needs.at(request.id.task);
  plan.namespace_uid = findings->namespace_uid;
  plan.is_unbound = settings_.kubernetes.places_itself || plan.pool != nullptr ||
                    needs.scheduler != PodNeeds::Scheduler::kNo ||
                    inventory_.repels(plan.kube_namespace, labels_of(request, needs, settings_.owner));
  if (request.disruptions > 0 && !plan.is_unbound &&
      !inventory_.has_room(request.node_name, request.task().demand)) {
    stop_as(run, lost_result(fmt::format("lost its room on node {} while it paused", request.node_name)));
    return;
  }
  if (plan.is_unbound) bar_nodes(plan, peers);
  creator_.create(plan);
}

std::vector<const PodRuns::Run*> PodRuns::peers_of(const Run& run) const {
  std::vector<const Run*> peers;
  const Task& task = run.request().task();
  if (!task.is_in_gang()) return peers;
  visit_runs(run.request().id.attempt, [&](const Run& other) {
    const Task& others = other.request().task();
    if (&other != &run &&
        (&others == &task || (!task.gang_name.empty() && others.gang_name == task.gang_name)))
      peers.push_back(&other);
    return true;
  });
  return peers;
}

void PodRuns::bar_nodes(PodPlan& plan, const std::vector<const Run*>& peers) const {
  std::set<std::string> barred(plan.request.avoided_nodes.begin(), plan.request.avoided_nodes.end());
  if (plan.pool != nullptr) {
    // The room for the peers that wait for this pod looks free.
    for (const Run* const peer : peers) {
      if (peer->plan.pool == nullptr) barred.insert(peer->request().node_name);
    }
  } else if (!inventory_.elastic_nodes().contains(plan.request.node_name)) {
    barred.insert(inventory_.elastic_nodes().begin(), inventory_.elastic_nodes().end());
  }
  plan.request.avoided_nodes.assign(barred.begin(), barred.end());
}

void PodRuns::act() {
  while (!paused_.empty() && paused_.begin()->first <= api_.now())
    runs_without_pod_.push_back(paused_.extract(paused_.begin()).mapped());
  if (preflight_.take_news())
    std::ranges::copy(std::exchange(unchecked_, {}), std::back_inserter(runs_without_pod_));
  while (!runs_without_pod_.empty()) {
    for (const RunId& id : std::exchange(runs_without_pod_, {})) {
      const auto found = runs_.find(id);
      if (found == runs_.end() || found->second.ended || pods_.contains(found->second.key)) continue;
      Run& run = found->second;
      run.pending_result ? creator_.withdraw(run.key) : launch(run);
    }
  }
  for (const std::string& key : std::exchange(pods_without_run_, {})) {
    const auto pod = pods_.find(key);
    if (pod != pods_.end() && !run_ids_.contains(key)) copy_log_and_delete(pod->second);
  }
  preflight_.pump();
  creator_.pump();
  deleter_.pump();
  services_.pump();
}

void PodRuns::copy_running_logs(const Attempt& attempt) {
  visit_runs(attempt, [&](const Run& run) {
    if (const auto pod = pods_.find(run.key); pod != pods_.end()) logs_.copy(pod->second.own, {});
    return true;
  });
}

}  // namespace fedsched::kubernetes
