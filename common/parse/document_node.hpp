#pragma once

#include <cstdint>
#include <memory>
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
  [[nodiscard]] virtual std::string text() const = 0;
  /// Whether the scalar is a string even if it looks like a number or a boolean.
  [[nodiscard]] virtual bool is_quoted() const = 0;
  [[nodiscard]] virtual std::vector<Ptr> items() const = 0;
  [[nodiscard]] virtual std::vector<Ptr> keys() const = 0;
  /// Null if there is no such key.
  [[nodiscard]] virtual Ptr find(const std::string& key) const = 0;
};

}  // namespace fedsched
