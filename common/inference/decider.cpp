#include "common/inference/decider.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/inference/inference.hpp"

namespace fedsched {
namespace {

class NetworkDecider final : public Decider {
 public:
  explicit NetworkDecider(Network network) : network_(std::move(network)) {}

  std::size_t decide(const Choice& choice, std::size_t usual) override {
    padded_ = choice.state;
    padded_.resize(std::max(padded_.size(), network_.inputs()));
    const std::span<const float> values = inference_.run(network_, padded_);
    if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
      return best_allowed_action(values, choice.allowed);
    fell_back_ = true;
    return usual;
  }

  [[nodiscard]] bool fell_back() const override { return fell_back_; }

 private:
  Network network_;
  Inference inference_;
  std::vector<float> padded_;
  bool fell_back_ = false;
};

}  // namespace

void add_features(std::vector<float>& state, std::initializer_list<double> features) {
  for (const double value : features)
    state.push_back(static_cast<float>(std::clamp(value, -kLargestFeature, kLargestFeature)));
}

std::shared_ptr<Decider> make_network_decider(const Model& model, const ChoiceLayout& layout) {
  if (!model.networks.contains(layout.features.network))
    throw InputError(fmt::format(
        "{}: the model has no network for the part {}; give `fedsched model import` its weights too",
        model.source, layout.features.network));
  const Network& network = model.network(layout.features);
  const std::size_t width = layout.columns.size();
  const bool may_score_rows = layout.rows == layout.actions;
  const auto maps = [&](std::size_t inputs, std::size_t outputs) {
    return network.inputs() == inputs && network.outputs() == outputs;
  };
  if (maps(layout.rows * width, layout.actions) || (may_score_rows && maps(width, 1)))
    return std::make_shared<NetworkDecider>(network);
  throw InputError(fmt::format(
      "{}: the network '{}' has {} inputs and {} outputs, and here it needs {} and {}{}; train it in "
      "`fedsched env` on a federation like this one",
      model.source, layout.features.network, network.inputs(), network.outputs(), layout.rows * width,
      layout.actions, may_score_rows ? fmt::format(", or {} and 1 to score each row", width) : ""));
}

}  // namespace fedsched
