#include "traces/formats/kubernetes/list.hpp"

#include <fmt/format.h>

#include <utility>

namespace fedsched {
namespace {

/// Cuts the items out of the text, since a long history would not fit in memory as one document.
class ItemSplitter {
 public:
  using Visit = std::function<void(const Document&)>;

  ItemSplitter(TextReader& text, Visit visit) : text_(text), visit_(std::move(visit)) {}

  void run() {
    while (const std::optional<std::string_view> line = text_.next_line()) {
      for (const char c : *line) take(c);
      if (item_.size() > TextReader::kLongestLine)
        throw InputError(text_.name(), first_line_, "this item is larger than 16 MiB");
    }
    if (!brackets_.empty() || in_text_)
      throw InputError(text_.name(), text_.line(), "the list is cut short; save it again");
  }

 private:
  [[nodiscard]] bool in_item() const { return brackets_.starts_with("{[{"); }

  void take(char c) {
    constexpr std::size_t kDeepest = 100;
    const bool is_mark = !in_text_;
    in_text_ = in_text_ != (c == '"' && !escaped_);
    escaped_ = in_text_ && c == '\\' && !escaped_;
    if (is_mark && (c == '{' || c == '[')) brackets_ += c;
    if (brackets_.size() > kDeepest)
      throw InputError(text_.name(), text_.line(), "it is nested too deeply for a list of kubectl's");
    if (item_.empty()) first_line_ = text_.line();
    if (in_item() && (!is_mark || c != ' ')) item_ += c;
    if (!is_mark || (c != '}' && c != ']')) return;
    if (brackets_.empty())
      throw InputError(text_.name(), text_.line(), "a bracket closes that never opened; save the list again");
    brackets_.pop_back();
    if (!item_.empty() && !in_item())
      visit_(Document::parse_json(std::exchange(item_, {}), fmt::format("{}:{}", text_.name(), first_line_)));
  }

  TextReader& text_;
  Visit visit_;
  std::string brackets_;
  std::string item_;
  std::int64_t first_line_ = 0;
  bool in_text_ = false;
  bool escaped_ = false;
};

}  // namespace

KubectlList recognise_kubectl(std::string_view start) {
  std::string text(start);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  const auto place_of = [&](std::string_view words) { return text.find(words); };
  if (!text.starts_with('{') || place_of(R"("items":[)") == std::string::npos ||
      place_of(R"("apiVersion":)") == std::string::npos)
    return KubectlList::kNone;
  return place_of(R"("kind":"Node)") < place_of(R"("kind":"Pod)") ? KubectlList::kNodes
                                                                  : KubectlList::kHistory;
}

void for_each_item(TextReader& text, const std::function<void(const Document&)>& visit) {
  ItemSplitter(text, visit).run();
}

}  // namespace fedsched
