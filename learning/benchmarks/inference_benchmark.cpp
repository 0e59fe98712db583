// This benchmark times one forward pass of a small network over 64 candidates, with the agents' inference and
// with libtorch's.
#include <benchmark/benchmark.h>
#include <c10/core/InferenceMode.h>

#include "common/inference/inference.hpp"
#include "learning/algorithms/initial_network.hpp"
#include "learning/algorithms/torch_network.hpp"

namespace fedsched {
namespace {

constexpr std::int64_t kCandidates = 64;
constexpr std::int64_t kFeatures = 9;

struct Problem {
  explicit Problem(const benchmark::State& state) : rows(kCandidates * kFeatures) {
    Random random(1);
    const auto hidden = static_cast<std::size_t>(state.range(0));
    network = initial_network({kFeatures, hidden, hidden, 1}, 1, random);
    for (float& value : rows) value = static_cast<float>(random.uniform());
  }

  Network network;
  std::vector<float> rows;
};

void ours(benchmark::State& state) {
  const Problem problem(state);
  Inference inference;
  while (state.KeepRunning()) benchmark::DoNotOptimize(inference.run(problem.network, problem.rows).data());
}
BENCHMARK(ours)->Arg(32)->Arg(64);

/// At its best: without gradients, on one thread, and with the input already a tensor.
void libtorch(benchmark::State& state) {
  const Problem problem(state);
  const TorchNetwork network(problem.network, 0);
  const c10::InferenceMode only_inference;
  const torch::Tensor rows = to_tensor(problem.rows, {kCandidates, kFeatures});
  while (state.KeepRunning()) benchmark::DoNotOptimize(network.forward(rows).data_ptr());
}
BENCHMARK(libtorch)->Arg(32)->Arg(64);

}  // namespace
}  // namespace fedsched
