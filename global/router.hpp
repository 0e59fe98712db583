// A Router is the part of a policy that dispatches jobs to clusters. This header has all that is needed to
// write one: a new route is a file in global/policies/ and a line in global/CMakeLists.txt.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "common/model/counts.hpp"
#include "common/scheduling/registry.hpp"
#include "common/scheduling/scorecard.hpp"
#include "global/cluster_view.hpp"
#include "global/held_jobs.hpp"

namespace fedsched {

/// A RoutingContext is all that a router may see and do in one round. The global agent checks every action.
class RoutingContext {
 public:
  virtual ~RoutingContext() = default;

  [[nodiscard]] virtual Time now() const = 0;
  /// Returns the clusters, by ClusterId. The views change at once with each `send`.
  [[nodiscard]] virtual std::span<const ClusterView> clusters() const = 0;
  /// Returns the jobs to route. With priorities or queues, these are the jobs of one priority and one queue.
  [[nodiscard]] virtual const HeldJobs& held() const = 0;
  [[nodiscard]] virtual BacklogForecast forecast() const = 0;
  /// Whether every cluster is idle. If a round sends nothing then, the agent itself sends a job.
  [[nodiscard]] virtual bool federation_idle() const = 0;
  /// Returns the job if it waits in that cluster and is not being recalled, and else null.
  [[nodiscard]] virtual const RoutedJob* unstarted_at(JobId job, ClusterId cluster) const = 0;
  /// Returns how many recalls have not been answered yet.
  [[nodiscard]] virtual std::size_t open_recalls() const = 0;

  /// Sends a held job to one of its eligible clusters. If a cluster that the job prefers could start it now,
  /// the job goes there instead.
  virtual void send(const RoutedJob& job, ClusterId cluster) = 0;
  /// Asks for an unstarted job back. If its cluster confirms, it is held again. Nothing happens for a job
  /// that starves, or that has come back a few times at this moment.
  virtual void recall(const RoutedJob& job) = 0;
  /// Asks for a round at a later time, even if nothing happens until then. Each round must ask anew.
  virtual void wake_at(Time time) = 0;

  /// Records the clusters' scores for `fedsched explain`. Call it just before `send`. `score` takes a
  /// position in the job's eligible clusters, and is called only if the scores are being kept.
  template <class Score>
  void record_scores(const RoutedJob& job, const char* meaning, Scorecard::Wins wins, const Score& score) {
    if (Scorecard* const wanted = next_scorecard())
      *wanted = Scorecard::of(meaning, wins, *job.eligible, score);
  }

 private:
  virtual Scorecard* next_scorecard() { return nullptr; }
};

/// A Router says which job goes to which cluster, or that it waits.
class Router {
 public:
  virtual ~Router() = default;

  /// Runs one round. A round that acts is followed by another, so a router that sends one job per round sees
  /// each cluster's answer before it routes the next, while one that sends all lets the clusters order them.
  virtual void route(RoutingContext& context) = 0;
  /// Whether the router reads the clusters' free rooms, which cost a pass over the nodes for each summary.
  [[nodiscard]] virtual bool reads_rooms() const { return true; }
  /// Returns more ways to rank the held jobs, which HeldJobs then offers as views 1, 2 and so on.
  [[nodiscard]] virtual std::vector<JobRank> views() const { return {}; }
  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  [[nodiscard]] virtual bool fell_back() const { return false; }
  /// Adds the router's own counters, for `summary.json`.
  virtual void count(Counts& /*counts*/) const {}
};

const Registry<Router>& route_registry();

/// Returns the job's eligible cluster with the lowest cost, the first of equals. Those without a cost are
/// passed over.
std::optional<ClusterId> cheapest_cluster(const RoutedJob& job,
                                          const std::function<std::optional<double>(ClusterId)>& cost);

/// Whether the cluster is *open*: its load is below 1, so nothing queues there.
inline bool is_open(const ClusterView& cluster) { return cluster.load() < 1; }

/// Whether a cluster would start the job at once: it is open and a node has room.
inline bool is_open_to(const ClusterView& cluster, const RoutedJob& job) {
  return is_open(cluster) && cluster.has_room_for(job.profile);
}

/// Returns the least loaded of the job's eligible clusters that are open to it.
std::optional<ClusterId> open_cluster_for(const RoutedJob& job, std::span<const ClusterView> clusters);

using ClusterFilter = bool (*)(const ClusterView&);

/// Returns the first held job in order that has room now in an eligible cluster which passes the filter, or
/// null.
const RoutedJob* first_startable(const HeldJobs& held, std::span<const ClusterView> clusters,
                                 ClusterFilter passes);
const RoutedJob* first_startable(const RoutingContext& context, ClusterFilter passes);

/// An ArrivalRouter sends every job as it arrives (early binding), so a subclass only picks the cluster.
class ArrivalRouter : public Router {
 public:
  void route(RoutingContext& context) final;
  [[nodiscard]] bool reads_rooms() const override { return false; }

 private:
  virtual ClusterId pick(const RoutedJob& job, const RoutingContext& context) = 0;
};

}  // namespace fedsched
