#include "common/kubernetes/pod_spec.hpp"

#include <algorithm>
#include <array>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

using Test = LabelRule::Test;

struct ResourceField {
  const char* name;
  std::int64_t Resources::* amount;
  std::int64_t scale;
};

constexpr auto kResourceFields = std::to_array<ResourceField>({{"cpu", &Resources::cpu, kCore},
                                                               {"memory", &Resources::memory, 1},
                                                               {kGpuResource, &Resources::gpu, kDevice}});

/// Overwrites each resource that the mapping names.
void take_amounts(const std::optional<Document>& amounts, Resources& resources) {
  for (const ResourceField& field : kResourceFields) {
    if (const auto value = amounts ? amounts->find(field.name) : std::nullopt)
      resources.*field.amount =
          value->read([&](std::string_view text) { return parse_quantity(text, field.scale); });
  }
  if (!amounts) return;
  for (const std::string& name : amounts->keys()) {
    const std::optional<Document> value = amounts->find(name);
    if (!value || name == "pods" || std::ranges::count(kResourceFields, name, &ResourceField::name) > 0)
      continue;
    const std::int64_t amount = value->read([](std::string_view text) { return parse_quantity(text, 1); });
    resources.named += Resources::Named({{name, amount - resources.named[name]}});
  }
}

/// A limit without a request is the request too.
Resources container_request(const Document& container) {
  Resources request;
  take_amounts(container.find_path({"resources", "limits"}), request);
  take_amounts(container.find_path({"resources", "requests"}), request);
  return request;
}

/// Caps the amounts at more than any node has, so that many can be added up without overflow.
Resources capped(const Resources& amounts) {
  constexpr std::int64_t kMost = std::int64_t{1} << 50;
  return least_of(amounts, {kMost, kMost, kMost, amounts.named});
}

std::string label_value(const Document& value) {
  return value.read(value.any_text(),
                    [](std::string_view text) { return text.empty() ? "" : parse_label_word(text); });
}

LabelRule rule_of(const Document& requirement) {
  requirement.allow_keys({"key", "operator", "values"});
  LabelRule rule{requirement.at("key").read(parse_label_word), {}};
  for (const Document& value : requirement.items_at({"values"})) rule.values.push_back(label_value(value));
  const std::string name = requirement.at("operator").text();
  rule.excludes = name == "NotIn" || name == "DoesNotExist";
  bool sound = !rule.values.empty();
  if (name == "Exists" || name == "DoesNotExist") {
    rule.test = Test::kPresent;
    sound = rule.values.empty();
  } else if (name == "Gt" || name == "Lt") {
    rule.test = name == "Gt" ? Test::kAbove : Test::kBelow;
    sound = rule.values.size() == 1 && to_number(rule.values.front());
  } else if (name != "In" && name != "NotIn") {
    throw requirement.error(
        unknown_word("operator", name, {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}));
  }
  if (!sound) throw requirement.error("the values do not suit the operator " + name);
  return rule;
}

/// The terms of a required node affinity are alternatives, so the node selector's rules stand in each.
Selector node_rules(const Document& spec) {
  Selector common;
  if (const auto labels = spec.find("nodeSelector")) {
    for (const std::string& key : labels->keys())
      common.push_back({labels->read(key, parse_label_word), {label_value(labels->at(key))}});
  }
  const auto required = spec.find_path({"affinity", "nodeAffinity", kRequiredAffinity});
  if (!required) return common;
  required->allow_keys({"nodeSelectorTerms"});
  constexpr std::size_t kMostRules = 1000;
  Selector selector;
  for (const Document& term : required->at("nodeSelectorTerms").items()) {
    term.allow_keys({"matchExpressions", "matchFields"});
    if (!selector.empty()) selector.push_back({{}, {}, false, Test::kOr});
    selector.insert(selector.end(), common.begin(), common.end());
    const std::size_t before = selector.size();
    for (const char* list : {"matchExpressions", "matchFields"})
      std::ranges::transform(term.items_at({list}), std::back_inserter(selector), rule_of);
    if (selector.size() == before) throw term.error("an empty term matches no node; remove it");
    if (selector.size() > kMostRules) throw term.error("the affinity has more than 1,000 rules; shorten it");
  }
  return selector;
}

}  // namespace

