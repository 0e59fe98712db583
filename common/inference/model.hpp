#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "common/inference/network.hpp"

namespace fedsched {

inline constexpr int kModelVersion = 1;

/// What a learned part needs in order to decide. Its file is JSON with a version and a checksum.
struct Model {
  /// The part that it was trained for, such as "rlsk".
  std::string method;
  std::map<std::string, Network> networks;
  /// How it was made, for people to read.
  std::map<std::string, std::string> about;
  /// Where it was loaded from, for messages. Not stored.
  std::string source;

  /// The named network. Throws InputError if the model lacks it.
  [[nodiscard]] const Network& network(const std::string& name) const;
  /// The same, and also refuses other sizes than these.
  [[nodiscard]] const Network& network(const std::string& name, std::size_t inputs,
                                       std::size_t outputs) const;
};

std::string encode_model(const Model& model);
/// Throws InputError, naming `source`, for anything but an intact model of a known version.
Model decode_model(std::string_view text, const std::string& source);
Model load_model(const std::filesystem::path& path);

}  // namespace fedsched
