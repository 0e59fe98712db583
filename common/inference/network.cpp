#include "common/inference/network.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {

bool Network::well_formed() const {
  const auto finite = [](const std::vector<float>& values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  };
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[i];
    const bool sized = layer.inputs > 0 && layer.outputs > 0 && layer.biases.size() == layer.outputs &&
                       layer.inputs <= layer.weights.size() &&
                       layer.weights.size() == layer.inputs * layer.outputs;
    const bool joined = i == 0 || layers[i - 1].outputs == layer.inputs;
    if (!sized || !joined || !finite(layer.weights) || !finite(layer.biases)) return false;
  }
  return !layers.empty();
}

}  // namespace fedsched
