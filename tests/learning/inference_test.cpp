// This test checks the agents' inference against libtorch's.
#include "common/inference/inference.hpp"

#include <gtest/gtest.h>

#include "learning/algorithms/initial_network.hpp"
#include "learning/algorithms/torch_network.hpp"
#include "tests/learning/saved_form.hpp"

namespace fedsched {

std::string saved_form(const Network& network) { return TorchNetwork(network, 1e-3).save(); }

namespace {

TEST(Inference, GivesTheOutputsOfLibtorchForAnyShapeAndBatch) {
  Random random(1);
  for (const std::vector<std::size_t>& widths :
       {std::vector<std::size_t>{9, 32, 32, 1}, {16, 64, 64, 5}, {3, 7, 19, 2}, {1, 1}}) {
    Network network = initial_network(widths, 1, random);
    for (Layer& layer : network.layers) {
      for (float& bias : layer.biases) bias = static_cast<float>(random.normal());
    }
    const TorchNetwork trainable(network, 0);
    ASSERT_TRUE(trainable.network() == network);
    for (const std::int64_t batch : {1, 3, 17, 64}) {
      std::vector<float> rows(static_cast<std::size_t>(batch) * widths.front());
      for (float& value : rows) value = static_cast<float>(random.normal());
      Inference inference;
      const std::span<const float> outputs = inference.run(network, rows);
      EXPECT_TRUE(torch::allclose(to_tensor(std::vector(outputs.begin(), outputs.end()), {batch, -1}),
                                  trainable.forward(to_tensor(rows, {batch, -1})), 1e-4, 1e-5));
    }
  }
}

}  // namespace
}  // namespace fedsched
