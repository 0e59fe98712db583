// These are the changes that the fault simulation's operator makes to a federation's files and its store.
#pragma once

#include "common/base/random.hpp"
#include "common/model/federation.hpp"
#include "common/storage/database.hpp"

namespace fedsched {

/// Changes, adds and removes weights, quotas, guarantees and queues. Which jobs are preemptible stays the
/// same.
Rules other_rules(Rules rules, Random& random);

/// Gives one group of the cluster's nodes fewer cores and no GPUs.
Cluster with_smaller_nodes(Cluster cluster, Random& random);

/// These two copy every table of a store within its connection, and put the copies back. Both commit.
void back_up(Database& store);
void restore(Database& store);

}  // namespace fedsched
