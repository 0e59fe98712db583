// This file implements `replay_in_process`, in which the lock-step loop calls the simulated clusters
// directly.
#include <deque>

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

}  // namespace

void replay_in_process(const ReplayInput& input, const PolicyParts& parts, const LogSink& sink, Time cut,
                       const std::function<void(Time)>& on_moment) {
  DirectLinks links(input, parts);
  run_lock_step(input.jobs,
                {parts.router(input.federation.clusters.size()), parts.order(), parts.controller(),
                 input.federation.rules},
                links, sink,
                {input.message_delay, cut, !input.needs.outages.empty(), input.needs.explain_at,
                 input.needs.forecasts ? parts.forecaster : nullptr, on_moment});
}

}  // namespace fedsched
