#include "local/policies/placement_judge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "local/policies/ppo.hpp"
#include "local/policies/weighted.hpp"

namespace fedsched {
namespace {

/// How many later tasks a placement is judged by.
constexpr std::size_t kWitnesses = 32;
/// While no tasks arrive, a placement is judged by the latest ones once this many wait for a verdict.
constexpr std::size_t kMostPending = 128;
/// The most outcomes that wait for the service to come back. Later ones are dropped.
constexpr std::size_t kMostOutcomes = 1024;
/// Scores do not depend on each other, so a sample of the nodes teaches as much as all of them.
constexpr std::size_t kMostAlternatives = 16;

/// What would stay idle on a node that was filled with copies of a task counts this much of what is stranded
/// now.
constexpr double kLeftoverWeight = 0.6;

/// A task that asks for this share of a mean node has the weight 1.
constexpr double kUsualShare = 1.0 / 6;

/// How much of a resource a task that wants it cannot use on a node: all that is idle, if it does not fit.
double stranded_for(const Resources& demand, const FreeState& node, std::size_t resource) {
  const Amounts idle = to_amounts(Resources{node.cpu, node.memory, node.idle_gpu()});
  const Amounts wanted = to_amounts(demand);
  if (wanted[resource] == 0) return 0;
  std::int64_t copies = kAnyNumber;
  if (demand.cpu > 0) copies = std::min(copies, node.cpu / demand.cpu);
  if (demand.memory > 0) copies = std::min(copies, node.memory / demand.memory);
  if (demand.gpu >= kDevice) copies = std::min(copies, node.idle_devices() * kDevice / demand.gpu);
  if (demand.gpu > 0 && demand.gpu < kDevice) {
    std::int64_t on_devices = 0;
    for (const std::int64_t free : node.devices) on_devices += free / demand.gpu;
    copies = std::min(copies, on_devices);
  }
  const double left = idle[resource] - (static_cast<double>(copies) * wanted[resource]);
  return copies == 0 ? left : kLeftoverWeight * left;
}

}  // namespace

void PlacementJudge::note_arrival(const Task& task) {
  arrivals_.push_back(task.demand);
  if (arrivals_.size() > kWitnesses) arrivals_.pop_front();
  ++arrived_;
  while (!pending_.empty() && pending_.front().due <= arrived_) judge_oldest();
}

void PlacementJudge::note_placement(const PlacementContext& context, NodeId chosen) {
  if (outcomes_.size() >= kMostOutcomes) return;
  std::vector<NodeId> sample(context.candidates().begin(), context.candidates().end());
  std::erase(sample, chosen);
  for (std::size_t i = 0; i + 1 < std::min(sample.size(), kMostAlternatives); ++i)
    std::swap(sample[i], sample[i + random_.below(sample.size() - i)]);
  sample.resize(std::min(sample.size(), kMostAlternatives - 1));
  sample.push_back(chosen);

  const NodePool& nodes = context.nodes();
  const Resources& demand = context.demand();
  Pending& placement = pending_.emplace_back();
  for (const NodeId node : sample) {
    std::ranges::copy(ppo_features(context, node), std::back_inserter(placement.outcome.features));
    placement.outcome.weighted.push_back(
        static_cast<float>(weighted_score(demand, nodes.idle(node), nodes.capacity(node)).total()));
    FreeState before = free_state_of(nodes, node);
    FreeState after = before.after(demand, demand.gpu > 0 ? nodes.tightest_devices(node, demand.gpu) : 0);
    placement.nodes.push_back({std::move(before), std::move(after)});
  }
  placement.outcome.chosen = static_cast<std::uint32_t>(sample.size() - 1);
  const Amounts used = shares(nodes.total_used() + demand, nodes.total_capacity());
  placement.resource = static_cast<std::size_t>(std::ranges::max_element(used.of) - used.of.begin());
  placement.unit = to_amounts(nodes.total_capacity())[placement.resource] / static_cast<double>(nodes.size());
  placement.due = arrived_ + kWitnesses;
  if (pending_.size() > kMostPending) judge_oldest();
}

void PlacementJudge::judge_oldest() {
  Pending& placement = pending_.front();
  const double unit = std::max(placement.unit, 1.0);
  std::vector<double> costs;
  for (const auto& [before, after] : placement.nodes) {
    double& cost = costs.emplace_back();
    for (const Resources& demand : arrivals_) {
      // A large task counts more, since it is the harder to place elsewhere.
      const double weight = std::sqrt(to_amounts(demand)[placement.resource] / (kUsualShare * unit));
      const double stranded =
          stranded_for(demand, after, placement.resource) - stranded_for(demand, before, placement.resource);
      cost += weight * stranded / unit / kWitnesses;
    }
  }
  // The task decides much of a cost, whatever the node. The lead over the mean is the effect of the choice.
  const double mean = std::reduce(costs.begin(), costs.end()) / static_cast<double>(costs.size());
  placement.outcome.reward = static_cast<float>(std::clamp(mean - costs.back(), -1.0, 1.0));
  outcomes_.push_back(std::move(placement.outcome));
  pending_.pop_front();
}

std::vector<PlacementOutcome> PlacementJudge::take_outcomes() { return std::exchange(outcomes_, {}); }

}  // namespace fedsched
