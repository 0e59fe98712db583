#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "common/inference/network.hpp"

namespace fedsched {

class TorchNetwork;

using Networks = std::map<std::string, Network>;

struct EvolutionSettings {
  /// Each direction is tried both ways.
  std::size_t directions = 100;
  /// How far each weight is moved for a try.
  double noise = 0.06;
  double learning_rate = 0.015;
  /// The rate is divided by 1 + generations / this, so that the weights settle.
  double slowdown = 120;
  /// A direction counts as at most this many times as decisive as the usual one.
  double clip = 2.5;
  /// The result is a moving average of the weights over about so many generations, which cancels much of the
  /// noise.
  double memory = 40;
  /// Multiplies the learning rate of the networks that it names.
  std::map<std::string, double> rate_factors = {};
  std::size_t threads = 1;
};

struct Generation {
  double mean_fitness = 0;
  /// The root mean square of the differences between a direction's two tries.
  double contrast = 0;
};

/// Evolution strategies (Salimans et al., 2017): moves the weights both ways along random directions, and
/// steps with Adam towards the tries that did better. It needs only a score for each whole replay, so it
/// optimises makespan and completion time themselves, through any number of discrete decisions.
class Evolution {
 public:
  /// Scores both tries of one direction, on one problem, so that its difficulty cancels. Higher is better.
  using PairFitness = std::function<std::pair<double, double>(std::size_t direction, const Networks& plus,
                                                              const Networks& minus)>;

  Evolution(const Networks& initial, const EvolutionSettings& settings);
  ~Evolution();

  /// `number` counts the generations from 1. `fitness_of` is called from several threads, and the result does
  /// not depend on how many.
  Generation evolve(const PairFitness& fitness_of, std::int64_t number, std::uint64_t seed);
  /// The moving average.
  [[nodiscard]] const Networks& networks() const { return average_; }

  /// All that later generations depend on.
  [[nodiscard]] std::string save() const;
  void restore(const std::string& bytes);

 private:
  [[nodiscard]] Networks centre() const;

  EvolutionSettings settings_;
  Networks average_;
  std::map<std::string, std::unique_ptr<TorchNetwork>> networks_;
};

}  // namespace fedsched
