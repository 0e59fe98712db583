#include "common/model/labels.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

using Test = LabelRule::Test;

/// A selector writes an empty value like this.
constexpr std::string_view kEmptyValue = "\"\"";

bool is_label_word(std::string_view text) {
  return !text.empty() && text.find_first_of(" \t\r\n,|=!") == std::string_view::npos;
}

bool holds_for(const LabelRule& rule, const std::string& value) {
  if (rule.test == Test::kPresent) return !rule.excludes;
  if (rule.test == Test::kAmong) return (std::ranges::count(rule.values, value) > 0) != rule.excludes;
  const std::optional<double> own = to_number(value);
  const std::optional<double> bound = rule.values.empty() ? std::nullopt : to_number(rule.values.front());
  return own && bound && (rule.test == Test::kAbove ? *own > *bound : *own < *bound);
}

bool holds_on(const LabelRule& rule, const Labels& labels) {
  const auto label = labels.find(rule.key);
  if (label == labels.end()) return rule.excludes;
  if (label->second.find('|') == std::string::npos) return holds_for(rule, label->second);
  return std::ranges::any_of(split(label->second, "|"),
                             [&](const std::string& value) { return holds_for(rule, value); });
}

// A taint is the label "!KEY:EFFECT", which no rule can name, and which sorts before the others.
bool tolerates(const LabelRule& rule, const Labels::value_type& taint) {
  const std::string_view name = taint.first;
  const std::size_t mark = name.rfind(':');
  return rule.test == Test::kTolerates && (rule.key.empty() || rule.key == name.substr(1, mark - 1)) &&
         (rule.effect.empty() || rule.effect == name.substr(mark + 1)) &&
         (rule.values.empty() || rule.values.front() == taint.second);
}

std::string read_value(std::string_view word) { return word == kEmptyValue ? "" : parse_label_word(word); }
std::string write_value(const std::string& value) { return value.empty() ? std::string(kEmptyValue) : value; }

LabelRule parse_toleration(std::string_view text) {
  LabelRule rule{{}, {}, false, Test::kTolerates};
  if (const std::size_t mark = text.find(':'); mark != std::string_view::npos) {
    rule.effect = text.substr(mark + 1);
    if (rule.effect != "NoSchedule" && rule.effect != "NoExecute")
      throw InputError(unknown_word("effect", rule.effect, {"NoSchedule", "NoExecute"}));
    text = text.substr(0, mark);
  }
  if (const std::size_t mark = text.find('='); mark != std::string_view::npos) {
    rule.values = {read_value(text.substr(mark + 1))};
    text = text.substr(0, mark);
  }
  if (text != "*") rule.key = parse_label_word(text);
  return rule;
}

std::optional<LabelRule> parse_comparison(const std::string& term, std::size_t mark) {
  const bool excludes = mark > 0 && term[mark - 1] == '!';
  LabelRule rule{term.substr(0, excludes ? mark - 1 : mark), split(term.substr(mark + 1), "|"), excludes};
  if (rule.values.empty() || !std::ranges::all_of(rule.values, is_label_word)) return std::nullopt;
  std::ranges::transform(rule.values, rule.values.begin(), read_value);
  return rule;
}

std::optional<LabelRule> parse_test(const std::string& term) {
  if (const std::size_t mark = term.find('='); mark != std::string::npos) return parse_comparison(term, mark);
  if (term.starts_with("has:") || term.starts_with("lacks:"))
    return LabelRule{term.substr(term.find(':') + 1), {}, term.starts_with('l'), Test::kPresent};
  const std::size_t mark = term.find_first_of("<>");
  if (mark == std::string_view::npos || !to_number(term.substr(mark + 1))) return std::nullopt;
  return LabelRule{
      term.substr(0, mark), {term.substr(mark + 1)}, false, term[mark] == '>' ? Test::kAbove : Test::kBelow};
}

