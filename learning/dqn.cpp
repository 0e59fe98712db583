#include "learning/dqn.hpp"

#include "global/policies/rlsk.hpp"
#include "learning/initial_network.hpp"
#include "learning/torch_network.hpp"
#include "transport/wire.hpp"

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
  const Network initial =
      initial_network({settings.inputs, settings.hidden, settings.hidden, settings.actions}, 0.01, random);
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
  for (std::size_t i = 0; i < settings_.batch; ++i) {
    const Transition& sample = memory_[random.below(memory_.size())];
    states.insert(states.end(), sample.state.begin(), sample.state.end());
    next_states.insert(next_states.end(), sample.next_state.begin(), sample.next_state.end());
    allowed.insert(allowed.end(), sample.next_allowed.begin(), sample.next_allowed.end());
    actions.push_back(sample.action);
    rewards.push_back(sample.reward);
    discounts.push_back(sample.discount);
  }
  const auto rows = [&](const auto& values) {
    return to_tensor(values, {static_cast<std::int64_t>(settings_.batch), -1});
  };

  torch::Tensor wanted;
  {
    // The online network picks the next action, among the allowed ones, and the target network values it.
    const torch::NoGradGuard no_gradients;
    const torch::Tensor next = rows(next_states);
    const torch::Tensor best = online_->forward(next).masked_fill(rows(allowed) == 0, -1e30).argmax(1, true);
    wanted = rows(rewards) + rows(discounts) * target_->forward(next).gather(1, best);
  }
  const torch::Tensor loss =
      torch::huber_loss(online_->forward(rows(states)).gather(1, rows(actions)), wanted);
  online_->descend(loss, settings_.max_gradient_norm);
  if (++updates_ % settings_.target_period == 0)
    target_ = std::make_unique<TorchNetwork>(online_->network(), 0);
  return loss.item<double>();
}

Network Dqn::network() const { return online_->network(); }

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

std::size_t explore(std::span<const float> values, const std::vector<bool>& allowed, double epsilon,
                    Random& random) {
  if (random.uniform() >= epsilon) return best_allowed_action(values, allowed);
  std::vector<float> noise(allowed.size());
  for (float& value : noise) value = static_cast<float>(random.uniform());
  return best_allowed_action(noise, allowed);
}

}  // namespace fedsched
