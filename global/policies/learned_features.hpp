// The route `learned` describes each (job, cluster) pair to its network with these features.
#pragma once

#include <vector>

#include "common/inference/scorer.hpp"
#include "global/router.hpp"

namespace fedsched {

/// Any change to the rows that PairFeatures makes needs a new id; see FeatureSet.
inline constexpr LearnedFeatures kRouteFeatures = {{"route", "learned-route-v2"},

                                                   34,
                                                   {"route", "learned-route-v1"},
                                                   26};
/// A model with the current features has a second network, for jobs that start whole under steady arrivals.
inline constexpr FeatureSet kSteadyRouteFeatureSet = {"steady-route", kRouteFeatures.current.id};

/// PairFeatures makes a row of features for each pair. Nothing in a row depends on the cluster's
/// position.
class PairFeatures {
 public:
  /// Reads the state of this round. The context must stay unchanged until the rows are made. `longest_path`
  /// is the longest critical path of any held job, in seconds.
  void observe(const RoutingContext& context, double longest_path);
  /// Appends the first `width` features for each of the job's eligible clusters.
  void describe(const RoutedJob& job, std::size_t width, std::vector<float>& rows) const;
  [[nodiscard]] bool is_steady() const { return steady_; }

 private:
  struct ClusterFacts {
    const ClusterView* view;
    /// The outstanding and the unstarted work, in seconds of the whole cluster.
    double backlog;
    double unstarted;
    Amounts idle;
    Resources largest_node;
    Resources unreserved;
  };

  const JobLine* held_ = nullptr;
  Resources capacity_;
  Time now_ = 0;
  double horizon_ = 0;
  bool arriving_ = false;
  bool steady_ = false;
  /// The first job in line that could start.
  const RoutedJob* startable_ = nullptr;
  double longest_path_ = 0;
  std::vector<ClusterFacts> clusters_;
};

}  // namespace fedsched
