#include "policy/imported_model.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "common/base/files.hpp"
#include "common/parse/document.hpp"
#include "common/scheduling/orders/imported.hpp"
#include "global/controllers/imported.hpp"
#include "global/policies/imported.hpp"
#include "local/policies/imported.hpp"

namespace fedsched {
namespace {

std::vector<float> read_numbers(const Document& list) {
  std::vector<float> numbers;
  for (const Document& item : list.items()) {
    const nlohmann::json value = nlohmann::json::parse(item.text(), nullptr, /*allow_exceptions=*/false);
    if (!value.is_number() || !std::isfinite(value.get<float>()))
      throw item.error(quote(item.text()) + " is not a finite number of single precision");
    numbers.push_back(value.get<float>());
  }
  return numbers;
}

/// The file has a row of weights for each output, as PyTorch does.
Layer read_layer(const Document& entry) {
  entry.allow_keys({"weight", "bias"});
  Layer layer;
  layer.biases = read_numbers(entry.at("bias"));
  layer.outputs = layer.biases.size();
  const std::vector<Document> rows = entry.at("weight").items();
  if (rows.size() != layer.outputs)
    throw entry.error(
        fmt::format("a layer has {} rows of weights and {} biases; give one of each for each output",
                    rows.size(), layer.outputs));
  layer.inputs = rows.front().items().size();
  layer.weights.resize(layer.inputs * layer.outputs);
  for (std::size_t output = 0; output < layer.outputs; ++output) {
    const std::vector<float> row = read_numbers(rows[output]);
    if (row.size() != layer.inputs) throw entry.error("a layer's rows of weights differ in length");
    for (std::size_t input = 0; input < layer.inputs; ++input)
      layer.weights[(input * layer.outputs) + output] = row[input];
  }
  return layer;
}

Network read_network(const Document& layers) {
  Network network;
  for (const Document& entry : layers.items()) {
    Layer layer = read_layer(entry);
    if (!network.layers.empty() && layer.inputs != network.outputs())
      throw entry.error(fmt::format("layer {} takes {} inputs, and the one before gives {}",
                                    network.layers.size() + 1, layer.inputs, network.outputs()));
    network.layers.push_back(std::move(layer));
  }
  return network;
}

void add_network(Model& model, const std::filesystem::path& path) {
  const Document file = Document::parse_json(read_file(path), path.string());
  file.allow_keys({"part", "features", "layers"});
  Network network = read_network(file.at("layers"));
  // A route's network with several outputs shows how many clusters it is for.
  const ChoiceLayout layout = file.at("part").read([&](const std::string& part) {
    return layout_of_part(part, std::max<std::size_t>(network.outputs(), 2) - 1);
  });
  if (const auto id = file.find("features"); id && id->text() != layout.features.id)
    throw id->error(fmt::format("these weights were trained on the feature set {}, and this fedsched has {}",
                                quote(id->text()), quote(layout.features.id)));
  if (model.networks.contains(layout.features.network))
    throw file.error(
        fmt::format("an earlier file already has the part {}; leave one out", layout.features.network));
  model.source = path.string();
  model.add(layout.features, std::move(network));
  make_network_decider(model, layout);  // refuses wrong sizes
}

}  // namespace

ChoiceLayout layout_of_part(std::string_view part, std::size_t clusters) {
  std::vector<std::string> known;
  for (const ChoiceLayout& layout : {route_layout(clusters), kOrderLayout, kPlaceLayout, kControlLayout}) {
    if (layout.features.network == part) return layout;
    known.emplace_back(layout.features.network);
  }
  throw InputError(unknown_word("part", part, known));
}

Model import_model(const std::vector<std::filesystem::path>& files) {
  Model model{kImported, {}, {}, {}};
  for (const std::filesystem::path& path : files) add_network(model, path);
  return model;
}

}  // namespace fedsched
