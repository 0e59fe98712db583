#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "common/inference/feature_set.hpp"
#include "common/inference/network.hpp"

namespace fedsched {

inline constexpr int kModelVersion = 1;

/// A Model holds the trained networks that the learned parts of one method decide with. Its file is JSON with
/// a format version and a checksum.
struct Model {
  /// The method that the model was trained for, such as "rlsk".
  std::string method;
  std::map<std::string, Network> networks;
  /// How the model was made, for people to read.
  std::map<std::string, std::string> about;
  /// Where the model was loaded from, for error messages. The file does not store it.
  std::string source;
  /// The recorded feature set ids, by network name. Older files record none, so read this through
  /// `feature_set_id`.
  std::map<std::string, std::string> feature_sets = {};

  /// Adds a network that was trained on these features, and records their id.
  void add(const FeatureSet& features, Network trained);
  /// The id of the features that the named network was trained on. A part that can compute several sets
  /// chooses by this. If none is recorded it is METHOD-NETWORK-v1, whatever sets have been added since.
  [[nodiscard]] std::string feature_set_id(const std::string& name) const;

  /// The named network. Throws InputError if the model lacks it.
  [[nodiscard]] const Network& network(const std::string& name) const;
  /// The network that reads these features. Also throws InputError if it was trained on other features.
  [[nodiscard]] const Network& network(const FeatureSet& features) const;
  /// The same, and also throws InputError if the network has other sizes than these.
  [[nodiscard]] const Network& network(const FeatureSet& features, std::size_t inputs,
                                       std::size_t outputs) const;
};

/// A model whose only network was trained on these features.
Model make_model(std::string method, const FeatureSet& features, Network trained);

/// The text of the model's file. A model that records no feature sets gets the same bytes as before there
/// were any, which the setup digests in existing checkpoints rely on.
std::string encode_model(const Model& model);
/// Throws InputError, naming `source`, for anything but an intact model of a known version.
Model decode_model(std::string_view text, const std::string& source);
Model load_model(const std::filesystem::path& path);

}  // namespace fedsched
