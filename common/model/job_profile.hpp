#pragma once

#include "common/model/gang.hpp"
#include "common/model/job.hpp"

namespace fedsched {

/// A JobProfile is what routing needs to know about a job, all computed from expected run times. A job's
/// *first tasks* are those without parents that are submitted earliest: the ones that can start on arrival.
struct JobProfile {
  /// The estimated amount x seconds of all instances.
  Amounts work;
  Time critical_path = 0;
  /// The largest number of instances in any one task.
  std::int32_t most_instances = 0;
  /// The summed demand of the first tasks' instances, as many as may run at once.
  Amounts first_demand;
  /// The first tasks' distinct demands, leaving out any demand that contains a smaller one.
  std::vector<Resources> first_shapes;
  /// The shortest expected run time of the first units.
  Time first_length = 0;
  /// The first tasks' units. A plain one is left out if an earlier one asks for no more.
  std::vector<Unit> first_units = {};
  /// How many instances of the first of these would ask for all of `first_demand`.
  std::int32_t first_instances = 1;
};

/// If `remaining` is not empty, only those instances count, and the other tasks have ended.
JobProfile profile_of(const Job& job, const std::vector<Time>& predicted = {},
                      const InstanceRanges& remaining = {});

}  // namespace fedsched
