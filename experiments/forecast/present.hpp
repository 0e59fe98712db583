// The Present is a Snapshot turned into the beginning of a replay. The global agent knows neither the nodes
// nor how far a job has come, so both are reconstructed from the clusters' summaries.
#pragma once

#include "global/prediction/snapshot.hpp"
#include "local/nodes/node_pool.hpp"

namespace fedsched {

struct Present {
  struct ClusterStart {
    Cluster nodes;
    Capabilities capabilities;
    /// By node: what is free now. It is kept from the running jobs while they are placed, so that the room is
    /// left in the same pieces as it really is.
    std::vector<Resources> free;
    /// By node: its part of the capacity that is down, or that other schedulers have taken.
    std::vector<Resources> down;
  };
  /// What is left of a job, as a new job whose id is its position.
  struct Rest {
    Snapshot::JobState state;
    /// The job in the snapshot.
    const Snapshot::JobState* origin = nullptr;
    /// How long its instances have run, if they all run.
    Time elapsed = 0;
    /// If it has started: the share of its cluster's largest node that an instance takes.
    double width = 0;
  };

  /// The snapshot must outlive it.
  explicit Present(const Snapshot& snapshot);

  std::vector<ClusterStart> clusters;
  std::vector<Rest> jobs;
};

/// Returns a copy of a job or a piece that stands on its own, under another id and moved in time.
std::shared_ptr<Job> copy_as(JobId id, const Job& job, Time shift = 0);

}  // namespace fedsched
