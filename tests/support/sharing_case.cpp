#include "tests/support/sharing_case.hpp"

#include "common/base/random.hpp"
#include "common/model/gang.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

bool once_in(Random& random, std::size_t times) { return random.below(times) == 0; }

std::int64_t at_most(Random& random, std::int64_t most) {
  return static_cast<std::int64_t>(random.below(static_cast<std::size_t>(most) + 1));
}

Resources::Named fpgas_and_disk(std::int64_t fpgas, std::int64_t gibibytes) {
  // A sum leaves out the amounts of 0.
  return Resources::Named({{"ephemeral-storage", gibibytes * kGibibyte}}) +
         Resources::Named({{"example.com/fpga", fpgas}});
}

void add_named_resources(Case& input, Random& random) {
  for (Cluster& cluster : input.federation.clusters) {
    for (NodeGroup& group : cluster.groups)
      group.capacity.named = fpgas_and_disk(at_most(random, 3), 10 * at_most(random, 2));
  }
  for (TraceJob& entry : input.workload.jobs) {
    for (Task& task : entry.job.tasks) {
      if (once_in(random, 3)) task.demand.named = fpgas_and_disk(at_most(random, 2), 4 * at_most(random, 2));
    }
  }
  for (QueueSpec& queue : input.federation.rules.queues) {
    if (once_in(random, 3)) queue.quota.named = fpgas_and_disk(2, 0);
  }
}

void add_guarantees(Federation& federation, Random& random) {
  Resources left = federation.capacity();
  for (QueueSpec& queue : federation.rules.queues) {
    queue.preemptible = !once_in(random, 3);
    if (once_in(random, 4)) continue;
    const Resources most = least_of(left, {queue.quota.cpu, 0, queue.quota.gpu, left.named});
    queue.guarantee.cpu = at_most(random, most.cpu / kCore) * kCore;
    if (once_in(random, 3)) queue.guarantee.gpu = at_most(random, most.gpu / kDevice) * kDevice;
    if (once_in(random, 3))
      queue.guarantee.named = fpgas_and_disk(std::min<std::int64_t>(most.named["example.com/fpga"], 2), 0);
    left -= queue.guarantee;
  }
}

/// The first few tasks become one gang.
void add_named_gang(Job& job, Random& random) {
  for (Task& task : std::span(job.tasks).first(std::min(job.tasks.size(), 2 + random.below(2)))) {
    task.gang = true;
    task.gang_name = "team";
    task.instances = std::min(task.instances, 2);
    task.after.clear();
  }
  join_gangs(job);
}

}  // namespace

Case sharing_case(std::uint64_t seed, std::size_t jobs, std::int32_t most_nodes) {
  Case input = ruled_case(seed, jobs);
  Random random(derive_seed(seed, "sharing"));
  if (once_in(random, 2) || most_nodes != kAnyNumber) input.outages.clear();
  for (Cluster& cluster : input.federation.clusters) {
    for (NodeGroup& group : cluster.groups) group.count = std::min(group.count, most_nodes);
  }
  if (once_in(random, 2)) add_named_resources(input, random);
  add_guarantees(input.federation, random);
  Rules& rules = input.federation.rules;
  rules.preemption = {at_most(random, 2) * kSecond, at_most(random, 2) * kSecond,
                      static_cast<std::int32_t>(1 + random.below(3))};
  rules.strict_queues = !rules.queues.empty() && once_in(random, 10);
  for (auto& [job, durations, real_runs] : input.workload.jobs) {
    if (once_in(random, 2)) job.preemptible = !once_in(random, 4);
    if (once_in(random, 4)) job.priority = static_cast<std::int32_t>(random.below(8));
    job.split = once_in(random, 3);
    if (once_in(random, 4)) add_named_gang(job, random);
    for (Task& task : job.tasks) {
      if (once_in(random, 3)) task.checkpoint = (1 + at_most(random, 3)) * kSecond;
    }
  }
  return input;
}

}  // namespace fedsched
