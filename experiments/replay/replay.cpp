#include "experiments/replay/replay.hpp"

#include <algorithm>

#include "experiments/forecast/start_forecaster.hpp"
#include "experiments/metrics/bounds.hpp"
#include "global/global_agent.hpp"

namespace fedsched {
namespace {

/// Random outages must not depend on the policy, and must stop some time, or a long gang might never end.
std::vector<Outage> outages_for(const Case& input, std::uint64_t seed) {
  constexpr double kBoundsCovered = 4;
  std::vector<const TraceJob*> jobs;
  jobs.reserve(input.workload.jobs.size());
  for (const TraceJob& entry : input.workload.jobs) jobs.push_back(&entry);
  const Time first = jobs.front()->job.submit;
  const double span = std::min(kBoundsCovered * lower_bounds(jobs, input.federation).makespan, 1e11);
  return draw_outages(input.federation, input.failures, first, first + from_seconds(span), seed);
}

}  // namespace

Federation as_needed_by(const Workload& workload, Federation federation) {
  Resources asked;
  for (const TraceJob& entry : workload.jobs) {
    for (const Task& task : entry.job.tasks)
      asked.named = asked.named.with(task.demand.named, Resources::Named::most);
  }
  for (Cluster& cluster : federation.clusters) {
    cluster = with_ample_storage(std::move(cluster));
    for (NodeGroup& group : cluster.groups) group.capacity = only_named_in(group.capacity, asked);
  }
  return federation;
}

ReplayInput make_replay_input(const Case& input, std::uint64_t seed) {
  ReplayInput replay{
      jobs_with_estimates(input.workload, input.estimates, seed, input.estimate_scale, input.estimate_noise),
      {},
      as_needed_by(input.workload, input.federation),
      input.message_delay,
      {.rates = input.workload.has_rates(),
       .instance_spread = input.instance_spread,
       .spread_seed = derive_seed(seed, "spread"),
       .start_delay = input.start_delay}};
  replay.durations.reserve(replay.jobs.size());
  for (const TraceJob& entry : input.workload.jobs) replay.durations.push_back(entry.durations);
  replay.needs.outages = input.outages;
  if (input.failures.any())
    std::ranges::copy(outages_for(input, seed), std::back_inserter(replay.needs.outages));
  return replay;
}

std::map<JobId, std::string> refusals_of(const ReplayInput& input) {
  const Policy any = parse_policy("first-fit");
  const std::vector<Cluster>& clusters = input.federation.clusters;
  std::vector<Hello> hellos;
  hellos.reserve(clusters.size());
  for (const Cluster& cluster : clusters)
    hellos.push_back(
        LocalAgent(cluster, any.make_order(), any.make_placer(0, 0, cluster.node_count())).hello());
  GlobalAgent agent(std::move(hellos), any.make_router(0, clusters.size()), any.make_order(), nullptr,
                    input.federation.rules);
  std::map<JobId, std::string> refusals;
  for (const JobPtr& job : input.jobs) {
    if (std::optional<std::string> why = agent.refusal(job)) refusals[job->id] = std::move(*why);
  }
  return refusals;
}

PolicyParts parts_of(const Policy& policy, std::uint64_t seed) {
  return {[=](std::size_t clusters) { return policy.make_router(seed, clusters); },
          [=] { return policy.make_order(seed); },
          [=](ClusterId cluster, std::size_t nodes) { return policy.make_placer(seed, cluster, nodes); },
          [=] { return policy.make_controller(seed); },
          [=] { return policy.make_service_link(); },
          make_start_forecaster(policy, seed)};
}

}  // namespace fedsched
