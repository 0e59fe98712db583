#include "learning/methods/heuristic_start.hpp"

#include <cmath>
#include <map>

#include "common/base/random.hpp"
#include "common/inference/scorer.hpp"
#include "common/scheduling/orders/learned.hpp"
#include "global/policies/learned_features.hpp"
#include "local/policies/learned.hpp"

namespace fedsched {
namespace {

/// A weight for some features, by their position, and a constant.
struct Rule {
  std::map<std::size_t, double> weights;
  double constant = 0;
};

/// Computes linear + max(0, hinge): two neurons pass on the linear rule's two signs, and one is the hinge.
Network network_for(std::size_t inputs, std::size_t hidden, const Rule& linear, const Rule& hinge,
                    Random& random) {
  Layer first{inputs, hidden, std::vector<float>(inputs * hidden), std::vector<float>(hidden)};
  Layer last{hidden, 1, std::vector<float>(hidden), {0}};
  const auto set = [&](std::size_t neuron, const Rule& rule, double sign, double output) {
    for (const auto& [input, weight] : rule.weights)
      first.weights.at((input * hidden) + neuron) = static_cast<float>(sign * weight);
    first.biases[neuron] = static_cast<float>(sign * rule.constant);
    last.weights[neuron] = static_cast<float>(output);
  };
  set(0, linear, 1, 1);
  set(1, linear, -1, -1);
  set(2, hinge, 1, 1);
  set(3, hinge, 1, 0);
  for (std::size_t neuron = 4; neuron + 1 < hidden; neuron += 2) {
    Rule spare;
    for (std::size_t input = 0; input < inputs; ++input)
      spare.weights[input] = random.normal() / std::sqrt(inputs);
    set(neuron, spare, 1, 0.5);
    set(neuron + 1, spare, 1, -0.5);
  }
  return {{first, last}};
}

}  // namespace

Model heuristic_start(const Objective& objective, std::uint64_t seed) {
  // Positions in the parts' lists of features.
  enum RouteFeature : std::uint8_t {
    kOpen = 0,
    kJobSize = 1,
    kJobPath = 2,
    kLoad = 4,
    kJobUrgency = 5,
    kJobBulk = 6,
    kLater = 8,
    kSlower = 10,
    kStretch = 13,
    kArriving = 20,
    kOvertakes = 21,
    kFirstInLine = 30,
    kTightness = 33
  };
  enum OrderFeature : std::uint8_t { kWork = 0, kPath = 1, kUrgency = 6, kCriticality = 7, kStream = 12 };

  // `late/shortest/best-fit`, except that a job whose path or work nears the horizon goes first.
  const double urgency_weight = objective.makespan > objective.mean_jct ? 3 : 0;
  Rule route = {{{kOpen, 2.8}, {kJobSize, -1}, {kLoad, -0.2}, {kLater, -4}, {kOvertakes, 1.8}}, -2.1};
  Rule order = {{{kWork, -1}, {kCriticality, 0.1}}};
  if (objective.makespan > 10 * objective.mean_jct) {  // `late/longest/best-fit`
    route = {{{kOpen, 4}, {kJobPath, 1}, {kLoad, -0.2}, {kLater, -2}}, -1.5};
    order = {{{kPath, 1}}};
  }
  if (objective.bounded_slowdown > 0) {
    // Short jobs that have waited long, each to the smallest cluster with room.
    route = {{{kOpen, 8}, {kJobSize, -1}, {kJobPath, -1}, {kStretch, 2}, {kSlower, 0.5}}, -4};
  }
  Random random(seed);
  Model model{kLearned, {}, {}, "the heuristic start"};
  const Rule urgent_job = {
      {{kJobUrgency, urgency_weight}, {kJobBulk, urgency_weight}, {kArriving, -urgency_weight / 2}},
      -0.35 * urgency_weight};
  const Rule urgent_task = {{{kUrgency, urgency_weight}, {kStream, -urgency_weight / 2}},
                            -0.35 * urgency_weight};
  const auto add = [&](const LearnedFeatures& features, std::size_t hidden, const Rule& linear,
                       const Rule& hinge) {
    const std::size_t width = objective.is_general ? features.width : features.first_width;
    model.add(objective.is_general ? features.current : features.first,
              network_for(width, hidden, linear, hinge, random));
  };
  add(kRouteFeatures, 16, route, urgent_job);
  add(kOrderFeatures, 8, order, urgent_task);
  if (objective.is_general) {
    // The first job in line goes where it fits most tightly.
    const Rule steady = {{{kOpen, 4}, {kFirstInLine, 2}, {kTightness, 1}}, -3};
    model.add(kSteadyRouteFeatureSet, network_for(kRouteFeatures.width, 8, steady, {}, random));
  } else {
    add_heuristic_placer(model, random);
  }
  return model;
}

void add_heuristic_placer(Model& model, Random& random) {
  enum PlaceFeature : std::uint8_t { kCpuLeft = 0, kMemoryLeft = 1, kGpuLeft = 2, kDeviceLeft = 4 };
  model.add(kPlaceFeatureSet,
            network_for(kPlaceFeatures, 4,
                        {{{kCpuLeft, -0.4}, {kMemoryLeft, -0.4}, {kGpuLeft, -0.4}, {kDeviceLeft, -0.4}}}, {},
                        random));
}

}  // namespace fedsched