std::string format_rule(const LabelRule& rule) {
  std::vector<std::string> words(rule.values.size());
  std::ranges::transform(rule.values, words.begin(), write_value);
  const std::string values = join(words, "|");
  switch (rule.test) {
    case Test::kAmong:
      return rule.key + (rule.excludes ? "!=" : "=") + values;
    case Test::kPresent:
      return (rule.excludes ? "lacks:" : "has:") + rule.key;
    case Test::kAbove:
      return rule.key + ">" + values;
    case Test::kBelow:
      return rule.key + "<" + values;
    case Test::kOr:
      return "or";
    case Test::kTolerates:
      break;
  }
  return "tolerate:" + (rule.key.empty() ? "*" : rule.key) + (words.empty() ? "" : "=" + values) +
         (rule.effect.empty() ? "" : ":" + rule.effect);
}

}  // namespace

void require_in_every_alternative(const LabelRule& rule, Selector& selector) {
  for (std::size_t i = selector.size(); i-- > 0;) {
    if (selector[i].test == Test::kOr)
      selector.insert(selector.begin() + static_cast<std::ptrdiff_t>(i) + 1, rule);
  }
  selector.insert(selector.begin(), rule);
}

bool matches(const Selector& selector, const Labels& labels) {
  for (auto label = labels.begin(); label != labels.end() && is_taint(*label); ++label) {
    if (std::ranges::none_of(selector, [&](const LabelRule& rule) { return tolerates(rule, *label); }))
      return false;
  }
  bool all_hold = true;
  for (const LabelRule& rule : selector) {
    if (rule.test == Test::kOr && all_hold) return true;
    all_hold =
        rule.test == Test::kOr || (all_hold && (rule.test == Test::kTolerates || holds_on(rule, labels)));
  }
  return all_hold;
}

Selector parse_selector(std::string_view text) {
  constexpr std::string_view kTolerate = "tolerate:";
  Selector selector;
  bool has_test = false;
  bool wants_test = false;
  for (const std::string& term : split(text, " \t,")) {
    if (term.starts_with(kTolerate)) {
      selector.push_back(parse_toleration(std::string_view(term).substr(kTolerate.size())));
      continue;
    }
    wants_test = has_test && std::string_view(term) == "or";
    has_test = !wants_test;
    const std::optional<LabelRule> rule = wants_test ? LabelRule{{}, {}, false, Test::kOr} : parse_test(term);
    if (!rule || (has_test && !is_label_word(rule->key)))
      throw InputError(quote(term) +
                       " is not a rule on a label; write KEY=VALUE, KEY=A|B or KEY!=VALUE, without spaces");
    selector.push_back(*rule);
  }
  if (wants_test) throw InputError(quote(text) + " has no rule after `or`; add one");
  return selector;
}

std::string format_selector(const Selector& selector) {
  std::vector<std::string> terms(selector.size());
  std::ranges::transform(selector, terms.begin(), format_rule);
  return join(terms, " ");
}

std::string parse_label_word(std::string_view text) {
  if (!is_label_word(text))
    throw InputError(quote(text) + " cannot be in a label; leave out spaces and , | = !");
  return std::string(text);
}

void add_taint(Labels& labels, std::string_view text) {
  const LabelRule taint = parse_toleration(text);
  labels["!" + parse_label_word(taint.key) + ":" + (taint.effect.empty() ? "NoSchedule" : taint.effect)] =
      taint.values.empty() ? "" : taint.values.front();
}

std::vector<std::string> taints_of(const Labels& labels) {
  std::vector<std::string> taints;
  for (const auto& label : labels) {
    if (!is_taint(label)) break;
    std::string& text = taints.emplace_back(label.first.substr(1));
    if (!label.second.empty()) text.insert(text.rfind(':'), "=" + label.second);
  }
  return taints;
}

bool has_taints(const Labels& labels) { return !labels.empty() && is_taint(*labels.begin()); }

}  // namespace fedsched
