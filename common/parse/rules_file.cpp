#include "common/parse/rules_file.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/model/reason.hpp"
#include "common/parse/named_resources.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

double parse_weight(std::string_view text) {
  const double weight = parse_number(text);
  if (weight < 1e-6 || weight > 1e6)
    throw InputError(quote(text) + " is not allowed; write a number from 0.000001 to 1000000");
  return weight;
}

Time parse_short_time(std::string_view text) {
  const Time time = parse_time(text);
  if (time > 365 * (86'400 * kSecond)) throw InputError(quote(text) + " is over a year; check the unit");
  return time;
}

/// Reads a quota or a guarantee. Named resources stand beside `cpu`, or in a `resources` of their own.
Resources read_amounts(const Document& entry, Resources amounts) {
  std::map<std::string, std::int64_t> named;
  const auto add = [&](const Document& parent, const std::string& name) {
    const Document value = parent.at(name);
    if (!named.insert(value.read([&](std::string_view text) { return parse_named_resource(name, text); }))
             .second)
      throw value.error(quote(name) + " is named twice; name it once");
  };
  for (const std::string& key : entry.keys()) {
    const std::optional<Document> value = entry.find(key);
    if (!value) continue;
    if (key == "cpu") {
      amounts.cpu = value->read(parse_cpu);
    } else if (key == "memory") {
      amounts.memory = value->read(parse_memory);
    } else if (key == "gpu") {
      amounts.gpu = value->read(parse_gpu_total);
    } else if (key == "resources") {
      for (const std::string& name : value->keys()) add(*value, name);
    } else if (key.find('/') == std::string::npos && nearest_word(key, {"cpu", "memory", "gpu"})) {
      throw value->error(unknown_word("resource", key, {"cpu", "memory", "gpu"}) +
                         ". If that is its name, list it under `resources`");
    } else {
      add(entry, key);
    }
  }
  amounts.named = Resources::Named({named.begin(), named.end()});
  return amounts;
}

/// Writes the amounts that are not `unset`.
std::string format_amounts(const char* key, const Resources& amounts, std::int64_t unset) {
  std::vector<std::string> entries;
  if (amounts.cpu != unset) entries.push_back("cpu: " + format_milli(amounts.cpu));
  if (amounts.memory != unset) entries.push_back("memory: " + format_memory(amounts.memory));
  if (amounts.gpu != unset) entries.push_back("gpu: " + format_milli(amounts.gpu));
  std::vector<std::string> named;
  for (const auto& [name, amount] : amounts.named.entries())
    named.push_back(yaml_scalar(name) + ": " + format_whole(amount));
  if (!named.empty()) entries.push_back("resources: {" + join(named, ", ") + "}");
  return entries.empty() ? "" : fmt::format(", {}: {{{}}}", key, join(entries, ", "));
}

QueueSpec read_queue(const Document& entry) {
  entry.allow_keys({"name", "weight", "quota", "guarantee", "preemptible", "burst_after"});
  QueueSpec queue{entry.at("name").text()};
  if (const auto weight = entry.find("weight")) queue.weight = weight->read(parse_weight);
  if (const auto quota = entry.find("quota")) queue.quota = read_amounts(*quota, kNoQuota);
  if (const auto preemptible = entry.find("preemptible")) queue.preemptible = preemptible->read(parse_switch);
  if (const auto wait = entry.find("burst_after")) queue.burst_after = wait->read(parse_time_or_never);
  if (const auto guarantee = entry.find("guarantee")) {
    queue.guarantee = most_of(read_amounts(*guarantee, {}), {});
    if (times_in_quota(queue.guarantee, queue.quota, {}, 1) == 0)
      throw guarantee->error(fmt::format("queue {} is guaranteed more than its quota of {}; raise the quota",
                                         quote(queue.name), describe_quota(queue.quota)));
  }
  return queue;
}

PreemptionRules read_preemption(const Document& entry) {
  entry.allow_keys({"grace_period", "min_run_time", "max_preemptions"});
  PreemptionRules rules;
  if (const auto grace = entry.find("grace_period")) rules.grace_period = grace->read(parse_short_time);
  if (const auto least = entry.find("min_run_time")) rules.min_run_time = least->read(parse_short_time);
  if (const auto most = entry.find("max_preemptions"))
    rules.max_preemptions = static_cast<std::int32_t>(
        most->read([](std::string_view text) { return parse_count(text, 1, 1'000'000); }));
  return rules;
}

}  // namespace

Rules read_rules(const Document& root) {
  Rules rules;
  if (const auto wait = root.find("max_wait")) rules.max_wait = wait->read(parse_time_or_never);
  if (const auto half_life = root.find("fair_share_half_life")) rules.half_life = half_life->read(parse_time);
  if (const auto preemption = root.find("preemption")) rules.preemption = read_preemption(*preemption);
  const std::optional<Document> queues = root.find("queues");
  for (const Document& entry : queues ? queues->items() : std::vector<Document>()) {
    QueueSpec queue = read_queue(entry);
    if (std::ranges::count(rules.queues, queue.name, &QueueSpec::name) > 0)
      throw entry.error(fmt::format("two queues are named {}; rename one", quote(queue.name)));
    if (rules.queues.size() + 1 == kMaxQueues)
      throw entry.error(fmt::format("there are too many queues; keep them under {}", kMaxQueues));
    rules.queues.push_back(std::move(queue));
  }
  if (const auto strict = root.find("strict_queues")) {
    rules.strict_queues = strict->read(parse_switch);
    if (rules.strict_queues && !queues)
      throw strict->error("strict_queues would refuse every job; list the `queues`");
  }
  return rules;
}

void check_rules(const Document& root, const Federation& federation) {
  if (std::ranges::any_of(federation.clusters,
                          [](const Cluster& each) { return each.kubernetes.has_value(); }))
    return;
  Resources capacity;
  for (const Cluster& cluster : federation.clusters) capacity += with_ample_storage(cluster).capacity();
  std::vector<std::string> known(kResourceNames.begin(), kResourceNames.end());
  for (const auto& [name, amount] : capacity.named.entries()) known.push_back(name);

  Resources guaranteed;
  const std::vector<Document> entries = root.items_at({"queues"});
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const QueueSpec& queue = federation.rules.queues[i];
    for (const Resources* amounts : {&queue.quota, &queue.guarantee}) {
      for (const auto& [name, amount] : amounts->named.entries()) {
        if (!capacity.named.lists(name))
          throw entries[i].error(unknown_word("resource", name, known) + ". No node has it");
      }
    }
    guaranteed += queue.guarantee;
    if (!guaranteed.fits_in(capacity))
      throw entries[i].error(fmt::format(
          "with queue {}, the guarantees come to {}, and the nodes have {}; lower them", quote(queue.name),
          describe_quota(quota_on(guaranteed, guaranteed)), describe_quota(quota_on(guaranteed, capacity))));
  }
}

std::string format_rules(const Rules& rules) {
  std::string text;
  if (rules.max_wait) text += "max_wait: " + format_time_or_never(*rules.max_wait) + "\n";
  if (rules.half_life != kDefaultHalfLife)
    text += "fair_share_half_life: " + format_time_or_never(rules.half_life) + "\n";
  if (rules.strict_queues) text += "strict_queues: true\n";
  if (const auto& [grace, least, most] = rules.preemption; rules.preemption != PreemptionRules())
    text += fmt::format("preemption: {{grace_period: {}, min_run_time: {}, max_preemptions: {}}}\n",
                        format_seconds(grace), format_seconds(least), most);
  if (!rules.queues.empty()) text += "queues:\n";
  for (const auto& [name, weight, quota, guarantee, preemptible, burst_after] : rules.queues) {
    text += fmt::format("  - {{name: {}, weight: {}{}{}{}{}}}\n", yaml_scalar(name), weight,
                        format_amounts("quota", quota, kUnlimited), format_amounts("guarantee", guarantee, 0),
                        preemptible ? ", preemptible: true" : "",
                        burst_after > 0 ? ", burst_after: " + format_time_or_never(burst_after) : "");
  }
  return text;
}

}  // namespace fedsched
