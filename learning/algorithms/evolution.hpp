// Evolution trains networks by evolution strategies. The method `learned` uses it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "common/inference/network.hpp"

namespace fedsched {

class TorchNetwork;

using Networks = std::map<std::string, Network>;

struct EvolutionSettings {
  /// How many random directions a generation has. Each is tried both ways (antithetic sampling).
  std::size_t directions = 100;
  /// The standard deviation of the change to each weight in a try.
  double noise = 0.06;
  double learning_rate = 0.015;
  /// The rate is divided by 1 + generations / this, so that the weights settle.
  double slowdown = 120;
  /// The difference between a direction's two tries is clipped to this many times the generation's contrast.
  double clip = 2.5;
  /// The result is a moving average of the weights over about this many generations, which cancels much of
  /// the noise.
  double memory = 40;
  /// Factors on the learning rate, by network name.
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
  /// The scores of both tries of one direction, on one problem, so that its difficulty cancels. Higher is
  /// better.
  struct Tries {
    double plus = 0;
    double minus = 0;
    /// The networks that had little say in this problem, and so learn nothing from it.
    std::set<std::string> bystanders = {};
  };
  using PairFitness =
      std::function<Tries(std::size_t direction, const Networks& plus, const Networks& minus)>;

  Evolution(const Networks& initial, const EvolutionSettings& settings);
  ~Evolution();

  /// `number` counts the generations from 1. `fitness_of` is called from several threads, and the result does
  /// not depend on how many.
  Generation evolve(const PairFitness& fitness_of, std::int64_t number, std::uint64_t seed);
  /// The moving average of the weights.
  [[nodiscard]] const Networks& networks() const { return average_; }

  /// Serialises everything that later generations depend on.
  [[nodiscard]] std::string save() const;
  void restore(const std::string& bytes);

 private:
  [[nodiscard]] Networks centre() const;

  EvolutionSettings settings_;
  Networks average_;
  std::map<std::string, std::unique_ptr<TorchNetwork>> networks_;
};

}  // namespace fedsched
