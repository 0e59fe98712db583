#include "common/kubernetes/failure_policy.hpp"

#include <algorithm>
#include <limits>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

FailureAction parse_failure_action(std::string_view text) {
  static const std::vector<std::string> names = {"Ignore", "Count", "FailIndex", "FailJob"};
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw InputError(unknown_word("action", text, names));
  return static_cast<FailureAction>(found - names.begin());
}

std::int64_t parse_exit_code(std::string_view text) {
  using Limits = std::numeric_limits<std::int32_t>;
  return parse_count(text, Limits::min(), Limits::max());
}

bool matches_exit_codes(const Document& test, const PodStatus& status) {
  test.allow_keys({"containerName", "operator", "values"});
  const std::string name = test.at("operator").text();
  if (name != "In" && name != "NotIn") throw test.error(unknown_word("operator", name, {"In", "NotIn"}));
  std::vector<std::int64_t> codes;
  for (const Document& value : test.at("values").items()) codes.push_back(value.read(parse_exit_code));
  const std::string only = test.text_at({"containerName"});
  return std::ranges::any_of(status.containers, [&](const Container& container) {
    return container.exit_code != 0 && (only.empty() || only == container.name) &&
           (std::ranges::count(codes, container.exit_code) > 0) == (name == "In");
  });
}

bool matches_conditions(const Document& patterns, const PodStatus& status) {
  bool found = false;
  for (const Document& pattern : patterns.items()) {
    pattern.allow_keys({"type", "status"});
    const std::string wanted = lower_case(pattern.text_at({"status"}));
    const auto condition = status.conditions.find(pattern.at("type").text());
    found |= condition != status.conditions.end() &&
             lower_case(condition->second) == (wanted.empty() ? "true" : wanted);
  }
  return found;
}

std::optional<FailureAction> first_action(const Document& policy, const PodStatus& status) {
  policy.allow_keys({"rules"});
  for (const Document& rule : policy.at("rules").items()) {
    rule.allow_keys({"name", "action", "onExitCodes", "onPodConditions"});
    const FailureAction action = rule.at("action").read(parse_failure_action);
    const std::optional<Document> codes = rule.find("onExitCodes");
    if (codes.has_value() == !rule.items_at({"onPodConditions"}).empty())
      throw rule.error("a rule needs either onExitCodes or onPodConditions");
    if (codes ? matches_exit_codes(*codes, status) : matches_conditions(rule.at("onPodConditions"), status))
      return action;
  }
  return std::nullopt;
}

}  // namespace

std::string read_failure_policy(const Document& policy) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 10;
  std::string text = policy.to_json(kMostBytes);
  (void)first_action(policy, {});  // no rule matches an empty status, so each is checked
  return text;
}

std::optional<FailureAction> action_for(const std::string& policy, const PodStatus& status) {
  if (policy.empty()) return std::nullopt;
  return first_action(Document::parse_json(policy, "the pod failure policy"), status);
}

}  // namespace fedsched::kubernetes
