// The route `learned` describes each (job, cluster) pair to its network with these features.
#pragma once

#include <vector>

#include "common/inference/feature_set.hpp"
#include "global/router.hpp"

namespace fedsched {

/// Any change to the rows that PairFeatures makes needs a new id; see FeatureSet.
inline constexpr FeatureSet kRouteFeatureSet = {"route", "learned-route-v1"};

/// PairFeatures makes a row of features for each pair. Nothing in a row depends on the cluster's
/// position.
class PairFeatures {
 public:
  /// Reads the state of this round. The context must stay unchanged until the rows are made. `longest_path`
  /// is the longest critical path of any held job, in seconds.
  void observe(const RoutingContext& context, double longest_path);
  /// Appends `kRouteFeatures` values for each of the job's eligible clusters.
  void describe(const RoutedJob& job, std::vector<float>& rows) const;

 private:
  struct ClusterFacts {
    const ClusterView* view;
    /// The outstanding and the unstarted work, in seconds of the whole cluster.
    double backlog;
    double unstarted;
    Amounts idle;
    Resources largest_node;
  };

  const JobLine* held_ = nullptr;
  Resources capacity_;
  Time now_ = 0;
  double horizon_ = 0;
  bool arriving_ = false;
  double longest_path_ = 0;
  std::vector<ClusterFacts> clusters_;
};

}  // namespace fedsched
