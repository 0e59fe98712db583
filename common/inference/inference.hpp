// Inference runs a trained Network in plain C++, so that the agents can decide without libtorch.
#pragma once

#include <span>
#include <vector>

#include "common/inference/network.hpp"

namespace fedsched {

/// The SIMD vector widths, in floats, that this processor supports, widest first. Each width gives the same
/// outputs to the last bit, so a model makes the same decisions everywhere.
const std::vector<std::size_t>& vector_widths();

/// An Inference keeps its buffers between calls, so each thread needs its own.
class Inference {
 public:
  /// `width` is one of `vector_widths()`.
  explicit Inference(std::size_t width = vector_widths().front());

  /// `rows` holds any number of inputs end to end. The outputs are laid out the same way, and stay valid
  /// until the next call. A row's outputs do not depend on the other rows.
  std::span<const float> run(const Network& network, std::span<const float> rows);

 private:
  std::size_t width_;
  std::vector<float> scratch_;
  std::vector<float> outputs_;
};

}  // namespace fedsched
