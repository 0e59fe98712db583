#include "tests/live/simulated_jobs.hpp"

#include <algorithm>

namespace fedsched {

void add_fillers(Case& input, Random& random) {
  for (const Cluster& cluster : input.federation.clusters) {
    for (const NodeGroup& group : cluster.groups) {
      Task half{"half", {group.capacity.cpu / 2}, 2, 0, 0, {}};
      half.gang = random.uniform() < 0.3;
      Job job{0, "filler-" + cluster.name + group.name, 0, {half}, kFillerPriority};
      job.preemptible = true;
      job.split = random.uniform() < 0.3;
      input.workload.jobs.push_back({job, {50 * kSecond}});
    }
  }
}

JobSpec simulated_job(const TraceJob& entry, bool competes, Random& random) {
  const auto chance = [&](double probability) { return random.uniform() < probability; };
  JobSpec spec{entry.job, {}, {}, {}};
  spec.job.movable = chance(0.4);
  if (competes && chance(0.3)) spec.job.max_failed = static_cast<std::int32_t>(1 + random.below(3));
  for (std::size_t i = 0; i < entry.durations.size(); ++i) {
    Task& task = spec.job.tasks[i];
    task.instances = std::min(task.instances, 3);
    task.not_before = 0;
    task.estimate /= 10;
    spec.programs.push_back({{"run"},
                             {},
                             kNever,
                             static_cast<std::int32_t>(random.below(3)),
                             1 + (entry.durations[i] / (chance(competes ? 0.6 : 0.1) ? 2 : 10)),
                             chance(0.5)});
  }
  return spec;
}

}  // namespace fedsched
