#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"

namespace YAML {  // NOLINT(readability-identifier-naming): yaml-cpp's name
class Node;
}

namespace fedsched {

/// A value in a YAML or JSON file that knows where it stands. Every failure is an InputError with the file,
/// the line and the key.
class Document {
 public:
  static Document parse(const std::string& text, const std::string& file);

  /// Requires a mapping with no other keys than these, each at most once.
  void allow_keys(const std::vector<std::string>& known) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  /// Nothing when the key is absent or has no value.
  [[nodiscard]] std::optional<Document> find(const std::string& key) const;
  [[nodiscard]] Document at(const std::string& key) const;

  /// Whether it is one value, and not a list or a mapping.
  [[nodiscard]] bool is_single() const;
  /// Requires a list with at least one item.
  [[nodiscard]] std::vector<Document> items() const;
  /// Requires a single value that is not empty.
  [[nodiscard]] std::string text() const;

  /// `parser(text())`, with this place added to the parser's InputError.
  template <class Parser>
  auto read(const Parser& parser) const {
    const std::string value = text();
    try {
      return parser(value);
    } catch (const InputError& problem) {
      throw error(key_ + ": " + problem.what());
    }
  }

  [[nodiscard]] InputError error(std::string_view message) const;

 private:
  Document(const YAML::Node& node, std::string file, std::string key);

  std::shared_ptr<const YAML::Node> node_;
  std::string file_;
  std::string key_;
};

/// A string as a YAML scalar, quoted where it has to be.
std::string yaml_scalar(const std::string& text);

}  // namespace fedsched
