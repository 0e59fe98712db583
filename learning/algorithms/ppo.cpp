#include "learning/algorithms/ppo.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learning/algorithms/initial_network.hpp"
#include "learning/algorithms/torch_network.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {
namespace {

/// The offset of the candidates that pad a batch: their probability is exactly 0.
constexpr float kMasked = -1e9F;

struct Moments {
  double mean = 0;
  double variance = 0;
};

template <class Item>
Moments moments_of(const std::vector<Item>& items, float Item::* field) {
  const auto count = static_cast<double>(items.size());
  Moments moments;
  for (const Item& item : items) moments.mean += item.*field / count;
  for (const Item& item : items) moments.variance += std::pow(item.*field - moments.mean, 2) / count;
  return moments;
}

std::vector<float> mean_features(const PpoStep& step) {
  const std::size_t count = step.offsets.size();
  std::vector<float> mean(step.features.size() / count);
  for (std::size_t i = 0; i < step.features.size(); ++i)
    mean[i % mean.size()] += step.features[i] / static_cast<float>(count);
  return mean;
}

}  // namespace

struct Ppo::Sample {
  const PpoStep* step;
  float advantage;
  float value_target;
};

std::vector<float> estimate_advantages(const std::vector<PpoStep>& steps, std::span<const float> values,
                                       double lambda) {
  std::vector<float> advantages(steps.size() - 1);
  float later = 0;
  for (std::size_t i = advantages.size(); i-- > 0;) {
    const float td_error = steps[i].reward + (steps[i].discount * values[i + 1]) - values[i];
    advantages[i] = later = td_error + (steps[i].discount * static_cast<float>(lambda) * later);
  }
  return advantages;
}

Ppo::Ppo(const PpoSettings& settings, std::uint64_t seed) : settings_(settings) {
  Random random(seed);
  const std::vector<std::size_t> widths = {settings.features, settings.hidden, settings.hidden, 1};
  acting_ = initial_network(widths, 0.01, random);
  actor_ = std::make_unique<TorchNetwork>(acting_, settings.learning_rate);
  critic_ = std::make_unique<TorchNetwork>(initial_network(widths, 0.1, random), settings.learning_rate);
}

Ppo::~Ppo() = default;

