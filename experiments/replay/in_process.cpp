#include <deque>

#include "experiments/metrics/bounds.hpp"
#include "experiments/replay/lock_step.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {
namespace {

class DirectLinks final : public ClusterLinks {
 public:
  DirectLinks(const ReplayInput& input, const PolicyParts& parts) : service_(parts.service()) {
    for (ClusterId id = 0; id < input.federation.clusters.size(); ++id) {
      const Cluster& cluster = input.federation.clusters[id];
      clusters_.emplace_back(id, cluster, parts.order(), parts.placer(id, cluster.node_count()),
                             input.durations, input.needs, service_.get());
    }
  }

  std::vector<Hello> greet() override {
    std::vector<Hello> hellos;
    hellos.reserve(clusters_.size());
    for (const SimulatedCluster& cluster : clusters_) hellos.push_back(cluster.hello());
    return hellos;
  }

  void send(ClusterId cluster, const Step& step) override { clusters_[cluster].step(step); }
  const StepReply& receive(ClusterId cluster) override { return clusters_[cluster].reply(); }

 private:
  std::shared_ptr<ScoreLink> service_;
  std::deque<SimulatedCluster> clusters_;
};

/// They must not depend on the policy, and must stop some time, or a long gang might never end.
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

ReplayInput make_replay_input(const Case& input, std::uint64_t seed) {
  ReplayInput replay{jobs_with_estimates(input.workload, input.estimates, seed, input.estimate_scale),
                     {},
                     input.federation,
                     input.message_delay,
                     {.rates = input.workload.has_rates()}};
  replay.durations.reserve(replay.jobs.size());
  for (const TraceJob& entry : input.workload.jobs) replay.durations.push_back(entry.durations);
  replay.needs.outages = input.outages;
  if (input.failures.any())
    std::ranges::copy(outages_for(input, seed), std::back_inserter(replay.needs.outages));
  return replay;
}

PolicyParts parts_of(const Policy& policy, std::uint64_t seed) {
  return {[=](std::size_t clusters) { return policy.make_router(seed, clusters); },
          [=] { return policy.make_order(); },
          [=](ClusterId cluster, std::size_t nodes) { return policy.make_placer(seed, cluster, nodes); },
          [=] { return policy.make_controller(); }, [=] { return policy.make_service_link(); }};
}

void replay_in_process(const ReplayInput& input, const PolicyParts& parts, const LogSink& sink, Time cut) {
  DirectLinks links(input, parts);
  run_lock_step(input.jobs,
                {parts.router(input.federation.clusters.size()), parts.order(), parts.controller(),
                 input.federation.rules},
                links, sink,
                {input.message_delay, cut, !input.needs.outages.empty(), input.needs.explain_at});
}

}  // namespace fedsched
