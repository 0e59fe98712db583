#include <nlohmann/json.hpp>

#include "common/document.hpp"
#include "common/document_node.hpp"
#include "common/text.hpp"

namespace fedsched {
namespace {

using nlohmann::json;

class JsonNode final : public DocumentNode {
 public:
  /// It shares the ownership of the whole document.
  explicit JsonNode(std::shared_ptr<const json> value) : value_(std::move(value)) {}

  [[nodiscard]] Kind kind() const override {
    if (value_->is_object()) return Kind::kMap;
    if (value_->is_array()) return Kind::kList;
    return value_->is_null() ? Kind::kNull : Kind::kSingle;
  }
  [[nodiscard]] std::int64_t line() const override { return 0; }
  [[nodiscard]] std::string text() const override {
    return value_->is_string() ? value_->get<std::string>() : value_->dump();
  }

  [[nodiscard]] std::vector<Ptr> items() const override {
    std::vector<Ptr> result;
    for (const json& item : *value_) result.push_back(part(item));
    return result;
  }

  [[nodiscard]] std::vector<Ptr> keys() const override {
    std::vector<Ptr> result;
    for (auto entry = value_->begin(); entry != value_->end(); ++entry)
      result.push_back(std::make_shared<JsonNode>(std::make_shared<const json>(entry.key())));
    return result;
  }

  [[nodiscard]] Ptr find(const std::string& key) const override {
    const auto found = value_->find(key);
    return found != value_->end() ? part(*found) : nullptr;
  }

 private:
  [[nodiscard]] Ptr part(const json& value) const {
    return std::make_shared<JsonNode>(std::shared_ptr<const json>(value_, &value));
  }

  std::shared_ptr<const json> value_;
};

}  // namespace

Document Document::parse_json(std::string_view text, const std::string& source) {
  try {
    return {std::make_shared<JsonNode>(std::make_shared<const json>(json::parse(text))), source, "it"};
  } catch (const json::exception& problem) {
    const std::string_view detail = problem.what();
    throw InputError(source + ": not valid JSON (" + printable(detail.substr(detail.find(']') + 2, 200)) +
                     ")");
  }
}

}  // namespace fedsched
