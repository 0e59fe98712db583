// Dqn trains a Q-network by deep Q-learning. The methods rlsk, drs and hierrl share it.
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
  /// Learns the state's value as one more output, to which each action's advantage is added. Where actions
  /// differ little, they then share their errors, which cancel in a choice.
  bool dueling = false;
  double learning_rate = 5e-4;
  std::size_t batch = 128;
  /// Transitions kept for replay.
  std::size_t memory = 30'000;
  /// Updates between copies to the target network.
  std::size_t target_period = 100;
  double max_gradient_norm = 1;
};

/// A Transition is one step of experience. A state is one row with an output for each action or, where the
/// candidates vary in number, a row with one output for each candidate. `state` is the row of the action that
/// was taken, and `action` its output.
struct Transition {
  std::vector<float> state;
  std::uint32_t action = 0;
  float reward = 0;
  /// The factor on the next state's value. It may depend on the time that passed, and is 0 at a terminal
  /// state.
  float discount = 0;
  std::vector<float> next_state;
  /// Whether each output of each row of the next state is allowed. At least one must be, unless the discount
  /// is 0.
  std::vector<bool> next_allowed;
};

/// Double DQN with experience replay, a target network and masked actions. Only one thread may use it.
class Dqn {
 public:
  Dqn(const DqnSettings& settings, std::uint64_t seed);
  ~Dqn();

  /// Adds to the replay memory, and drops the oldest transition once the memory is full.
  void remember(Transition transition);
  /// Takes gradient steps on batches from the memory, and returns their mean loss. With no memory it does
  /// nothing.
  double update(std::size_t steps, Random& random);

  /// The online network, which maps a state to each action's value.
  [[nodiscard]] Network network() const;

  /// Serialises everything that later updates depend on.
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

/// Epsilon, which falls from 1 to 1/e after `decay` episodes, and never below 0.05. Episodes count from 1.
double exploration_rate(std::int64_t episode, double decay);

/// Epsilon-greedy: returns a random allowed action with probability `epsilon`, and otherwise the best allowed
/// one.
std::size_t explore(std::span<const float> values, const std::vector<bool>& allowed, double epsilon,
                    Random& random);

}  // namespace fedsched