std::vector<double> Ppo::probabilities(const PpoStep& step) {
  const std::span<const float> outputs = inference_.run(acting_, step.features);
  std::vector<double> weights(outputs.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] = (settings_.gain / (1 + std::exp(-outputs[i]))) + step.offsets[i];
  const double highest = std::ranges::max(weights);
  for (double& weight : weights) weight = std::exp(weight - highest);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

void Ppo::record_log_probability(PpoStep& step) {
  step.log_probability = static_cast<float>(std::log(std::max(probabilities(step)[step.action], 1e-30)));
}

void Ppo::act(PpoStep& step, Random& random) {
  const std::vector<double> weights = probabilities(step);
  double draw = random.uniform();
  for (step.action = 0; step.action + 1 < weights.size() && draw >= weights[step.action]; ++step.action) {
    draw -= weights[step.action];
  }
  step.log_probability = static_cast<float>(std::log(weights[step.action]));
}

std::vector<Ppo::Sample> Ppo::samples_of(const std::vector<std::vector<PpoStep>>& trajectories) {
  const Network critic = critic_->network();
  std::vector<Sample> samples;
  for (const std::vector<PpoStep>& steps : trajectories) {
    if (steps.empty()) continue;
    std::vector<float> values;
    values.reserve(steps.size());
    for (const PpoStep& step : steps) values.push_back(inference_.run(critic, mean_features(step))[0]);
    const std::vector<float> advantages = estimate_advantages(steps, values, settings_.gae_lambda);
    for (std::size_t i = 0; i < advantages.size(); ++i)
      samples.push_back({&steps[i], advantages[i], advantages[i] + values[i]});
  }
  return samples;
}

PpoDiagnostics Ppo::update(const std::vector<std::vector<PpoStep>>& trajectories, Random& random) {
  std::vector<Sample> samples = samples_of(trajectories);
  if (samples.empty()) return {};
  PpoDiagnostics mean;
  const Moments spread = moments_of(samples, &Sample::advantage);
  mean.explained_variance =
      1 - (spread.variance / (moments_of(samples, &Sample::value_target).variance + 1e-12));
  for (Sample& sample : samples) {
    sample.advantage =
        static_cast<float>((sample.advantage - spread.mean) / (std::sqrt(spread.variance) + 1e-8));
  }
  random.shuffle(samples);
  samples.resize(std::min(samples.size(), settings_.most_steps));

  for (std::size_t epoch = 0; epoch < settings_.epochs; ++epoch) {
    random.shuffle(samples);
    for (std::size_t first = 0; first < samples.size(); first += settings_.batch) {
      const std::size_t count = std::min(settings_.batch, samples.size() - first);
      const PpoDiagnostics batch = learn(std::span(samples).subspan(first, count));
      const double weight =
          static_cast<double>(count) / static_cast<double>(samples.size() * settings_.epochs);
      mean.kl += weight * batch.kl;
      mean.clip_fraction += weight * batch.clip_fraction;
      mean.entropy += weight * batch.entropy;
    }
  }
  acting_ = actor_->network();
  return mean;
}

PpoDiagnostics Ppo::learn(std::span<const Sample> samples) {
  std::size_t widest = 0;
  for (const Sample& sample : samples) widest = std::max(widest, sample.step->offsets.size());
  std::vector<float> features;
  std::vector<float> offsets;
  std::vector<float> states;
  std::vector<float> scalars;
  std::vector<std::int64_t> actions;
  for (const Sample& sample : samples) {
    actions.push_back(static_cast<std::int64_t>(sample.step->action));
    features.insert(features.end(), sample.step->features.begin(), sample.step->features.end());
    features.resize(actions.size() * widest * settings_.features, 0);
    offsets.insert(offsets.end(), sample.step->offsets.begin(), sample.step->offsets.end());
    offsets.resize(actions.size() * widest, kMasked);
    std::ranges::copy(mean_features(*sample.step), std::back_inserter(states));
    scalars.insert(scalars.end(), {sample.step->log_probability, sample.advantage, sample.value_target});
  }
  const auto rows = [&](const auto& values) { return to_tensor(values, {std::ssize(samples), -1}); };
  const std::vector<torch::Tensor> columns = rows(scalars).split(1, 1);
  const torch::Tensor& old_log_probability = columns[0];
  const torch::Tensor& advantage = columns[1];
  const torch::Tensor& value_target = columns[2];

  const torch::Tensor outputs =
      actor_->forward(to_tensor(features, {-1, static_cast<std::int64_t>(settings_.features)}));
  const torch::Tensor log_probabilities = torch::log_softmax(
      settings_.gain * torch::sigmoid(outputs).view({std::ssize(samples), -1}) + rows(offsets), 1);
  const torch::Tensor log_ratio = log_probabilities.gather(1, rows(actions)) - old_log_probability;
  const torch::Tensor ratio = log_ratio.exp();
  const torch::Tensor entropy = -(log_probabilities.exp() * log_probabilities).sum(1).mean();
  const torch::Tensor surrogate =
      torch::min(ratio * advantage, ratio.clamp(1 - settings_.clip, 1 + settings_.clip) * advantage).mean();
  const torch::Tensor drift = outputs.view_as(log_probabilities).gather(1, rows(actions)).square().mean();
  actor_->descend(-surrogate - settings_.entropy_bonus * entropy + settings_.output_penalty * drift,
                  settings_.max_gradient_norm);
  critic_->descend(torch::mse_loss(critic_->forward(rows(states)), value_target),
                   settings_.max_gradient_norm);

  return {.kl = (ratio - 1 - log_ratio).mean().item<double>(),
          .clip_fraction = ((ratio - 1).abs() > settings_.clip).to(torch::kFloat).mean().item<double>(),
          .entropy = entropy.item<double>()};
}

std::string Ppo::save() const { return pack(std::vector{actor_->save(), critic_->save()}); }

void Ppo::restore(const std::string& bytes) {
  const auto parts = unpack<std::vector<std::string>>(bytes);
  actor_->restore(parts.at(0));
  critic_->restore(parts.at(1));
  acting_ = actor_->network();
}

}  // namespace fedsched
