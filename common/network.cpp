#include "common/network.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

#include "common/error.hpp"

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

std::span<const float> Inference::run(const Network& network, std::span<const float> rows) {
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  require(rows.size() % network.inputs() == 0, "a network gets whole inputs");
  const std::size_t count = rows.size() / network.inputs();
  const auto index = [](std::size_t size) { return static_cast<Eigen::Index>(size); };
  for (const Layer& layer : network.layers) {
    next_.resize(count * layer.outputs);
    const Eigen::Map<const Matrix> input(rows.data(), index(count), index(layer.inputs));
    const Eigen::Map<const Matrix> weights(layer.weights.data(), index(layer.inputs), index(layer.outputs));
    const Eigen::Map<const Eigen::RowVectorXf> biases(layer.biases.data(), index(layer.outputs));
    Eigen::Map<Matrix> output(next_.data(), index(count), index(layer.outputs));
    output.rowwise() = biases;
    output.noalias() += input * weights;
    if (&layer != &network.layers.back()) output = output.cwiseMax(0.0F);
    std::swap(current_, next_);
    rows = current_;
  }
  return rows;
}

}  // namespace fedsched
