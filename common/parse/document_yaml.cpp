// This file is the YAML side of Document: it parses with yaml-cpp, and refuses input on which that library
// would exhaust memory or never end.
#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/document_node.hpp"

namespace fedsched {
namespace {

class YamlNode final : public DocumentNode {
 public:
  YamlNode(const YAML::Node& node, std::shared_ptr<const std::string> advice)
      : node_(node), advice_(std::move(advice)) {}

  [[nodiscard]] Kind kind() const override {
    if (node_.IsMap()) return Kind::kMap;
    if (node_.IsSequence()) return Kind::kList;
    return node_.IsScalar() ? Kind::kSingle : Kind::kNull;
  }
  [[nodiscard]] std::int64_t line() const override { return std::max(node_.Mark().line, 0) + 1; }
  [[nodiscard]] std::optional<std::int64_t> offset() const override { return node_.Mark().pos; }
  [[nodiscard]] std::string advice() const override { return *advice_; }
  [[nodiscard]] std::string text() const override { return node_.Scalar(); }
  [[nodiscard]] bool is_quoted() const override { return node_.Tag() != "?"; }

  [[nodiscard]] std::vector<Ptr> items() const override {
    std::vector<Ptr> result;
    for (const auto& item : node_) result.push_back(std::make_shared<YamlNode>(item, advice_));
    return result;
  }

  [[nodiscard]] std::vector<Ptr> keys() const override {
    std::vector<Ptr> result;
    std::set<std::string> overridden;
    for (const YAML::Node& mapping : with_merged()) {
      const std::size_t first = result.size();
      for (const auto& pair : mapping) {
        if (!is_merge(pair.first) && !overridden.contains(pair.first.Scalar()))
          result.push_back(std::make_shared<YamlNode>(pair.first, advice_));
      }
      for (std::size_t i = first; i < result.size(); ++i) overridden.insert(result[i]->text());
    }
    return result;
  }

  [[nodiscard]] Ptr find(const std::string& key) const override {
    for (const YAML::Node& mapping : with_merged()) {
      if (const YAML::Node value = mapping[key]; value.IsDefined())
        return std::make_shared<YamlNode>(value, advice_);
    }
    return nullptr;
  }

 private:
  static bool is_merge(const YAML::Node& key) { return key.Tag() == "?" && key.Scalar() == "<<"; }

  /// Returns this mapping, and then the mappings that its `<<` merge key names, recursively.
  [[nodiscard]] std::vector<YAML::Node> with_merged() const {
    std::vector<YAML::Node> mappings;
    gather(node_, mappings);
    return mappings;
  }

  static void gather(const YAML::Node& mapping, std::vector<YAML::Node>& mappings) {
    constexpr std::size_t kMostMerged = 32;
    if (!mapping.IsMap() || mappings.size() == kMostMerged)
      throw InputError(fmt::format("line {}: << must name mappings, and fewer than {} in all",
                                   mapping.Mark().line + 1, kMostMerged));
    mappings.push_back(mapping);
    for (const auto& pair : mapping) {
      if (!is_merge(pair.first)) continue;
      if (!pair.second.IsSequence()) {
        gather(pair.second, mappings);
        continue;
      }
      for (const auto& each : pair.second) gather(each, mappings);
    }
  }
  YAML::Node node_;
  std::shared_ptr<const std::string> advice_;
};

/// yaml-cpp takes some 700 bytes for each value. It limits the nesting itself, but first reads ahead through
/// all the open brackets. This counts those in strings too, so the limit is one that no real file comes near.
void check_size(const std::string& text, const std::string& file) {
  constexpr std::int64_t kMostOpen = 200'000;
  constexpr std::int64_t kMostValues = 2'000'000;
  std::int64_t open = 0;
  std::int64_t line = 1;
  std::int64_t commas = 0;
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    commas += c == ',' ? 1 : 0;
    open += c == '[' || c == '{' ? 1 : 0;
    open -= (c == ']' || c == '}') && open > 0 ? 1 : 0;
    if (open > kMostOpen) throw InputError(file, line, "more than 200,000 brackets are open; check the file");
    if (line + commas > kMostValues)
      throw InputError(file, line, "it has more than 2,000,000 lines and commas; check the file");
  }
}

/// Such blanks look like spaces, and lead to errors that seem to be about something else. A script within the
/// file may well have them, so they are no error in themselves, and only lines that look like YAML count.
std::string advice_on_blanks(const std::string& text) {
  constexpr std::string_view kNoBreak = "\xC2\xA0";
  const bool has_no_break = text.find(kNoBreak) != std::string::npos;
  // JSON may have tabs.
  if (!has_no_break && (trim(text).starts_with('{') || text.find('\t') == std::string::npos)) return {};
  std::istringstream lines(text);
  std::int64_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string plain = with_plain_spaces(line);
    const std::string_view content = trim(plain);
    const std::string_view word = content.substr(0, content.find_first_of(" \t"));
    if (word != "-" && !word.ends_with(':')) continue;
    const std::size_t begin = line.find(word);
    // That covers the indentation, and the blank after the word.
    const std::string_view start = std::string_view(line).substr(0, begin + word.size() + kNoBreak.size());
    if (start.find(kNoBreak) != std::string_view::npos)
      return fmt::format(
          ". Line {} has non-breaking spaces, as text from a web page does; replace them with plain spaces",
          number);
    if (start.find('\t') < begin)
      return fmt::format(". Line {} is indented with tabs, which YAML does not allow; indent with spaces",
                         number);
  }
  return {};
}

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
  const std::vector<Document> documents = parse_all(text, file);
  if (documents.size() > 1) throw documents[1].error("a second YAML document begins; join them into one");
  if (!documents.empty()) return documents.front();
  return {std::make_shared<YamlNode>(YAML::Node(), std::make_shared<const std::string>()), file, "the file"};
}

std::vector<Document> Document::parse_all(const std::string& text, const std::string& file) {
  check_size(text, file);
  const auto advice = std::make_shared<const std::string>(advice_on_blanks(text));
  try {
    std::istringstream stream(text);
    ProgressGuard guard;
    for (YAML::Parser parser(stream); parser.HandleNextDocument(guard);) {
    }
    std::vector<Document> documents;
    for (const YAML::Node& root : YAML::LoadAll(text)) {
      if (!root.IsNull()) documents.push_back({std::make_shared<YamlNode>(root, advice), file, "the file"});
    }
    return documents;
  } catch (const YAML::DeepRecursion& problem) {
    throw InputError(file, problem.mark.line + 1, "it is nested too deeply; keep it within 400 levels");
  } catch (const YAML::Exception& problem) {
    throw InputError(file, problem.mark.line + 1,
                     fmt::format("not valid YAML or JSON ({}); check the brackets, quotes and indentation{}",
                                 printable(problem.msg), *advice));
  }
}

std::string yaml_scalar(const std::string& text) {
  YAML::Emitter out;
  out << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return std::string(out.c_str()).substr(1, out.size() - 2);
}

}  // namespace fedsched
