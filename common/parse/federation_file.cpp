#include "common/parse/federation_file.hpp"

#include <fmt/format.h>

#include <set>

#include "common/base/text.hpp"
#include "common/parse/document.hpp"
#include "common/parse/kubernetes_settings.hpp"
#include "common/parse/named_resources.hpp"
#include "common/parse/quantity.hpp"
#include "common/parse/rules_file.hpp"

namespace fedsched {
namespace {

std::int64_t parse_node_cpu(std::string_view text) {
  const std::int64_t cpu = parse_cpu(text);
  if (cpu == 0) throw InputError(quote(text) + " leaves the node without CPU; write its number of cores");
  return cpu;
}

Labels read_labels(const Document& entry) {
  Labels labels;
  for (const std::string& key : entry.keys()) {
    const Document label = entry.at(key);
    label.read(label.any_text(), [&](std::string_view value) {
      labels[parse_label_word(key)] = value.empty() ? "" : parse_label_word(value);
    });
  }
  return labels;
}

double parse_price(std::string_view text) {
  const std::optional<double> price = to_number(text);
  if (!price || *price < 0 || *price > 1e9)
    throw InputError(quote(text) +
                     " is not a price; write what a node costs an hour, without a currency, as 3.06");
  return *price;
}

/// Reads the keys that say what a group costs, and how it grows and shrinks.
void read_scaling(const Document& entry, NodeGroup& group) {
  if (const auto price = entry.find("price")) group.price = price->read(parse_price);
  if (const auto least = entry.find("min_count")) {
    group.min_count = static_cast<std::int32_t>(
        least->read([](std::string_view text) { return parse_count(text, 0, kMaxNodes); }));
    if (group.min_count > group.count)
      throw least->error(
          fmt::format("min_count is above count, which is {} and is the most nodes that the "
                      "group may have; raise count",
                      group.count));
  }
  if (const auto timeout = entry.find("idle_timeout")) {
    group.idle_timeout = timeout->read(parse_time_or_never);
    if (!group.min_count) throw timeout->error("idle_timeout is for an elastic group; add a min_count");
  }
}

NodeGroup read_group(const Document& entry) {
  std::vector<std::string> keys = {"name",          "count",      "cpu",        "memory",    "gpu",
                                   "idle_watts",    "busy_watts", "boot_delay", "labels",    "taints",
                                   "max_instances", "resources",  "price",      "min_count", "idle_timeout"};
  keys.insert(keys.end(), kRateNames.begin(), kRateNames.end());
  entry.allow_keys(keys);
  NodeGroup group;
  const std::optional<Document> name = entry.find("name");
  group.name = name ? name->text() : "node";
  if (const auto count = entry.find("count")) {
    group.count = static_cast<std::int32_t>(
        count->read([](std::string_view text) { return parse_count(text, 1, kMaxNodes); }));
  }
  group.capacity.cpu = entry.at("cpu").read(parse_node_cpu);
  if (const auto memory = entry.find("memory")) group.capacity.memory = memory->read(parse_memory);
  if (const auto gpu = entry.find("gpu")) {
    group.capacity.gpu =
        kDevice * gpu->read([](std::string_view text) { return parse_count(text, 0, kMaxDevices); });
  }
  if (const auto named = entry.find("resources")) group.capacity.named = read_named_resources(*named);
  for (std::size_t r = 0; r < kRateCount; ++r) {
    if (const auto rate = entry.find(kRateNames[r])) group.rates[r] = rate->read(parse_rate);
  }
  if (const auto watts = entry.find("idle_watts")) group.idle_watts = watts->read(parse_number);
  if (const auto watts = entry.find("busy_watts")) group.busy_watts = watts->read(parse_number);
  if (const auto delay = entry.find("boot_delay")) group.boot_delay = delay->read(parse_time);
  if (const auto labels = entry.find("labels")) group.labels = read_labels(*labels);
  const std::optional<Document> taints = entry.find("taints");
  for (const Document& taint : taints ? taints->any_items() : std::vector<Document>())
    taint.read([&](std::string_view text) { add_taint(group.labels, text); });
  if (const auto most = entry.find("max_instances"))
    group.max_instances = static_cast<std::int32_t>(
        most->read([](std::string_view text) { return parse_count(text, 1, kAnyNumber); }));
  read_scaling(entry, group);
  if (group.power().busy_watts < group.power().idle_watts)
    throw entry.error("busy_watts is below idle_watts; give the node's whole draw when it is busy");
  return group;
}

/// Formats a group's optional keys, each preceded by a comma.
std::string format_extras(const NodeGroup& group) {
  std::string text;
  for (std::size_t r = 0; r < kRateCount; ++r) {
    if (group.rates[r] > 0) text += fmt::format(", {}: {}", kRateNames[r], format_memory(group.rates[r]));
  }
  std::vector<std::string> named;
  for (const auto& [name, amount] : group.capacity.named.entries())
    named.push_back(yaml_scalar(name) + ": " + format_whole(amount));
  if (!named.empty()) text += ", resources: {" + join(named, ", ") + "}";
  if (group.idle_watts) text += fmt::format(", idle_watts: {}", *group.idle_watts);
  if (group.busy_watts) text += fmt::format(", busy_watts: {}", *group.busy_watts);
  if (group.boot_delay) text += ", boot_delay: " + format_seconds(*group.boot_delay);
  if (group.price) text += fmt::format(", price: {}", *group.price);
  if (group.min_count) text += fmt::format(", min_count: {}", *group.min_count);
  if (group.min_count && group.idle_timeout != kDefaultIdleTimeout)
    text += ", idle_timeout: " + format_time_or_never(group.idle_timeout);
  std::vector<std::string> labels;
  for (const auto& label : group.labels) {
    if (!is_taint(label)) labels.push_back(yaml_scalar(label.first) + ": " + yaml_scalar(label.second));
  }
  if (group.max_instances != kAnyNumber) text += fmt::format(", max_instances: {}", group.max_instances);
  if (!labels.empty()) text += ", labels: {" + join(labels, ", ") + "}";
  std::vector<std::string> taints = taints_of(group.labels);
  std::ranges::transform(taints, taints.begin(), yaml_scalar);
  if (!taints.empty()) text += ", taints: [" + join(taints, ", ") + "]";
  return text;
}

/// Through aliases, a small file can repeat a group a million times, so each is read only once.
class GroupReader {
 public:
  NodeGroup read(const Document& entry) {
    const std::optional<std::int64_t> offset = entry.offset();
    if (!offset) return read_group(entry);
    const auto known = groups_.find(*offset);
    return known != groups_.end() ? known->second : groups_[*offset] = read_group(entry);
  }

