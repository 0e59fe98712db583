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

/// What a router may see and do in one round. The global agent checks every action.
class RoutingContext {
 public:
  virtual ~RoutingContext() = default;

  [[nodiscard]] virtual Time now() const = 0;
  /// By ClusterId. The views change at once with each `send`.
  [[nodiscard]] virtual std::span<const ClusterView> clusters() const = 0;
  /// With priorities or queues, a router is shown the jobs of one at a time.
  [[nodiscard]] virtual const HeldJobs& held() const = 0;
  [[nodiscard]] virtual BacklogForecast forecast() const = 0;
  /// Whether every cluster is idle. If a round sends nothing then, the agent itself sends a job.
  [[nodiscard]] virtual bool federation_idle() const = 0;
  /// The job, if it is at that cluster, has not been reported started and is not being recalled; else null.
  [[nodiscard]] virtual const RoutedJob* unstarted_at(JobId job, ClusterId cluster) const = 0;
  /// How many recalls have not been answered yet.
  [[nodiscard]] virtual std::size_t open_recalls() const = 0;

  /// Sends a held job to one of its eligible clusters or, if one that it prefers could start it, there.
  virtual void send(const RoutedJob& job, ClusterId cluster) = 0;
  /// Asks for an unstarted job back. If its cluster confirms, it is held again. Nothing happens for a job
  /// that starves, or that has come back a few times at this moment.
  virtual void recall(const RoutedJob& job) = 0;
  /// Asks for a round at a later time, even if nothing happens until then. Each round must ask anew.
  virtual void wake_at(Time time) = 0;

  /// Just before a `send`: tells people why. `score(position in the job's eligible clusters)` is called only
  /// if anyone asks.
  template <class Score>
  void rate(const RoutedJob& job, const char* meaning, Scorecard::Wins wins, const Score& score) {
    if (Scorecard* const wanted = next_scorecard())
      *wanted = Scorecard::of(meaning, wins, *job.eligible, score);
  }

 private:
  virtual Scorecard* next_scorecard() { return nullptr; }
};

/// The part of a policy that says which job goes to which cluster, or that it waits.
class Router {
 public:
  virtual ~Router() = default;

  /// One round. A round that acts is followed by another, so a router that sends one job per round sees each
  /// cluster's answer before it routes the next, while one that sends all lets the clusters order them.
  virtual void route(RoutingContext& context) = 0;
  /// Whether it reads the clusters' rooms, which cost a pass over the nodes for each summary.
  [[nodiscard]] virtual bool reads_rooms() const { return true; }
  /// More ways to rank the held jobs, which HeldJobs then offers as views 1, 2 and so on.
  [[nodiscard]] virtual std::vector<JobRank> views() const { return {}; }
  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  [[nodiscard]] virtual bool fell_back() const { return false; }
  /// Adds what it has counted so far.
  virtual void count(Counts& /*counts*/) const {}
};

const Registry<Router>& route_registry();

/// The job's eligible cluster with the lowest cost, the first of equals. Those without a cost are passed
/// over.
std::optional<ClusterId> cheapest_cluster(const RoutedJob& job,
                                          const std::function<std::optional<double>(ClusterId)>& cost);

/// Whether nothing queues there: its load is below 1.
inline bool is_open(const ClusterView& cluster) { return cluster.load() < 1; }

/// Whether a cluster would start the job at once: it is open and a node has room.
inline bool is_open_to(const ClusterView& cluster, const RoutedJob& job) {
  return is_open(cluster) && cluster.has_room_for(job.profile);
}

/// The least loaded of the job's eligible clusters that are open to it.
std::optional<ClusterId> open_cluster_for(const RoutedJob& job, std::span<const ClusterView> clusters);

using ClusterFilter = bool (*)(const ClusterView&);

/// The first held job in order that has room now in an eligible cluster which passes the filter; else null.
const RoutedJob* first_startable(const HeldJobs& held, std::span<const ClusterView> clusters,
                                 ClusterFilter passes);
const RoutedJob* first_startable(const RoutingContext& context, ClusterFilter passes);

/// A router that sends every job as it arrives.
class ArrivalRouter : public Router {
 public:
  void route(RoutingContext& context) final;
  [[nodiscard]] bool reads_rooms() const override { return false; }

 private:
  virtual ClusterId pick(const RoutedJob& job, const RoutingContext& context) = 0;
};

}  // namespace fedsched