std::string parse_namespace(std::string_view text) {
  if (text.empty() ||
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string_view::npos)
    throw InputError(quote(text) + " cannot name a namespace; write lower-case letters, digits and -");
  return std::string(text);
}

Selector label_selector_of(const Document& selector) {
  Selector rules;
  if (const auto labels = selector.find("matchLabels")) {
    for (const std::string& key : labels->keys()) rules.push_back({key, {label_value(labels->at(key))}});
  }
  std::ranges::transform(selector.items_at({"matchExpressions"}), std::back_inserter(rules), rule_of);
  return rules;
}

Resources resources_in(const Document& amounts) {
  Resources resources;
  take_amounts(amounts, resources);
  return resources;
}

Resources request_of(const Document& spec) {
  Resources sidecars;
  Resources peak;
  for (const Document& container : spec.items_at({"initContainers"})) {
    const Resources with_sidecars = capped(sidecars + container_request(container));
    if (container.text_at({"restartPolicy"}) == "Always") sidecars = with_sidecars;
    peak = most_of(peak, with_sidecars);
  }
  Resources request = sidecars;
  for (const Document& container : spec.items_at({"containers"}))
    request = capped(request + container_request(container));
  request = most_of(request, peak);

  Resources limit;
  take_amounts(spec.find_path({"resources", "limits"}), limit);
  if (request.cpu == 0) request.cpu = limit.cpu;
  if (request.memory == 0) request.memory = limit.memory;
  take_amounts(spec.find_path({"resources", "requests"}), request);
  Resources overhead;
  take_amounts(spec.find("overhead"), overhead);
  return request + overhead;
}

Selector selector_of(const Document& spec) {
  Selector selector = node_rules(spec);
  for (const Document& entry : spec.items_at({"tolerations"})) {
    LabelRule rule{entry.text_at({"key"}), {}, false, Test::kTolerates, entry.text_at({"effect"})};
    if (rule.effect == "PreferNoSchedule" || is_transient_taint(rule.key)) continue;
    const std::string name = entry.text_at({"operator"});
    if (!name.empty() && name != "Equal" && name != "Exists")
      throw entry.error(unknown_word("operator", name, {"Equal", "Exists"}));
    if (name != "Exists") rule.values = {entry.text_at({"value"})};
    if (entry.read(format_selector({rule}), parse_selector) != Selector{rule})
      throw entry.error("a toleration is malformed");
    selector.push_back(std::move(rule));
  }
  return selector;
}

void drop_rules_on(std::string_view key, Selector& selector) {
  std::erase_if(selector, [&](const LabelRule& rule) { return rule.picks_nodes() && rule.key == key; });
  bool has_rule = false;
  for (const LabelRule& rule : selector) {
    if (rule.test == Test::kOr && !has_rule) break;
    has_rule = rule.picks_nodes() || (has_rule && rule.test != Test::kOr);
  }
  if (!has_rule) std::erase_if(selector, [](const LabelRule& rule) { return rule.test != Test::kTolerates; });
}

bool is_transient_taint(std::string_view key) {
  constexpr std::string_view kOwn = "node.kubernetes.io/";
  constexpr auto kStates = std::to_array<std::string_view>(
      {"not-ready", "unreachable", "unschedulable", "memory-pressure", "disk-pressure", "pid-pressure",
       "network-unavailable", "out-of-service"});
  return (key.starts_with(kOwn) && std::ranges::count(kStates, key.substr(kOwn.size())) > 0) ||
         key.starts_with("node.cloudprovider.kubernetes.io/") || key == "ToBeDeletedByClusterAutoscaler";
}

}  // namespace fedsched::kubernetes