 private:
  std::map<std::int64_t, NodeGroup> groups_;
};

constexpr std::int64_t kMostLabels = 10'000'000;

InputError too_large(const Document& entry) {
  return entry.error(fmt::format(
      "the federation is too large; keep it within {} clusters, {} nodes, {} labels and 4Ei of memory",
      with_commas(kMaxClusters), with_commas(kMaxNodes), with_commas(kMostLabels)));
}

}  // namespace

Federation parse_federation(const std::string& text, const std::string& file) {
  return read_federation(Document::parse(text, file));
}

Federation read_federation(const Document& root) {
  Federation federation = read_global_settings(root);
  (void)root.at("clusters").items();
  return federation;
}

Federation read_global_settings(const Document& root) {
  root.allow_keys(
      {"clusters", "queues", "max_wait", "fair_share_half_life", "strict_queues", "preemption", "hub"});
  Federation federation{{}, read_rules(root)};
  if (const auto hub = root.find("hub")) federation.hub = read_hub(*hub, federation.rules);
  std::set<std::string> cluster_names;
  GroupReader groups;
  std::int64_t nodes = 0;
  std::int64_t labels = 0;
  Amounts total;
  for (const Document& entry : root.items_at({"clusters"})) {
    entry.allow_keys({"name", "nodes", "kubeconfig", "context", "namespace", "namespaces", "image",
                      "scheduler", "start_timeout"});
    Cluster& cluster = federation.clusters.emplace_back();
    cluster.name = entry.at("name").text();
    if (!cluster_names.insert(cluster.name).second) {
      throw entry.error(fmt::format("two clusters are named {}; rename one", quote(cluster.name)));
    }
    if (std::ssize(federation.clusters) > kMaxClusters) throw too_large(entry);
    cluster.kubernetes = read_kubernetes(entry);
    if (!entry.find("nodes")) continue;
    std::vector<NodeGroup>& listed = cluster.kubernetes ? cluster.kubernetes->pools : cluster.groups;
    std::set<std::string> group_names;
    for (const Document& group_entry : entry.at("nodes").items()) {
      const NodeGroup& group = listed.emplace_back(groups.read(group_entry));
      if (cluster.kubernetes && !group.min_count && !group.price)
        throw group_entry.error(
            "a Kubernetes cluster lists no nodes but groups with a min_count or a price; add one, or remove "
            "the group");
      if (!group_names.insert(group.name).second) {
        throw group_entry.error(
            fmt::format("two node groups of cluster {} are named {}; give each its own name",
                        quote(cluster.name), quote(group.name)));
      }
      nodes += group.count;
      total += to_amounts(group.capacity) * group.count;
      labels += std::ssize(group.labels);
      if (nodes > kMaxNodes || labels > kMostLabels || total.largest() > 0x1p62) throw too_large(group_entry);
    }
  }
  if (!federation.clusters.empty()) check_rules(root, federation);
  return federation;
}

std::string describe_missing_nodes(const Cluster& cluster, std::string_view purpose) {
  return fmt::format(
      "cluster {} is a live Kubernetes cluster; {}, make a federation with `kubectl get nodes -o json` and "
      "`fedsched trace convert`",
      quote(cluster.name), purpose);
}

std::string format_federation(const Federation& federation) {
  std::string text = "clusters:\n";
  for (const Cluster& cluster : federation.clusters) {
    text += fmt::format("  - name: {}\n{}", yaml_scalar(cluster.name),
                        cluster.kubernetes ? format_kubernetes(*cluster.kubernetes) : "");
    const std::vector<NodeGroup>& groups = cluster.kubernetes ? cluster.kubernetes->pools : cluster.groups;
    if (!groups.empty()) text += "    nodes:\n";
    for (const NodeGroup& group : groups) {
      text += fmt::format("      - {{name: {}, count: {}, cpu: {}, memory: {}, gpu: {}{}}}\n",
                          yaml_scalar(group.name), group.count, format_milli(group.capacity.cpu),
                          format_memory(group.capacity.memory), format_milli(group.capacity.gpu),
                          format_extras(group));
    }
  }
  return text + format_rules(federation.rules) + (federation.hub ? format_hub(*federation.hub) : "");
}

}  // namespace fedsched
