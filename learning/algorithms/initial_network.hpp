// A network that is trained by gradients starts from the random weights made here.
#pragma once

#include <cmath>
#include <vector>

#include "common/base/random.hpp"
#include "common/inference/network.hpp"

namespace fedsched {

/// Random weights (He's scheme) for layers of these widths, from the input to the output. The last layer's
/// are multiplied by `head_scale`: a small one makes a new network nearly indifferent.
inline Network initial_network(const std::vector<std::size_t>& widths, double head_scale, Random& random) {
  Network network;
  for (std::size_t i = 1; i < widths.size(); ++i) {
    Layer layer{widths[i - 1], widths[i], std::vector<float>(widths[i - 1] * widths[i]),
                std::vector<float>(widths[i])};
    const double scale =
        std::sqrt(2 / static_cast<double>(layer.inputs)) * (i + 1 == widths.size() ? head_scale : 1);
    for (float& weight : layer.weights) weight = static_cast<float>(scale * random.normal());
    network.layers.push_back(std::move(layer));
  }
  return network;
}

}  // namespace fedsched
