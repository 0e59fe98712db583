#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace fedsched {

/// A value as one parser has it. Each member but `kind` and `line` is only for a value of the kind that has
/// such.
class DocumentNode {
 public:
  using Ptr = std::shared_ptr<const DocumentNode>;
  enum class Kind : std::uint8_t { kNull, kSingle, kList, kMap };

  virtual ~DocumentNode() = default;

  [[nodiscard]] virtual Kind kind() const = 0;
  /// From 1; 0 if the parser does not tell.
  [[nodiscard]] virtual std::int64_t line() const = 0;
  [[nodiscard]] virtual std::string text() const = 0;
  /// Whether it is text whatever it looks like.
  [[nodiscard]] virtual bool is_quoted() const = 0;
  [[nodiscard]] virtual std::vector<Ptr> items() const = 0;
  [[nodiscard]] virtual std::vector<Ptr> keys() const = 0;
  /// Null if there is no such key.
  [[nodiscard]] virtual Ptr find(const std::string& key) const = 0;
};

}  // namespace fedsched
