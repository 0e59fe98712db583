#pragma once

#include <optional>

#include "common/inference/model.hpp"
#include "learning/algorithms/ppo.hpp"
#include "transport/zmq/score_link.hpp"

namespace fedsched {

/// A PolicyService scores nodes for `ppo` and learns from the outcomes that agents report. It does no I/O.
///
/// `learn`, `latest_model` and `save` may run on one other thread while `answer` and `take_batch` go on.
class PolicyService {
 public:
  /// Starts with random weights.
  explicit PolicyService(std::uint64_t seed);

  /// Returns the learned scores, with a little noise, so that agents explore. Throws
  /// ProtocolError for a malformed query, of which it then keeps nothing.
  std::vector<float> answer(const ScoreQuery& query);
  /// Removes and returns the outcomes that have been reported, once there are enough for an update.
  std::optional<std::vector<PlacementOutcome>> take_batch();
  void learn(const std::vector<PlacementOutcome>& batch);
  /// These two begin and end an episode of training, which then depends on nothing but the weights and the
  /// seed.
  void reseed(std::uint64_t seed);
  void learn_the_rest();
  /// Makes `answer` use the weights of the latest update.
  void publish() { actor_ = ppo_.actor(); }

  /// The diagnostics of the latest update.
  [[nodiscard]] const PpoDiagnostics& diagnostics() const { return diagnostics_; }
  [[nodiscard]] Model latest_model() const;
  /// Serialises the weights in the form that `fedsched train` keeps for `ppo`.
  [[nodiscard]] std::string save() const { return ppo_.save(); }
  void restore(const std::string& bytes);

 private:
  Ppo ppo_;
  Random learning_random_;
  PpoDiagnostics diagnostics_;

  Network actor_;
  Inference inference_;
  Random noise_;
  std::vector<PlacementOutcome> outcomes_;
};

/// Links to a service in this process. The service learns before it answers, so a replay stays a function of
/// its seed.
std::shared_ptr<ScoreLink> link_to(std::shared_ptr<PolicyService> service);

}  // namespace fedsched
