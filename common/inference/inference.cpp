// The forward pass is vectorised across candidates. Each lane of a vector holds one candidate, so every
// layer, down to a single output, uses whole vectors.
//
// A linear algebra library would fix its instruction set at compile time, and sum in an order that depends on
// it. Here the set is chosen at run time, and each output is the same sequence of multiplications and
// additions in every set.
#include "common/inference/inference.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "common/base/error.hpp"

namespace fedsched {
namespace {

/// The most candidates in a block, at any width.
constexpr std::size_t kLargestBlock = 64;
constexpr std::size_t kAlignment = 64;

struct Pass {
  const Network& network;
  const float* rows;
  float* outputs;
  std::size_t count;
  /// Two layers' values for one block, each as a run of candidates for every neuron.
  float* current;
  float* next;
};

/// A block of `Lanes` x `Vectors` candidates. `Tile` outputs are summed at a time, all in registers.
/// It is inlined into a function for one instruction set, and is compiled with that.
template <std::size_t Lanes, std::size_t Vectors, std::size_t Tile>
struct Block {
  static constexpr std::size_t kSize = Lanes * Vectors;
  // NOLINTNEXTLINE(modernize-use-using): GCC drops a dependent vector size from an alias
  typedef float Vector __attribute__((vector_size(Lanes * sizeof(float))));

  template <std::size_t Outputs>
  [[gnu::always_inline]] static void sum(const Layer& layer, std::size_t first, bool relu, const float* in,
                                         float* out) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would drop the vector size too
    Vector sums[Outputs * Vectors];
#pragma GCC unroll 16
    for (std::size_t at = 0; at < Outputs * Vectors; ++at)
      sums[at] = Vector{} + layer.biases[first + (at / Vectors)];
    const float* weights = &layer.weights[first];
    for (std::size_t i = 0; i < layer.inputs; ++i, in += kSize, weights += layer.outputs) {
#pragma GCC unroll 16
      for (std::size_t at = 0; at < Outputs * Vectors; ++at) {
        Vector values;
        std::memcpy(&values, in + (at % Vectors * Lanes), sizeof values);
        sums[at] += values * weights[at / Vectors];
      }
    }
#pragma GCC unroll 16
    for (std::size_t at = 0; at < Outputs * Vectors; ++at) {
      const Vector values = relu ? (sums[at] < 0 ? Vector{} : sums[at]) : sums[at];
      std::memcpy(out + (first * kSize) + (at * Lanes), &values, sizeof values);
    }
  }

  /// Computes the next block of the pass and advances past it. Lanes beyond the last row get zeros.
  [[gnu::always_inline]] static void run(Pass& pass) {
    const std::size_t count = std::min(pass.count, kSize);
    const std::size_t inputs = pass.network.inputs();
    const std::size_t outputs = pass.network.outputs();
    if (count < kSize) std::fill_n(pass.current, inputs * kSize, 0.0F);
    for (std::size_t i = 0; i < inputs; ++i) {
#pragma GCC unroll 8
      for (std::size_t row = 0; row < count; ++row)
        pass.current[(i * kSize) + row] = pass.rows[(row * inputs) + i];
    }
    for (const Layer& layer : pass.network.layers) {
      const bool relu = &layer != &pass.network.layers.back();
      std::size_t first = 0;
      for (; first + Tile <= layer.outputs; first += Tile)
        sum<Tile>(layer, first, relu, pass.current, pass.next);
      for (; first < layer.outputs; ++first) sum<1>(layer, first, relu, pass.current, pass.next);
      std::swap(pass.current, pass.next);
    }
    for (std::size_t o = 0; o < outputs; ++o) {
      for (std::size_t row = 0; row < count; ++row)
        pass.outputs[(row * outputs) + o] = pass.current[(o * kSize) + row];
    }
    pass.rows += count * inputs;
    pass.outputs += count * outputs;
    pass.count -= count;
  }
};

template <std::size_t Lanes, std::size_t Vectors>
[[gnu::always_inline]] inline void run_blocks(Pass& pass) {
  while (pass.count >= Lanes * Vectors) Block<Lanes, Vectors, 4>::run(pass);
  while (pass.count > 0) Block<Lanes, 1, 8>::run(pass);
}

#if defined(__x86_64__)
[[gnu::target("avx512f")]] void run_avx512(Pass& pass) { run_blocks<16, 4>(pass); }
[[gnu::target("avx2")]] void run_avx2(Pass& pass) { run_blocks<8, 2>(pass); }
#endif

void run_at_width([[maybe_unused]] std::size_t width, Pass& pass) {
#if defined(__x86_64__)
  if (width == 16) return run_avx512(pass);
  if (width == 8) return run_avx2(pass);
#endif
  run_blocks<4, 2>(pass);
}

}  // namespace

const std::vector<std::size_t>& vector_widths() {
  static const std::vector<std::size_t> widths = [] {
    std::vector<std::size_t> found;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f")) found.push_back(16);
    if (__builtin_cpu_supports("avx2")) found.push_back(8);
#endif
    found.push_back(4);
    return found;
  }();
  return widths;
}

Inference::Inference(std::size_t width) : width_(width) {
  require(std::ranges::count(vector_widths(), width) > 0, "this processor has vectors of that width");
}

std::span<const float> Inference::run(const Network& network, std::span<const float> rows) {
  const std::size_t count = rows.size() / network.inputs();
  require(count * network.inputs() == rows.size(), "a network gets whole inputs");
  std::size_t widest = network.inputs();
  for (const Layer& layer : network.layers) widest = std::max(widest, layer.outputs);
  const std::size_t layer_size = widest * kLargestBlock;
  scratch_.resize(std::max(scratch_.size(), (2 * layer_size) + kAlignment));
  outputs_.resize(count * network.outputs());

  void* start = scratch_.data();
  std::size_t space = scratch_.size() * sizeof(float);
  auto* const aligned =
      static_cast<float*>(std::align(kAlignment, 2 * layer_size * sizeof(float), start, space));
  Pass pass{network, rows.data(), outputs_.data(), count, aligned, aligned + layer_size};
  run_at_width(width_, pass);
  return outputs_;
}

}  // namespace fedsched
