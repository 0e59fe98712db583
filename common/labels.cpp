#include "common/labels.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace fedsched {
namespace {

bool is_label_word(std::string_view text) {
  return !text.empty() && text.find_first_of(" \t\r\n,|=!") == std::string_view::npos;
}

}  // namespace

bool matches(const Selector& selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const LabelRule& rule) {
    const auto label = labels.find(rule.key);
    return (label != labels.end() && std::ranges::count(rule.values, label->second) > 0) != rule.excludes;
  });
}

Selector parse_selector(std::string_view text) {
  Selector selector;
  for (const std::string& term : split(text, " \t,")) {
    const std::size_t mark = term.find('=');
    LabelRule& rule = selector.emplace_back();
    if (mark != std::string::npos) {
      rule.excludes = mark > 0 && term[mark - 1] == '!';
      rule.key = term.substr(0, rule.excludes ? mark - 1 : mark);
      rule.values = split(std::string_view(term).substr(mark + 1), "|");
    }
    if (!is_label_word(rule.key) || rule.values.empty() || !std::ranges::all_of(rule.values, is_label_word)) {
      throw InputError(quote(term) +
                       " is not a rule on a label; write KEY=VALUE, KEY=A|B or KEY!=VALUE, without spaces");
    }
  }
  return selector;
}

std::string format_selector(const Selector& selector) {
  std::vector<std::string> terms;
  terms.reserve(selector.size());
  for (const LabelRule& rule : selector)
    terms.push_back(rule.key + (rule.excludes ? "!=" : "=") + join(rule.values, "|"));
  return join(terms, " ");
}

std::string parse_label_word(std::string_view text) {
  if (!is_label_word(text))
    throw InputError(quote(text) + " cannot be in a label; leave out spaces and , | = !");
  return std::string(text);
}

}  // namespace fedsched
