#include "common/parse/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/text.hpp"
#include "common/parse/document_node.hpp"

namespace fedsched {

using Kind = DocumentNode::Kind;

Document::Document(std::shared_ptr<const DocumentNode> node, std::string file, std::string key)
    : node_(std::move(node)), file_(std::move(file)), key_(std::move(key)) {}

InputError Document::error(std::string_view message) const {
  if (node_->line() == 0) return InputError(fmt::format("{}: {}", file_, message));
  return {file_, node_->line(), std::string(message) + node_->advice()};
}

std::optional<std::int64_t> Document::offset() const { return node_->offset(); }

std::vector<std::string> Document::keys() const {
  if (node_->kind() != Kind::kMap) throw error(fmt::format("{} must hold `key: value` pairs", key_));
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const DocumentNode::Ptr& node : node_->keys()) {
    const Document key(node, file_, "a key");
    names.push_back(key.text());
    if (!seen.insert(names.back()).second) {
      throw key.error(fmt::format("the key {} stands twice; remove one", quote(names.back())));
    }
  }
  return names;
}

void Document::allow_keys(const std::vector<std::string>& known) const {
  const std::vector<std::string> names = keys();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::find(known, names[i]) == known.end())
      throw Document(node_->keys()[i], file_, names[i]).error(unknown_word("key", names[i], known));
  }
}

std::optional<Document> Document::find(const std::string& key) const {
  if (node_->kind() != Kind::kMap) throw error(fmt::format("{} must hold `key: value` pairs", key_));
  DocumentNode::Ptr value = node_->find(key);
  if (!value || value->kind() == Kind::kNull) return std::nullopt;
  return Document(std::move(value), file_, key);
}

Document Document::at(const std::string& key) const {
  if (std::optional<Document> value = find(key)) return *value;
  if (node_->find(key))
    throw error(fmt::format("{} has no value; write one, or \"\" for an empty text", quote(key)));
  throw error(fmt::format("'{}' is missing; add it", key));
}

std::optional<Document> Document::find_path(std::initializer_list<const char*> keys) const {
  std::optional<Document> value = *this;
  for (const char* key : keys) value = value ? value->find(key) : std::nullopt;
  return value;
}

std::string Document::text_at(std::initializer_list<const char*> keys) const {
  const std::optional<Document> value = find_path(keys);
  return value ? value->any_text() : "";
}

std::vector<Document> Document::items_at(std::initializer_list<const char*> keys) const {
  const std::optional<Document> value = find_path(keys);
  return value ? value->any_items() : std::vector<Document>();
}

bool Document::is_single() const { return node_->kind() == Kind::kSingle; }

std::vector<Document> Document::items() const {
  std::vector<Document> result = any_items();
  if (result.empty()) throw error(fmt::format("{} must be a list with at least one item", key_));
  return result;
}

std::vector<Document> Document::any_items() const {
  if (node_->kind() != Kind::kList)
    throw error(fmt::format("{} must be a list with at least one item", key_));
  std::vector<Document> result;
  for (const DocumentNode::Ptr& item : node_->items()) result.push_back({item, file_, "an item of " + key_});
  return result;
}

std::string Document::text() const {
  std::string value = any_text();
  if (value.empty()) throw error(fmt::format("{} must be a single value", key_));
  return value;
}

std::string Document::any_text() const {
  if (!is_single()) throw error(fmt::format("{} must be a single value", key_));
  return node_->text();
}

}  // namespace fedsched
