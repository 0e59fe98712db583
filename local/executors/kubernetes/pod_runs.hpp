#pragma once

#include <set>

#include "local/executors/kubernetes/host_names.hpp"
#include "local/executors/kubernetes/inventory.hpp"
#include "local/executors/kubernetes/pod_creator.hpp"
#include "local/executors/kubernetes/pod_logs.hpp"
#include "local/executors/kubernetes/preflight.hpp"
#include "transport/kubernetes/retried_requests.hpp"

namespace fedsched::kubernetes {

/// PodRuns reconciles the agent's pods with its runs. It stores nothing: after a restart the agent requests
/// its runs again, and the watch lists the pods.
///
/// A run ends only when its pod has ended or is gone, so no two tries of an instance overlap. A pod without a
/// run is deleted, and only once the run's end is stored, so no result is lost.
class PodRuns {
 public:
  /// All four arguments must outlive it.
  PodRuns(Api& api, Inventory& inventory, PodLogs& logs, const PodSettings& settings);
  PodRuns(const PodRuns&) = delete;
  PodRuns& operator=(const PodRuns&) = delete;

  // The watch calls these two, for every pod of the cluster.
  void put(const Document& object);
  void remove(const std::string& uid);

  // These implement the Executor's methods.
  void start(const RunRequest& request) { (void)find_or_add(request); }
  void stop(const RunRequest& request);
  std::vector<RunEnd> collect();
  [[nodiscard]] std::string blocked_reason(const Attempt& attempt) const;
  void copy_running_logs(const Attempt& attempt);
  /// Adds the runs that have moved or grown, and the attempts that are under way.
  void changes(ClusterChanges& changes) {
    changes.moved = std::exchange(moved_, {});
    changes.grown = std::exchange(grown_, {});
    changes.under_way = std::exchange(under_way_, {});
  }

  /// Creates and deletes pods. Call it only when the pods are listed, all runs are requested, and the
  /// collected ends are stored.
  void act();
  [[nodiscard]] bool has_ended_runs() const { return !ended_.empty(); }
  /// When `act` has something to send.
  [[nodiscard]] Time wake_time() const {
    return std::min({creator_.wake_time(), deleter_.wake_time(), services_.wake_time(),
                     preflight_.wake_time(), paused_.empty() ? kNever : paused_.begin()->first});
  }

  /// Stops the runs of movable jobs within a second, also those that are being stopped already.
  void lapse();
  /// Gives up on runs that do not start, and on pods whose nodes are gone. Call it about twice a second,
  /// while the watches are up to date.
  void review();
  /// Why no more runs should start, as of the last `review`; empty if they may.
  [[nodiscard]] const std::string& blocker() const { return blocker_; }
  [[nodiscard]] const std::string& problem() const {
    return deleter_.problem().empty() ? services_.problem() : deleter_.problem();
  }

 private:
  struct Run {
    PodPlan plan;
    /// Of the run's pod; see `key_of`.
    std::string key;
    /// When its pod may be created. That is later than its start only after a disruption.
    Time due = 0;
    /// The result that the run gets once its pod has stopped.
    std::optional<RunResult> pending_result = std::nullopt;
    /// The lease has lapsed, so the run's pod gets only a second to stop, whenever it is seen.
    bool lapsed = false;
    bool ended = false;
    /// Whether its pod has got a node.
    bool is_bound = false;
    /// Since when the run's pod has been stuck on its node, or has not started there.
    Time stuck_since = kNever;

    [[nodiscard]] const RunRequest& request() const { return plan.request; }
  };
  struct TrackedPod {
    OwnPod own;
    /// The pod's deletion is under way, or waits for its log to be copied.
    bool deleting = false;
    /// When a pod that still runs is deleted even if its log has not been copied.
    Time delete_by = kNever;
    /// In place of the pod's own grace period.
    std::optional<std::int64_t> grace_seconds;
    Time without_node_since = kNever;
  };

  Run& find_or_add(const RunRequest& request);
  /// Returns the pod's run; null if there is none or it has ended.
  Run* run_for(const OwnPod& own);
  /// Has the run's pod created, unless it must wait or this cluster turns out not to suit it.
  void launch(Run& run);
  /// The other runs of this one's gang.
  [[nodiscard]] std::vector<const Run*> peers_of(const Run& run) const;
  /// Keeps an unbound pod off the nodes that the cluster's scheduler does not know to be barred.
  void bar_nodes(PodPlan& plan, const std::vector<const Run*>& peers) const;
  /// Updates a run from its pod's state. If the pod `was_known` to the run, its changes have just happened.
  void follow(Run& run, TrackedPod& tracked, bool was_known);
  void follow_on_node(Run& run, const OwnPod& own);
  /// Stops the run, which will end with this result. A run that has a pending result keeps that.
  void stop_as(Run& run, RunResult result);
  /// Copies the pod's log, and then deletes the pod, unless that is under way
  /// already.
  void copy_log_and_delete(TrackedPod& tracked);
  void delete_at_once(TrackedPod& tracked, int grace_seconds);
  [[nodiscard]] ClientRequest deletion_of(const TrackedPod& tracked) const;
  void end(Run& run, RunResult result);
  /// Calls `visit` with each of an attempt's runs that has not ended, until that returns false.
  void visit_runs(const Attempt& attempt, const std::function<bool(const Run&)>& visit) const;
  static RunResult node_lost(const Pod& pod);

  // These are in pod_review.cpp.

  /// How far an attempt's pods have come.
  struct Footing {
    bool has_pods = false;
    bool has_bound_pods = false;
  };
  [[nodiscard]] Footing footing_of(const Attempt& attempt) const;
  void review_uncreated(Run& run, const Footing& footing);
  void review_unbound(Run& run, const PodStatus& status, const Footing& footing);
  void review_bound(Run& run);
  void review_pod(TrackedPod& tracked);
  [[nodiscard]] std::string obstacle_of(const Run& run) const;

  Api& api_;
  Inventory& inventory_;
  PodLogs& logs_;
  const PodSettings& settings_;
  Preflight preflight_;
  PodCreator creator_;
  RetriedRequests deleter_;
  RetriedRequests services_;

  std::map<RunId, Run> runs_;
  /// The runs of movable jobs, until they end or lapse.
  std::set<RunId> leased_;
  // These two are by the pod's key.
  std::unordered_map<std::string, RunId> run_ids_;
  std::unordered_map<std::string, TrackedPod> pods_;
  /// Pods' keys by UID.
  std::unordered_map<std::string, std::string> pod_keys_;
  /// What `act` must check: runs that may have no pod, and pods that may have no run.
  std::vector<RunId> runs_without_pod_;
  std::set<std::string> pods_without_run_;

  /// The runs that wait until they are due, and those that wait for the preflight.
  std::multimap<Time, RunId> paused_;
  std::vector<RunId> unchecked_;
  /// The runs whose own nodes are there, while others of their gangs wait for an autoscaler.
  std::set<RunId> awaiting_nodes_;
  HostNames host_names_;

  std::vector<RunEnd> ended_;
  std::vector<Attempt> under_way_;
  std::vector<std::pair<RunId, std::string>> moved_;
  std::vector<std::pair<RunId, Resources>> grown_;
  std::string blocker_;
};

}  // namespace fedsched::kubernetes
