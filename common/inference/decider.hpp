// The parts named `imported` put each decision to a Decider: a network that was trained outside fedsched or,
// in `fedsched env`, the program that trains it. Both see the same Choice.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>

#include "common/inference/model.hpp"
#include "common/inference/q_values.hpp"

namespace fedsched {

/// The name of the four parts and of their model's method. A model has a network for any of them.
inline constexpr const char* kImported = "imported";

/// No feature of a Choice is further from 0.
inline constexpr double kLargestFeature = 4;

/// A ChoiceLayout says what a part's Choice holds: up to `rows` rows of features, and a flag for each action.
/// With as many rows as actions, each row describes its action.
struct ChoiceLayout {
  FeatureSet features;
  std::span<const char* const> columns;
  std::size_t rows = 0;
  std::size_t actions = 0;
};

/// Appends features to a Choice's state, each held within `kLargestFeature`.
void add_features(std::vector<float>& state, std::initializer_list<double> features);

class Decider {
 public:
  virtual ~Decider() = default;

  /// Returns an allowed action: `usual`, a heuristic's, if it has no valid one of its own.
  virtual std::size_t decide(const Choice& choice, std::size_t usual) = 0;
  /// Whether a model's output has been unusable.
  [[nodiscard]] virtual bool fell_back() const { return false; }
};

/// Takes the allowed action that the model's network values highest. That network maps either one row to one
/// value, or all rows, padded with zeros, to a value for each action. Throws InputError if it does neither.
std::shared_ptr<Decider> make_network_decider(const Model& model, const ChoiceLayout& layout);

}  // namespace fedsched
