// A TorchNetwork is the trainable form of a Network. This is the only header that includes libtorch; keep it
// out of other headers, since it takes long to compile.
#pragma once

#include <torch/optim/adam.h>
#include <torch/types.h>

#include <span>
#include <string>
#include <vector>

#include "common/inference/network.hpp"

namespace fedsched {

/// A tensor that owns a copy of the values. `torch::from_blob` neither copies nor checks the type.
template <class Value>
torch::Tensor to_tensor(const std::vector<Value>& values, torch::IntArrayRef shape) {
  return torch::tensor(torch::ArrayRef<Value>(values), torch::CppTypeToScalarType<Value>::value)
      .reshape(shape);
}

/// A Network whose weights libtorch trains with Adam.
class TorchNetwork {
 public:
  TorchNetwork(const Network& initial, double learning_rate);

  /// A row of outputs for each row of inputs.
  [[nodiscard]] torch::Tensor forward(torch::Tensor rows) const;
  /// Takes one step down the gradient of `loss`, whose norm is limited to `max_norm`.
  void descend(const torch::Tensor& loss, double max_norm);

  /// Takes one step down a gradient that was estimated elsewhere, and has this network's shape.
  void descend(const Network& gradient, double learning_rate);

  /// The weights now, for inference without libtorch.
  [[nodiscard]] Network network() const;
  /// The weights and Adam's state, as bytes.
  [[nodiscard]] std::string save() const;
  void restore(const std::string& bytes);

 private:
  /// Each layer's weights, then its biases.
  std::vector<torch::Tensor> parameters_;
  torch::optim::Adam optimizer_;
};

}  // namespace fedsched
