#include "learning/algorithms/dqn.hpp"

#include <numeric>

#include "common/inference/q_values.hpp"
#include "learning/algorithms/initial_network.hpp"
#include "learning/algorithms/torch_network.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {

struct DqnState {
  std::string online;
  std::string target;
  std::vector<Transition> memory;
  std::uint64_t remembered = 0;
  std::uint64_t updates = 0;
};
template <>
inline constexpr auto kWireFields<DqnState> =
    std::tuple{WireField{"online", &DqnState::online}, WireField{"target", &DqnState::target},
               WireField{"memory", &DqnState::memory}, WireField{"remembered", &DqnState::remembered},
               WireField{"updates", &DqnState::updates}};
template <>
inline constexpr auto kWireFields<Transition> =
    std::tuple{WireField{"state", &Transition::state},     WireField{"action", &Transition::action},
               WireField{"reward", &Transition::reward},   WireField{"discount", &Transition::discount},
               WireField{"next", &Transition::next_state}, WireField{"allowed", &Transition::next_allowed}};

Dqn::Dqn(const DqnSettings& settings, std::uint64_t seed) : settings_(settings) {
  Random random(seed);
  std::vector<std::size_t> widths(settings.hidden_layers + 2, settings.hidden);
  widths.front() = settings.inputs;
  widths.back() = settings.actions + (settings.dueling ? 1 : 0);
  const Network initial = initial_network(widths, 0.01, random);
  online_ = std::make_unique<TorchNetwork>(initial, settings.learning_rate);
  target_ = std::make_unique<TorchNetwork>(initial, 0);
}

Dqn::~Dqn() = default;

void Dqn::remember(Transition transition) {
  if (memory_.size() < settings_.memory) memory_.emplace_back();
  memory_[remembered_++ % settings_.memory] = std::move(transition);
}

double Dqn::update(std::size_t steps, Random& random) {
  double loss = 0;
  for (std::size_t i = 0; i < steps && !memory_.empty(); ++i)
    loss += step(random) / static_cast<double>(steps);
  return loss;
}

double Dqn::step(Random& random) {
  std::vector<float> states;
  std::vector<float> next_states;
  std::vector<float> rewards;
  std::vector<float> discounts;
  std::vector<std::int64_t> actions;
  std::vector<std::uint8_t> allowed;
  std::vector<const Transition*> samples(settings_.batch);
  std::size_t widest = 1;
  for (const Transition*& sample : samples) {
    sample = &memory_[random.below(memory_.size())];
    widest = std::max(widest, sample->next_state.size() / settings_.inputs);
  }
  for (const Transition* const drawn : samples) {
    const Transition& sample = *drawn;
    states.insert(states.end(), sample.state.begin(), sample.state.end());
    next_states.insert(next_states.end(), sample.next_state.begin(), sample.next_state.end());
    allowed.insert(allowed.end(), sample.next_allowed.begin(), sample.next_allowed.end());
    actions.push_back(sample.action);
    // Rows that pad a state are not allowed.
    next_states.resize(actions.size() * widest * settings_.inputs);
    allowed.resize(actions.size() * widest * settings_.actions);
    rewards.push_back(sample.reward);
    discounts.push_back(sample.discount);
  }
  const auto rows = [&](const auto& values) {
    return to_tensor(values, {static_cast<std::int64_t>(settings_.batch), -1});
  };

  const auto action_values = [&](const TorchNetwork& network, const torch::Tensor& inputs) {
    torch::Tensor outputs = network.forward(inputs);
    if (!settings_.dueling) return outputs;
    const torch::Tensor advantages = outputs.slice(1, 0, -1);
    return advantages - advantages.mean(1, true) + outputs.slice(1, -1);
  };

  torch::Tensor wanted;
  {
    // The online network picks the next action, among the allowed ones, and the target network values it.
    const torch::NoGradGuard no_gradients;
    const torch::Tensor next = to_tensor(next_states, {-1, static_cast<std::int64_t>(settings_.inputs)});
    const auto values = [&](const TorchNetwork& network) {
      return action_values(network, next).reshape({std::ssize(samples), -1});
    };
    const torch::Tensor best = values(*online_).masked_fill(rows(allowed) == 0, -1e30).argmax(1, true);
    wanted = rows(rewards) + rows(discounts) * values(*target_).gather(1, best);
  }
  const torch::Tensor loss =
      torch::huber_loss(action_values(*online_, rows(states)).gather(1, rows(actions)), wanted);
  online_->descend(loss, settings_.max_gradient_norm);
  if (++updates_ % settings_.target_period == 0)
    target_ = std::make_unique<TorchNetwork>(online_->network(), 0);
  return loss.item<double>();
}

Network Dqn::network() const {
  Network network = online_->network();
  if (!settings_.dueling) return network;
  const auto fold = [&](const std::vector<float>& values) {
    std::vector<float> folded;
    for (std::span<const float> rest = values; !rest.empty(); rest = rest.subspan(settings_.actions + 1)) {
      const std::span<const float> own = rest.first(settings_.actions);
      const float shared =
          rest[own.size()] - (std::accumulate(own.begin(), own.end(), 0.0F) / static_cast<float>(own.size()));
      for (const float value : own) folded.push_back(value + shared);
    }
    return folded;
  };
  Layer& last = network.layers.back();
  last = {last.inputs, settings_.actions, fold(last.weights), fold(last.biases)};
  return network;
}

std::string Dqn::save() const {
  return pack(DqnState{online_->save(), target_->save(), memory_, remembered_, updates_});
}

void Dqn::restore(const std::string& bytes) {
  auto state = unpack<DqnState>(bytes);
  online_->restore(state.online);
  target_->restore(state.target);
  memory_ = std::move(state.memory);
  remembered_ = state.remembered;
  updates_ = state.updates;
}

double exploration_rate(std::int64_t episode, double decay) {
  return std::max(0.05, std::exp(-static_cast<double>(episode - 1) / decay));
}

std::size_t explore(std::span<const float> values, const std::vector<bool>& allowed, double epsilon,
                    Random& random) {
  return random.uniform() < epsilon ? random_allowed_action(allowed, random)
                                    : best_allowed_action(values, allowed);
}

}  // namespace fedsched
