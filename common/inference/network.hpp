// A Network holds the weights of a small neural network as plain data, which training and inference share.
#pragma once

#include <cstddef>
#include <vector>

namespace fedsched {

/// A fully connected layer.
struct Layer {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  /// `inputs` rows of `outputs` values.
  std::vector<float> weights;
  std::vector<float> biases;

  friend bool operator==(const Layer&, const Layer&) = default;
};

/// A multilayer perceptron with a ReLU after every layer but the last.
struct Network {
  std::vector<Layer> layers;

  [[nodiscard]] std::size_t inputs() const { return layers.front().inputs; }
  [[nodiscard]] std::size_t outputs() const { return layers.back().outputs; }
  /// Whether the network has layers, their sizes agree and every value is finite.
  [[nodiscard]] bool well_formed() const;
  friend bool operator==(const Network&, const Network&) = default;
};

}  // namespace fedsched
