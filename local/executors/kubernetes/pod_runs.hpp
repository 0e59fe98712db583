#pragma once

#include <set>

#include "local/executors/kubernetes/inventory.hpp"
#include "local/executors/kubernetes/pod_creator.hpp"
#include "local/executors/kubernetes/pod_deleter.hpp"
#include "local/executors/kubernetes/pod_logs.hpp"

namespace fedsched::kubernetes {

/// Brings the agent's pods in line with its runs. It stores nothing: after a restart the agent orders its
/// runs again, and the watch lists the pods.
///
/// A run ends only when its pod has ended or is gone, so no two tries of an instance overlap. A pod without a
/// run is deleted, and only once the run's end is stored, so no result is lost.
class PodRuns {
 public:
  /// All four must outlive it.
  PodRuns(Api& api, Inventory& inventory, PodLogs& logs, const PodSettings& settings);
  PodRuns(const PodRuns&) = delete;
  PodRuns& operator=(const PodRuns&) = delete;

  // From the watch, for every pod of the cluster.
  void put(const Document& object);
  void remove(const std::string& uid);

  // As an Executor's.
  void start(const RunRequest& request) { (void)find_or_add(request); }
  void stop(const RunRequest& request);
  std::vector<RunEnd> collect();
  [[nodiscard]] std::string obstacle(const Attempt& attempt) const;
  void copy_running_logs(const Attempt& attempt);
  /// Adds the runs that have moved or grown.
  void changes(ClusterChanges& changes) {
    changes.moved = std::exchange(moved_, {});
    changes.grown = std::exchange(grown_, {});
  }

  /// Creates and deletes. Only for when the pods are listed, all runs are ordered, and their ends stored.
  void act();
  [[nodiscard]] bool has_ended_runs() const { return !ended_.empty(); }
  /// When `act` has something to send.
  [[nodiscard]] Time wake_time() const { return std::min(creator_.wake_time(), deleter_.wake_time()); }

  /// Stops the runs of movable jobs within a second, also those that are being stopped already.
  void lapse();
  /// Gives up on runs that do not start, and on pods whose nodes are gone. For about twice a second, while
  /// the watches are up to date.
  void review();
  /// As of that: why no more should start; empty if they may.
  [[nodiscard]] const std::string& blocker() const { return blocker_; }
  [[nodiscard]] const std::string& problem() const { return deleter_.problem(); }

 private:
  struct Run {
    RunRequest request;
    /// The name of its pod.
    std::string name;
    /// What it ends as once its pod has stopped.
    std::optional<RunResult> pending_result = std::nullopt;
    /// Whenever its pod is seen, that gets only a second to stop.
    bool lapsed = false;
    bool ended = false;
    /// Since when its pod has been stuck, or has not started.
    Time stuck_since = kNever;
  };
  struct TrackedPod {
    OwnPod own;
    /// Its deletion is under way, or waits for its log.
    bool deleting = false;
    /// When one that still runs is deleted even if its log has not been copied.
    Time delete_by = kNever;
    Time without_node_since = kNever;
  };

  Run& find_or_add(const RunRequest& request);
  /// Null unless the pod is that of a run which has not ended.
  Run* run_for(const OwnPod& own);
  /// If the pod `was_known` to the run, what has changed in it has just happened.
  void follow(Run& run, TrackedPod& tracked, bool was_known);
  /// Stops it. The first fate stands.
  void stop_as(Run& run, RunResult pending_result);
  /// Copies its log, and then deletes it with its own grace period. Nothing if it is doomed already.
  void copy_log_and_delete(TrackedPod& tracked);
  void delete_at_once(TrackedPod& tracked, int grace_seconds);
  void end(Run& run, RunResult result);
  /// Whether its pod has been refused for too long, and its attempt has no other.
  [[nodiscard]] bool is_barred(const Run& run) const;
  void review_run(Run& run);
  [[nodiscard]] bool has_pods(const Attempt& attempt) const;
  void review_pod(TrackedPod& tracked);
  [[nodiscard]] std::string obstacle_of(const Run& run) const;

  Api& api_;
  Inventory& inventory_;
  PodLogs& logs_;
  const PodSettings& settings_;
  PodCreator creator_;
  PodDeleter deleter_;

  std::map<RunId, Run> runs_;
  /// Those of movable jobs, until they end or lapse.
  std::set<RunId> leased_;
  // By the pod's name.
  std::unordered_map<std::string, RunId> run_ids_;
  std::unordered_map<std::string, TrackedPod> pods_;
  /// By UID.
  std::unordered_map<std::string, std::string> pod_names_;
  /// For `act`: runs that may have no pod, and pods that may have no run.
  std::vector<RunId> runs_without_pod_;
  std::set<std::string> pods_without_run_;

  std::vector<RunEnd> ended_;
  std::vector<std::pair<RunId, std::string>> moved_;
  std::vector<std::pair<RunId, Resources>> grown_;
  std::string blocker_;
};

}  // namespace fedsched::kubernetes
