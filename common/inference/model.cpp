#include "common/inference/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace fedsched {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, inputs, outputs, weights, biases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, layers)

namespace {

using nlohmann::json;

constexpr const char* kFormat = "fedsched-model";

/// The feature set of a network whose file records none. Such files exist, so this must never change.
std::string first_feature_set_id(const Model& model, const std::string& network) {
  return fmt::format("{}-{}-v1", model.method, network);
}

/// Hashes the values themselves, so that reformatting the file does no harm.
///
/// A feature set id is hashed unless it is the one that its absence implies. Any edit that changes a
/// network's set therefore breaks the checksum. A release that knows nothing of ids still accepts a model
/// with the first sets, and refuses every other instead of misreading it.
std::string checksum(const Model& model) {
  std::string content = model.method;
  for (const auto& [name, network] : model.networks) {
    for (const Layer& layer : network.layers) {
      content += fmt::format("|{} {} {} {:a} {:a}", name, layer.inputs, layer.outputs,
                             fmt::join(layer.weights, ","), fmt::join(layer.biases, ","));
    }
  }
  for (const auto& [name, id] : model.feature_sets) {
    if (id != first_feature_set_id(model, name)) content += fmt::format("|features {} {}", name, id);
  }
  return fmt::format("{:016x}", stable_hash(content));
}

InputError unusable(const std::string& source, std::string_view problem) {
  return InputError(fmt::format("{}: {}; restore it from a copy, or make a new one with `fedsched train`",
                                source, problem));
}

}  // namespace

void Model::add(const FeatureSet& features, Network trained) {
  networks[features.network] = std::move(trained);
  feature_sets[features.network] = features.id;
}

std::string Model::feature_set_id(const std::string& name) const {
  const auto recorded = feature_sets.find(name);
  return recorded != feature_sets.end() ? recorded->second : first_feature_set_id(*this, name);
}

const Network& Model::network(const std::string& name) const {
  const auto found = networks.find(name);
  if (found == networks.end()) throw unusable(source, fmt::format("the model has no network '{}'", name));
  return found->second;
}

const Network& Model::network(const FeatureSet& features) const {
  const Network& found = network(features.network);
  if (const std::string id = feature_set_id(features.network); id != features.id) {
    throw InputError(
        fmt::format("{}: the network '{}' was trained on the feature set {}, and this fedsched gives it "
                    "'{}'; use the release that made it, or train a new model",
                    source, features.network, quote(id), features.id));
  }
  return found;
}

const Network& Model::network(const FeatureSet& features, std::size_t inputs, std::size_t outputs) const {
  const Network& found = network(features);
  if (found.inputs() != inputs || found.outputs() != outputs) {
    throw unusable(source, fmt::format("the model's network '{}' maps {} values to {}, not {} to {}",
                                       features.network, found.inputs(), found.outputs(), inputs, outputs));
  }
  return found;
}

Model make_model(std::string method, const FeatureSet& features, Network trained) {
  Model model{std::move(method), {}, {}, {}};
  model.add(features, std::move(trained));
  return model;
}

std::string encode_model(const Model& model) {
  json file = {{"format", kFormat},    {"version", kModelVersion},    {"method", model.method},
               {"about", model.about}, {"checksum", checksum(model)}, {"networks", model.networks}};
  if (!model.feature_sets.empty()) file["feature_sets"] = model.feature_sets;
  return file.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

Model decode_model(std::string_view text, const std::string& source) {
  const json file = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (file.is_object() && file.contains("layers"))
    throw InputError(source + ": these are weights; make a model of them with `fedsched model import`");
  if (!file.is_object() || !file.contains("format") || file["format"] != kFormat) {
    throw unusable(source, "this is not a fedsched model, or it is damaged");
  }
  Model model;
  model.source = source;
  try {
    if (file.at("version") != kModelVersion) {
      throw InputError(
          fmt::format("{}: the model has format version {}, and this fedsched reads {}; upgrade fedsched",
                      source, file.at("version").get<double>(), kModelVersion));
    }
    file.at("method").get_to(model.method);
    file.at("about").get_to(model.about);
    file.at("networks").get_to(model.networks);
    if (file.contains("feature_sets")) file.at("feature_sets").get_to(model.feature_sets);
    if (file.at("checksum") != checksum(model))
      throw unusable(source, "the model is damaged (wrong checksum)");
  } catch (const json::exception&) {
    throw unusable(source, "the model is damaged (a field is missing or has the wrong type)");
  }
  for (const auto& [name, network] : model.networks) {
    if (!network.well_formed())
      throw unusable(source, fmt::format("the model's network {} is damaged", quote(name)));
  }
  return model;
}

Model load_model(const std::filesystem::path& path) { return decode_model(read_file(path), path.string()); }

}  // namespace fedsched
