#pragma once

#include <span>
#include <vector>

#include "common/inference/network.hpp"

namespace fedsched {

/// The widths of vector, in floats, that this processor can infer with, widest first. Each gives the same
/// outputs to the last bit, so a model makes the same decisions everywhere.
const std::vector<std::size_t>& vector_widths();

/// Runs networks without libtorch. It keeps its buffers between calls, so use one for each thread.
class Inference {
 public:
  /// `width` is one of `vector_widths()`.
  explicit Inference(std::size_t width = vector_widths().front());

  /// `rows` holds any number of inputs end to end. The outputs are laid out alike, and last until the next
  /// call. A row's outputs do not depend on the other rows.
  std::span<const float> run(const Network& network, std::span<const float> rows);

 private:
  std::size_t width_;
  std::vector<float> scratch_;
  std::vector<float> outputs_;
};

}  // namespace fedsched
