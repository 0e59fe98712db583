#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fedsched {

/// A DocumentNode is the interface between Document and a parser library, with one implementation for YAML
/// and one for JSON. Apart from `kind` and `line`, call a method only on a node of the kind that it suits:
/// `items` on a list, `keys` on a mapping.
class DocumentNode {
 public:
  using Ptr = std::shared_ptr<const DocumentNode>;
  enum class Kind : std::uint8_t { kNull, kSingle, kList, kMap };

  virtual ~DocumentNode() = default;

  [[nodiscard]] virtual Kind kind() const = 0;
  /// The line number, from 1; 0 if the parser does not report lines.
  [[nodiscard]] virtual std::int64_t line() const = 0;
  /// Where the value is written, which for an alias is where its anchor is; nothing if that is not known.
  [[nodiscard]] virtual std::optional<std::int64_t> offset() const { return std::nullopt; }
  /// Advice for every error in the file, such as that it is indented with tabs; usually empty.
  [[nodiscard]] virtual std::string advice() const { return {}; }
  [[nodiscard]] virtual std::string text() const = 0;
  /// Whether the scalar is a string even if it looks like a number or a boolean.
  [[nodiscard]] virtual bool is_quoted() const = 0;
  [[nodiscard]] virtual std::vector<Ptr> items() const = 0;
  [[nodiscard]] virtual std::vector<Ptr> keys() const = 0;
  /// Null if there is no such key.
  [[nodiscard]] virtual Ptr find(const std::string& key) const = 0;
};

}  // namespace fedsched
