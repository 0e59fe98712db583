#include "learning/service/policy_service.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "local/policies/ppo.hpp"
#include "transport/codec/msgpack_io.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kFeatures = std::tuple_size_v<PpoFeatures>;
/// An agent takes the highest blended score. With Gumbel noise of this size, that is a draw with
/// probabilities that follow exp(blended score / this), which is the policy that PPO improves. It is small,
/// so that a new service does about as well as `weighted`.
constexpr double kTemperature = 0.035;
constexpr float kRewardScale = 10;
constexpr std::size_t kOutcomesPerUpdate = 256;
/// When batches come faster than they are learned, later outcomes are dropped.
constexpr std::size_t kMostOutcomes = 16 * kOutcomesPerUpdate;
constexpr std::size_t kMostCandidates = 256;

bool is_valid(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::abs(value) <= 1000; });
}

bool is_valid(const PlacementOutcome& outcome) {
  const std::size_t count = outcome.weighted.size();
  return outcome.chosen < count && count <= kMostCandidates && outcome.features.size() == count * kFeatures &&
         is_valid(outcome.features) && is_valid(outcome.weighted) && is_valid({&outcome.reward, 1});
}

class DirectLink final : public ScoreLink {
 public:
  explicit DirectLink(std::shared_ptr<PolicyService> service) : service_(std::move(service)) {}

  std::optional<std::vector<float>> ask(const ScoreQuery& query) override {
    if (const auto batch = service_->take_batch()) {
      service_->learn(*batch);
      service_->publish();
    }
    return service_->answer(query);
  }

 private:
  std::shared_ptr<PolicyService> service_;
};

}  // namespace

PolicyService::PolicyService(std::uint64_t seed)
    : ppo_({.features = kFeatures,
            .gain = kPpoLearnedShare / kTemperature,
            .learning_rate = 5e-3,
            .batch = 64},
           derive_seed(seed, "weights")),
      learning_random_(derive_seed(seed, "lessons")),
      actor_(ppo_.actor()),
      noise_(derive_seed(seed, "noise")) {}

std::vector<float> PolicyService::answer(const ScoreQuery& query) {
  if (query.features.empty() || query.features.size() % kFeatures != 0 || !is_valid(query.features) ||
      !std::ranges::all_of(query.outcomes, [](const PlacementOutcome& outcome) { return is_valid(outcome); }))
    throw ProtocolError("a request needs 9 shares for each node, and outcomes that name one of their nodes");
  for (const PlacementOutcome& outcome : query.outcomes) {
    if (outcomes_.size() < kMostOutcomes) outcomes_.push_back(outcome);
  }
  const double noise = kTemperature / kPpoLearnedShare;
  std::vector<float> scores;
  for (const float output : inference_.run(actor_, query.features)) {
    const double gumbel = -std::log(-std::log(noise_.uniform(1e-12, 1)));
    scores.push_back(static_cast<float>(std::clamp(ppo_learned_score(output) + (gumbel * noise), 0.0, 1.0)));
  }
  return scores;
}

std::optional<std::vector<PlacementOutcome>> PolicyService::take_batch() {
  if (outcomes_.size() < kOutcomesPerUpdate) return std::nullopt;
  return std::exchange(outcomes_, {});
}

// Outcomes come from many agents in any order, so each stands alone, with no discount to the next. Those that
// `weighted` chose count as if the actor had.
void PolicyService::learn(const std::vector<PlacementOutcome>& batch) {
  std::vector<PpoStep> steps;
  for (const PlacementOutcome& outcome : batch) {
    PpoStep& step = steps.emplace_back(
        PpoStep{outcome.features, outcome.weighted, outcome.chosen, 0, kRewardScale * outcome.reward, 0});
    for (float& offset : step.offsets) offset *= static_cast<float>((1 - kPpoLearnedShare) / kTemperature);
    ppo_.record_log_probability(step);
  }
  diagnostics_ = ppo_.update({steps}, learning_random_);
}

void PolicyService::reseed(std::uint64_t seed) {
  learning_random_ = Random(derive_seed(seed, "lessons"));
  noise_ = Random(derive_seed(seed, "noise"));
}

void PolicyService::learn_the_rest() {
  learn(std::exchange(outcomes_, {}));
  publish();
}

Model PolicyService::latest_model() const { return make_model("ppo", kPpoFeatureSet, ppo_.actor()); }

void PolicyService::restore(const std::string& bytes) {
  ppo_.restore(bytes);
  publish();
}

std::shared_ptr<ScoreLink> link_to(std::shared_ptr<PolicyService> service) {
  return std::make_shared<DirectLink>(std::move(service));
}

}  // namespace fedsched
