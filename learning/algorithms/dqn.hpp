#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/base/random.hpp"
#include "common/inference/network.hpp"

namespace fedsched {

class TorchNetwork;

struct DqnSettings {
  std::size_t inputs = 0;
  /// Outputs for each row of a state.
  std::size_t actions = 0;
  std::size_t hidden = 64;
  std::size_t hidden_layers = 2;
  /// Learns the state's value as one more output, which each action's own is added to. Where actions differ
  /// little, they then share their errors, and those cancel in a choice.
  bool dueling = false;
  double learning_rate = 5e-4;
  std::size_t batch = 128;
  /// Transitions kept for replay.
  std::size_t memory = 30'000;
  /// Updates between copies to the target network.
  std::size_t target_period = 100;
  double max_gradient_norm = 1;
};

/// A state is one row with an output for each action or, where the candidates vary in number, a row with one
/// output for each. `state` is the row of the action that was taken, and `action` its output.
struct Transition {
  std::vector<float> state;
  std::uint32_t action = 0;
  float reward = 0;
  /// What the next state's value is multiplied by: by the time that passed, or 0 at a true end.
  float discount = 0;
  std::vector<float> next_state;
  /// For each output of each row. At least one, unless the discount is 0.
  std::vector<bool> next_allowed;
};

/// Double DQN with experience replay, a target network and masked actions. For one thread.
class Dqn {
 public:
  Dqn(const DqnSettings& settings, std::uint64_t seed);
  ~Dqn();

  /// Forgets the oldest once the memory is full.
  void remember(Transition transition);
  /// Takes gradient steps on batches from the memory, and returns their mean loss. With no memory it does
  /// nothing.
  double update(std::size_t steps, Random& random);

  /// Maps a state to each action's value.
  [[nodiscard]] Network network() const;

  /// All that later updates depend on.
  [[nodiscard]] std::string save() const;
  void restore(const std::string& bytes);

 private:
  double step(Random& random);

  DqnSettings settings_;
  std::unique_ptr<TorchNetwork> online_;
  std::unique_ptr<TorchNetwork> target_;
  std::vector<Transition> memory_;
  std::uint64_t remembered_ = 0;
  std::uint64_t updates_ = 0;
};

/// Falls from 1, to 1/e after `decay` episodes, and never below 0.05. Episodes count from 1.
double exploration_rate(std::int64_t episode, double decay);

/// With probability `epsilon` any allowed action, else the best allowed one.
std::size_t explore(std::span<const float> values, const std::vector<bool>& allowed, double epsilon,
                    Random& random);

}  // namespace fedsched
