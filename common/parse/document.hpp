#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.hpp"

namespace fedsched {

class DocumentNode;

/// A Document is a value in a YAML or JSON file, together with its position. Every failure is therefore an
/// InputError with the file, the line and the key.
class Document {
 public:
  static Document parse(const std::string& text, const std::string& file);
  /// Allows several YAML documents, and leaves out the empty ones.
  static std::vector<Document> parse_all(const std::string& text, const std::string& file);
  /// Parses only JSON. It is many times as fast as `parse`, but its errors name no line.
  static Document parse_json(std::string_view text, const std::string& source);
  /// The same for text from a client. It refuses more values than this before they have taken much memory.
  static Document parse_json(std::string_view text, const std::string& source, std::size_t most_values);
  /// The same, without the values that have this key at any depth.
  static Document parse_json_without(const char* key, std::string_view text, const std::string& source);

  /// Requires a mapping with no other keys than these, each at most once.
  void allow_keys(const std::vector<std::string>& known) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  /// Returns nothing when the key is absent or has no value; `at` throws then.
  [[nodiscard]] std::optional<Document> find(const std::string& key) const;
  [[nodiscard]] Document at(const std::string& key) const;
  /// Like `find`, through nested mappings.
  [[nodiscard]] std::optional<Document> find_path(std::initializer_list<const char*> keys) const;
  /// The single value at this path; empty if there is none.
  [[nodiscard]] std::string text_at(std::initializer_list<const char*> keys) const;
  /// The list at this path; empty if there is none.
  [[nodiscard]] std::vector<Document> items_at(std::initializer_list<const char*> keys) const;

  /// Whether this is a scalar, and not a list or a mapping.
  [[nodiscard]] bool is_single() const;
  /// Requires a list with at least one item.
  [[nodiscard]] std::vector<Document> items() const;
  /// Like `items`, but the list may be empty.
  [[nodiscard]] std::vector<Document> any_items() const;
  /// Requires a single value that is not empty.
  [[nodiscard]] std::string text() const;
  /// Like `text`, but the value may be empty.
  [[nodiscard]] std::string any_text() const;
  /// Converts to JSON of at most `most_bytes`. Unquoted values get the types that kubectl gives them.
  [[nodiscard]] std::string to_json(std::size_t most_bytes) const;

  /// Returns `parser(text())`, and adds this value's position to the parser's InputError.
  template <class Parser>
  auto read(const Parser& parser) const {
    return read(text(), parser);
  }
  /// Like `read(parser)`, for a `value` that the caller derived from this one.
  template <class Parser>
  auto read(const std::string& value, const Parser& parser) const {
    try {
      return parser(value);
    } catch (const InputError& problem) {
      throw error(key_ + ": " + problem.what());
    }
  }

  /// The same for a YAML value and all its aliases, and for no other value of its kind. JSON has none.
  [[nodiscard]] std::optional<std::int64_t> offset() const;

  [[nodiscard]] InputError error(std::string_view message) const;

 private:
  Document(std::shared_ptr<const DocumentNode> node, std::string file, std::string key);

  std::shared_ptr<const DocumentNode> node_;
  std::string file_;
  std::string key_;
};

/// Writes a string as a YAML scalar, quoted where it has to be.
std::string yaml_scalar(const std::string& text);

}  // namespace fedsched
