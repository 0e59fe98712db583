#include "learning/algorithms/torch_network.hpp"

#include <ATen/Parallel.h>
#include <torch/nn/utils/clip_grad.h>
#include <torch/serialize/archive.h>

#include <sstream>

namespace fedsched {
namespace {

std::vector<torch::Tensor> parameters_of(const Network& network) {
  // These networks are too small to gain from threads, and one thread keeps the sums in one order.
  at::set_num_threads(1);
  std::vector<torch::Tensor> parameters;
  for (const Layer& layer : network.layers) {
    const auto outputs = static_cast<std::int64_t>(layer.outputs);
    parameters.push_back(to_tensor(layer.weights, {-1, outputs}).clone().requires_grad_());
    parameters.push_back(to_tensor(layer.biases, {outputs}).clone().requires_grad_());
  }
  return parameters;
}

std::vector<float> values_of(const torch::Tensor& tensor) {
  const torch::Tensor flat = tensor.detach().contiguous();
  return {flat.data_ptr<float>(), flat.data_ptr<float>() + flat.numel()};
}

}  // namespace

TorchNetwork::TorchNetwork(const Network& initial, double learning_rate)
    : parameters_(parameters_of(initial)),
      optimizer_(parameters_, torch::optim::AdamOptions(learning_rate)) {}

torch::Tensor TorchNetwork::forward(torch::Tensor rows) const {
  for (std::size_t i = 0; i < parameters_.size(); i += 2) {
    rows = torch::addmm(parameters_[i + 1], i == 0 ? rows : torch::relu(rows), parameters_[i]);
  }
  return rows;
}

void TorchNetwork::descend(const torch::Tensor& loss, double max_norm) {
  optimizer_.zero_grad();
  loss.backward();
  torch::nn::utils::clip_grad_norm_(parameters_, max_norm);
  optimizer_.step();
}

void TorchNetwork::descend(const Network& gradient, double learning_rate) {
  optimizer_.param_groups().front().options().set_lr(learning_rate);
  const std::vector<torch::Tensor> slopes = parameters_of(gradient);
  for (std::size_t i = 0; i < parameters_.size(); ++i) parameters_[i].mutable_grad() = slopes.at(i).detach();
  optimizer_.step();
}

Network TorchNetwork::network() const {
  Network network;
  for (std::size_t i = 0; i < parameters_.size(); i += 2) {
    const torch::Tensor& weights = parameters_[i];
    network.layers.push_back({static_cast<std::size_t>(weights.size(0)),
                              static_cast<std::size_t>(weights.size(1)), values_of(weights),
                              values_of(parameters_[i + 1])});
  }
  return network;
}

std::string TorchNetwork::save() const {
  torch::serialize::OutputArchive archive;
  for (std::size_t i = 0; i < parameters_.size(); ++i) archive.write("p" + std::to_string(i), parameters_[i]);
  optimizer_.save(archive);
  std::ostringstream bytes;
  archive.save_to(bytes);
  return bytes.str();
}

void TorchNetwork::restore(const std::string& bytes) {
  torch::serialize::InputArchive archive;
  archive.load_from(bytes.data(), bytes.size());
  const torch::NoGradGuard no_gradients;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    torch::Tensor saved;
    archive.read("p" + std::to_string(i), saved);
    parameters_[i].copy_(saved);
  }
  optimizer_.load(archive);
}

}  // namespace fedsched
