// `fedsched model` prints how a model was made, its feature sets, and its networks' sizes or its table.
#include <fmt/format.h>

#include "cli/offline/commands.hpp"
#include "cli/options.hpp"
#include "experiments/report/result_tables.hpp"
#include "global/controllers/q_learning.hpp"

namespace fedsched {
namespace {

void print_model(const Model& model) {
  Table about = {{"method", printable(model.method)}};
  for (const auto& [key, value] : model.about) about.push_back({printable(key), printable(value)});
  std::vector<std::string> feature_sets;
  feature_sets.reserve(model.networks.size());
  for (const auto& [name, network] : model.networks)
    feature_sets.push_back(printable(model.feature_set_id(name)));
  about.push_back({"features", join(feature_sets, ", ")});
  if (model.method == kQLearning) {
    fmt::print(
        "{}\nA row for each state that training met; a dash is an action that it never tried there.\n\n{}",
        align(about, 2), align(describe_q_table(model), 6));
    return;
  }
  for (const auto& [name, network] : model.networks) {
    std::string shape = std::to_string(network.inputs());
    for (const Layer& layer : network.layers) shape += fmt::format("-{}", layer.outputs);
    about.push_back({"network " + printable(name), shape});
  }
  fmt::print("{}", align(about, 2));
}

}  // namespace

CliCommand model_command() {
  const auto file = std::make_shared<std::filesystem::path>();
  return {"model",
          "Show how a model was made, and a controller's learned table",
          "fedsched model out/control.model",
          {path_option("file", "FILE", "A model", *file, Occurs::kRequired)},
          [file](const Arguments& /*arguments*/) { print_model(load_model(*file)); },
          {}};
}

}  // namespace fedsched
