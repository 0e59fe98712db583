// This learner trains `ppo`: a policy service learns over the episodes, as it would beside a live federation.
#include "learning/methods/learner.hpp"
#include "learning/service/policy_service.hpp"
#include "local/policies/ppo.hpp"

namespace fedsched {
namespace {

class PpoLearner final : public Learner {
 public:
  explicit PpoLearner(std::uint64_t seed) : service_(std::make_shared<PolicyService>(seed)) {}

  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts parts, std::uint64_t seed,
                      const LogSink& sink) override {
    service_->reseed(seed);
    parts.service = [&] { return link_to(service_); };
    parts.placer = [&](ClusterId cluster, std::size_t nodes) {
      return make_served_ppo_placer({derive_seed(seed, "place", cluster), 0, {}, nodes, kSecond});
    };
    const double reward = evaluate(episodes.training(number), parts, sink);
    service_->learn_the_rest();
    return {reward, service_->diagnostics().values()};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override { return PpoDiagnostics::names(); }

  /// The lower bound divided by the mean completion time, so 1 is perfect. It only draws the curve: the
  /// service never sees it.
  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    const Metrics metrics = measure(episode, parts, sink);
    return metrics.mean_jct > 0 ? metrics.bounds.mean_jct / metrics.mean_jct : 1;
  }

  [[nodiscard]] Model model() const override { return service_->latest_model(); }
  [[nodiscard]] std::string save() const override { return service_->save(); }
  void restore(const std::string& bytes) override { service_->restore(bytes); }

 private:
  std::shared_ptr<PolicyService> service_;
};

}  // namespace

std::unique_ptr<Learner> make_ppo_learner(std::uint64_t seed) { return std::make_unique<PpoLearner>(seed); }

}  // namespace fedsched
