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
#include "global/turn.hpp"

namespace fedsched {

/// A RoutingContext is all that a router may see and do in one round. The global agent checks every action.
class RoutingContext {
 public:
  virtual ~RoutingContext() = default;

  [[nodiscard]] virtual Time now() const = 0;
  /// Returns the clusters, by ClusterId. The views change at once with each `send`.
  [[nodiscard]] virtual std::span<const ClusterView> clusters() const = 0;
  /// Returns the jobs that the router may choose from.
  [[nodiscard]] virtual const Turn& turn() const = 0;
  /// Returns all held jobs, for their totals.
  [[nodiscard]] virtual const JobLine& held() const = 0;
  [[nodiscard]] virtual BacklogForecast forecast() const = 0;
  /// Whether every cluster is idle. If a round sends nothing then, the agent itself sends a job.
  [[nodiscard]] virtual bool federation_idle() const = 0;
  /// Returns the job if it waits in that cluster and is not being recalled, and else null.
  [[nodiscard]] virtual const RoutedJob* unstarted_at(JobId job, ClusterId cluster) const = 0;
  /// Returns how many recalls have not been answered yet.
  [[nodiscard]] virtual std::size_t open_recalls() const = 0;

  /// Sends a held job to one of its eligible clusters. The rules may send it to another; see
  /// `DispatchRules::target_for`.
  virtual void send(const RoutedJob& job, ClusterId cluster) = 0;
  /// Asks for an unstarted job back. If its cluster confirms, it is held again. Nothing happens for a job
  /// that starves, or that has come back a few times in the last seconds.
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

/// How a router's choice of a cluster depends on free room.
enum class Binding : std::uint8_t {
  /// It does not look at room, so the clusters need not report any.
  kBlind,
  /// It looks at room, but may bind a job to a cluster that has none.
  kEarly,
  /// It holds jobs back until there is room. The rules then leave no room idle that a job could use, even if
  /// the job
  /// has been sent to wait in another cluster.
  kLate
};

/// A Router says which job goes to which cluster, or that it waits.
class Router {
 public:
  virtual ~Router() = default;

  /// Runs one round. A round that acts is followed by another, so a router that sends one job per round sees
  /// each cluster's answer before it routes the next, while one that sends all lets the clusters order them.
  virtual void route(RoutingContext& context) = 0;
  [[nodiscard]] virtual Binding binding() const { return Binding::kLate; }
  /// Returns more ways to rank the held jobs, which a Turn then offers as views 1, 2 and so on.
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

/// Returns the least loaded of the job's eligible clusters that are open to it.
std::optional<ClusterId> open_cluster_for(const RoutedJob& job, std::span<const ClusterView> clusters);

/// Returns the job's longest window in any of its eligible clusters.
Time window_in(std::span<const ClusterView> clusters, const RoutedJob& job, RoomUse use);
/// Returns the first job of the turn that some cluster `has_room_for`, or null.
const RoutedJob* first_with_room(const RoutingContext& context);

/// An ArrivalRouter sends every job as it arrives (early binding), so a subclass only picks the cluster.
class ArrivalRouter : public Router {
 public:
  void route(RoutingContext& context) final;
  [[nodiscard]] Binding binding() const override { return Binding::kBlind; }

 private:
  virtual ClusterId pick(const RoutedJob& job, const RoutingContext& context) = 0;
};

}  // namespace fedsched
