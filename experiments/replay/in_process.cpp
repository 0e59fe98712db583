#include <deque>

#include "experiments/replay/lock_step.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {
namespace {

class DirectLinks final : public ClusterLinks {
 public:
  DirectLinks(const ReplayInput& input, const PolicyParts& parts) {
    for (ClusterId id = 0; id < input.federation.clusters.size(); ++id) {
      clusters_.emplace_back(id, input.federation.clusters[id], parts.order(), parts.placer(id),
                             input.durations);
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
  std::deque<SimulatedCluster> clusters_;
};

}  // namespace

ReplayInput make_replay_input(const Case& input, std::uint64_t seed) {
  ReplayInput replay{jobs_with_estimates(input.workload, input.estimates, seed, input.estimate_scale),
                     {},
                     input.federation,
                     input.message_delay};
  replay.durations.reserve(replay.jobs.size());
  for (const TraceJob& entry : input.workload.jobs) replay.durations.push_back(entry.durations);
  return replay;
}

PolicyParts parts_of(const Policy& policy, std::uint64_t seed) {
  return {[=](std::size_t clusters) { return policy.make_router(seed, clusters); },
          [=] { return policy.make_order(); },
          [=](ClusterId cluster) { return policy.make_placer(seed, cluster); }};
}

void replay_in_process(const ReplayInput& input, const PolicyParts& parts, const LogSink& sink, Time cut) {
  DirectLinks links(input, parts);
  run_lock_step(input.jobs, parts.router(input.federation.clusters.size()), parts.order(), links, sink,
                {input.message_delay, cut});
}

}  // namespace fedsched
