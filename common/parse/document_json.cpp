// This file is the JSON side of Document: it parses JSON with nlohmann/json, and converts any Document to
// JSON.
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/document_node.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

using nlohmann::json;

class JsonNode final : public DocumentNode {
 public:
  /// `value` shares ownership of the whole document.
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

  [[nodiscard]] bool is_quoted() const override { return value_->is_string(); }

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

/// Gives an unquoted scalar its type by YAML 1.1, in which `yes` is true and 0644 is octal.
json typed(const std::string& text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "y" || word == "on") return true;
  if (word == "false" || word == "no" || word == "n" || word == "off") return false;
  char* end = nullptr;
  errno = 0;
  const bool is_octal = text.starts_with("0o");
  const std::int64_t whole = std::strtoll(text.c_str() + (is_octal ? 2 : 0), &end, is_octal ? 8 : 0);
  if (!text.empty() && *end == '\0' && errno == 0) return whole;
  const std::optional<double> number = to_number(text);
  return number ? json(*number) : json(text);
}

/// Counts the bytes that it produces, since YAML's aliases can make a small file stand for an endless one.
json json_of(const DocumentNode& node, std::int64_t& bytes_left, int depth) {
  constexpr int kDeepest = 64;
  bytes_left -= 2 + (node.kind() == DocumentNode::Kind::kSingle ? std::ssize(node.text()) : 0);
  if (bytes_left < 0 || depth > kDeepest) throw InputError("is too large or too deeply nested");
  json result;
  if (node.kind() == DocumentNode::Kind::kSingle) {
    result = node.is_quoted() ? json(node.text()) : typed(node.text());
  } else if (node.kind() == DocumentNode::Kind::kList) {
    result = json::array();
    for (const DocumentNode::Ptr& item : node.items())
      result.push_back(json_of(*item, bytes_left, depth + 1));
  } else if (node.kind() == DocumentNode::Kind::kMap) {
    result = json::object();
    for (const DocumentNode::Ptr& key : node.keys()) {
      const DocumentNode::Ptr value =
          key->kind() == DocumentNode::Kind::kSingle ? node.find(key->text()) : nullptr;
      if (!value || result.contains(key->text()))
        throw InputError("has a key that stands twice or is no word");
      bytes_left -= std::ssize(key->text());
      result[key->text()] = json_of(*value, bytes_left, depth + 1);
    }
  }
  return result;
}

DocumentNode::Ptr parse_root(std::string_view text, const std::string& source,
                             const json::parser_callback_t& keeps) {
  try {
    return std::make_shared<JsonNode>(std::make_shared<const json>(json::parse(text, keeps)));
  } catch (const json::exception& problem) {
    const std::string_view detail = problem.what();
    throw InputError(source + ": not valid JSON (" + printable(detail.substr(detail.find(']') + 2, 200)) +
                     ")");
  }
}

}  // namespace

std::string Document::to_json(std::size_t most_bytes) const {
  auto bytes_left = static_cast<std::int64_t>(most_bytes);
  try {
    return json_of(*node_, bytes_left, 0).dump();
  } catch (const InputError& problem) {
    throw error(key_ + " " + problem.what());
  } catch (const json::type_error&) {
    throw error(key_ + " has text that is not UTF-8; convert it");
  }
}

Document Document::parse_json(std::string_view text, const std::string& source) {
  return {parse_root(text, source, nullptr), source, "it"};
}

Document Document::parse_json(std::string_view text, const std::string& source, std::size_t most_values) {
  using Event = json::parse_event_t;
  std::size_t values = 0;
  const auto counts = [&](int /*depth*/, Event event, const json& /*parsed*/) {
    const bool begins_value =
        event == Event::value || event == Event::object_start || event == Event::array_start;
    if (begins_value && ++values > most_values)
      throw InputError(source + " has more than " + with_commas(static_cast<std::int64_t>(most_values)) +
                       " values; split it");
    return true;
  };
  // Counting is slow, and each value takes two bytes or more.
  if (text.size() < 2 * most_values) return parse_json(text, source);
  return {parse_root(text, source, counts), source, "it"};
}

Document Document::parse_json_without(const char* key, std::string_view text, const std::string& source) {
  const auto keeps = [key](int /*depth*/, json::parse_event_t event, const json& parsed) {
    return event != json::parse_event_t::key || parsed.get_ref<const std::string&>() != key;
  };
  return {parse_root(text, source, keeps), source, "it"};
}

}  // namespace fedsched
