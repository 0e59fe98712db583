#include "common/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"

namespace fedsched {

Document::Document(const YAML::Node& node, std::string file, std::string key)
    : node_(std::make_shared<const YAML::Node>(node)), file_(std::move(file)), key_(std::move(key)) {}

Document Document::parse(const std::string& text, const std::string& file) {
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
    if (documents.size() > 1)
      throw Document(documents[1], file, "").error("a second YAML document begins; join them into one");
    return {documents.empty() ? YAML::Node() : documents[0], file, "the file"};
  } catch (const YAML::Exception& problem) {
    throw InputError(file, problem.mark.line + 1,
                     fmt::format("not valid YAML or JSON ({}); check the brackets, quotes and indentation",
                                 printable(problem.msg)));
  }
}

InputError Document::error(std::string_view message) const {
  return {file_, std::max(node_->Mark().line, 0) + 1, message};
}

std::vector<std::string> Document::keys() const {
  if (!node_->IsMap()) throw error(fmt::format("{} must hold `key: value` pairs", key_));
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const auto& pair : *node_) {
    const Document key(pair.first, file_, "a key");
    names.push_back(key.text());
    if (!seen.insert(names.back()).second) {
      throw key.error(fmt::format("the key {} stands twice; remove one", quote(names.back())));
    }
  }
  return names;
}

void Document::allow_keys(const std::vector<std::string>& known) const {
  const std::vector<std::string> names = keys();
  auto pair = node_->begin();
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) == known.end()) {
      throw Document(pair->first, file_, name).error(unknown_word("key", name, known));
    }
    ++pair;
  }
}

std::optional<Document> Document::find(const std::string& key) const {
  if (!node_->IsMap()) throw error(fmt::format("{} must hold `key: value` pairs", key_));
  const YAML::Node value = (*node_)[key];
  if (!value.IsDefined() || value.IsNull()) return std::nullopt;
  return Document(value, file_, key);
}

Document Document::at(const std::string& key) const {
  if (std::optional<Document> value = find(key)) return *value;
  throw error(fmt::format("'{}' is missing; add it", key));
}

bool Document::is_single() const { return node_->IsScalar(); }

std::vector<Document> Document::items() const {
  if (!node_->IsSequence() || node_->size() == 0) {
    throw error(fmt::format("{} must be a list with at least one item", key_));
  }
  std::vector<Document> result;
  for (const auto& item : *node_) result.push_back({item, file_, "an item of " + key_});
  return result;
}

std::string Document::text() const {
  if (!node_->IsScalar() || node_->Scalar().empty())
    throw error(fmt::format("{} must be a single value", key_));
  return node_->Scalar();
}

std::string yaml_scalar(const std::string& text) {
  YAML::Emitter out;
  out << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return std::string(out.c_str()).substr(1, out.size() - 2);
}

}  // namespace fedsched
