#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>

#include "common/document.hpp"
#include "common/document_node.hpp"
#include "common/text.hpp"

namespace fedsched {
namespace {

class YamlNode final : public DocumentNode {
 public:
  explicit YamlNode(const YAML::Node& node) : node_(node) {}

  [[nodiscard]] Kind kind() const override {
    if (node_.IsMap()) return Kind::kMap;
    if (node_.IsSequence()) return Kind::kList;
    return node_.IsScalar() ? Kind::kSingle : Kind::kNull;
  }
  [[nodiscard]] std::int64_t line() const override { return std::max(node_.Mark().line, 0) + 1; }
  [[nodiscard]] std::string text() const override { return node_.Scalar(); }

  [[nodiscard]] std::vector<Ptr> items() const override {
    std::vector<Ptr> result;
    for (const auto& item : node_) result.push_back(std::make_shared<YamlNode>(item));
    return result;
  }

  [[nodiscard]] std::vector<Ptr> keys() const override {
    std::vector<Ptr> result;
    for (const auto& pair : node_) result.push_back(std::make_shared<YamlNode>(pair.first));
    return result;
  }

  [[nodiscard]] Ptr find(const std::string& key) const override {
    const YAML::Node value = node_[key];
    return value.IsDefined() ? std::make_shared<YamlNode>(value) : nullptr;
  }

 private:
  YAML::Node node_;
};

/// At a stray comma, yaml-cpp finds one empty document after another, for ever. This stops it.
class ProgressGuard final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (mark.pos == last_) throw YAML::ParserException(mark, "a stray character");
    last_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {}
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_ = -1;
};

}  // namespace

Document Document::parse(const std::string& text, const std::string& file) {
  try {
    std::istringstream stream(text);
    ProgressGuard guard;
    for (YAML::Parser parser(stream); parser.HandleNextDocument(guard);) {
    }
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
    if (documents.size() > 1)
      throw InputError(file, YamlNode(documents[1]).line(),
                       "a second YAML document begins; join them into one");
    return {std::make_shared<YamlNode>(documents.empty() ? YAML::Node() : documents[0]), file, "the file"};
  } catch (const YAML::Exception& problem) {
    throw InputError(file, problem.mark.line + 1,
                     fmt::format("not valid YAML or JSON ({}); check the brackets, quotes and indentation",
                                 printable(problem.msg)));
  }
}

std::string yaml_scalar(const std::string& text) {
  YAML::Emitter out;
  out << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return std::string(out.c_str()).substr(1, out.size() - 2);
}

}  // namespace fedsched
