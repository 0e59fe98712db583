#include "learning/algorithms/evolution.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/parallel.hpp"
#include "common/base/random.hpp"
#include "learning/algorithms/torch_network.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {
namespace {

template <class Visit>
void for_each_weight(Networks& networks, const Visit& visit) {
  for (auto& [name, network] : networks) {
    for (Layer& layer : network.layers) {
      for (float& weight : layer.weights) visit(weight);
      for (float& bias : layer.biases) visit(bias);
    }
  }
}

/// Adds `distance` times the direction that the seed stands for.
void move_along(Networks& networks, std::uint64_t seed, double distance) {
  Random random(seed);
  for_each_weight(networks, [&](float& weight) { weight += static_cast<float>(distance * random.normal()); });
}

/// The root mean square of the differences between two tries, over the problems in which the network had a
/// say.
double contrast_for(const std::string& network, const std::vector<Evolution::Tries>& scores) {
  double squares = 0;
  double count = 0;
  for (const auto& [plus, minus, bystanders] : scores) {
    if (bystanders.contains(network)) continue;
    squares += (plus - minus) * (plus - minus);
    ++count;
  }
  return count > 0 ? std::sqrt(squares / count) : 0;
}

}  // namespace

Evolution::Evolution(const Networks& initial, const EvolutionSettings& settings)
    : settings_(settings), average_(initial) {
  for (const auto& [name, network] : initial)
    networks_[name] = std::make_unique<TorchNetwork>(network, settings.learning_rate);
}

Evolution::~Evolution() = default;

Generation Evolution::evolve(const PairFitness& fitness_of, std::int64_t number, std::uint64_t seed) {
  const Networks start = centre();
  const auto direction = [&](std::size_t i) { return derive_seed(seed, "direction", i); };
  std::vector<Tries> scores(settings_.directions);
  for_each_in_parallel(scores.size(), settings_.threads,
                       [&](std::size_t i, const std::atomic<bool>& /*failed*/) {
                         Networks plus = start;
                         Networks minus = start;
                         move_along(plus, direction(i), settings_.noise);
                         move_along(minus, direction(i), -settings_.noise);
                         scores[i] = fitness_of(i, plus, minus);
                       });

  Generation generation{0, contrast_for({}, scores)};
  for (const Tries& tries : scores)
    generation.mean_fitness += (tries.plus + tries.minus) / (2 * static_cast<double>(scores.size()));
  if (generation.contrast == 0) return generation;

  const double rate = settings_.learning_rate / (1 + (static_cast<double>(number) / settings_.slowdown));
  for (const auto& [name, network] : networks_) {
    const double contrast = contrast_for(name, scores);
    if (contrast == 0) continue;
    Networks gradient = start;
    for_each_weight(gradient, [](float& weight) { weight = 0; });
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (scores[i].bystanders.contains(name)) continue;
      const double lead =
          std::clamp((scores[i].plus - scores[i].minus) / contrast, -settings_.clip, settings_.clip);
      move_along(gradient, direction(i), -lead / static_cast<double>(scores.size()));
    }
    const auto factor = settings_.rate_factors.find(name);
    network->descend(gradient.at(name),
                     factor != settings_.rate_factors.end() ? rate * factor->second : rate);
  }

  // Early on the average is short, so that it keeps up with the first, large gains.
  const auto share =
      static_cast<float>(1 / std::min(settings_.memory, 1 + (static_cast<double>(number) / 4)));
  Networks moved = centre();
  std::vector<float> latest;
  for_each_weight(moved, [&](const float& weight) { latest.push_back(weight); });
  auto next = latest.begin();
  for_each_weight(average_, [&](float& weight) { weight += share * (*next++ - weight); });
  return generation;
}

Networks Evolution::centre() const {
  Networks result;
  for (const auto& [name, network] : networks_) result[name] = network->network();
  return result;
}

std::string Evolution::save() const {
  std::vector<std::string> parts;
  for (const auto& [name, network] : networks_) {
    parts.push_back(network->save());
    parts.push_back(TorchNetwork(average_.at(name), 0).save());
  }
  return pack(parts);
}

void Evolution::restore(const std::string& bytes) {
  const auto parts = unpack<std::vector<std::string>>(bytes);
  std::size_t next = 0;
  for (const auto& [name, network] : networks_) {
    network->restore(parts.at(next++));
    TorchNetwork average(average_.at(name), 0);
    average.restore(parts.at(next++));
    average_[name] = average.network();
  }
}

}  // namespace fedsched
