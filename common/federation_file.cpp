#include "common/federation_file.hpp"

#include <fmt/format.h>

#include <set>

#include "common/document.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"

namespace fedsched {
namespace {

std::int64_t parse_node_cpu(std::string_view text) {
  const std::int64_t cpu = parse_cpu(text);
  if (cpu == 0) throw InputError(quote(text) + " leaves the node without CPU; write its number of cores");
  return cpu;
}

NodeGroup read_group(const Document& entry) {
  std::vector<std::string> keys = {"name", "count",      "cpu",        "memory",
                                   "gpu",  "idle_watts", "busy_watts", "boot_delay"};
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
  for (std::size_t r = 0; r < kRateCount; ++r) {
    if (const auto rate = entry.find(kRateNames[r])) group.rates[r] = rate->read(parse_rate);
  }
  if (const auto watts = entry.find("idle_watts")) group.idle_watts = watts->read(parse_number);
  if (const auto watts = entry.find("busy_watts")) group.busy_watts = watts->read(parse_number);
  if (const auto delay = entry.find("boot_delay")) group.boot_delay = delay->read(parse_time);
  if (group.power().busy_watts < group.power().idle_watts)
    throw entry.error("busy_watts is below idle_watts; give the node's whole draw when it is busy");
  return group;
}

/// The keys that a group need not have, each after a comma.
std::string format_extras(const NodeGroup& group) {
  std::string text;
  for (std::size_t r = 0; r < kRateCount; ++r) {
    if (group.rates[r] > 0) text += fmt::format(", {}: {}", kRateNames[r], format_memory(group.rates[r]));
  }
  if (group.idle_watts) text += fmt::format(", idle_watts: {}", *group.idle_watts);
  if (group.busy_watts) text += fmt::format(", busy_watts: {}", *group.busy_watts);
  if (group.boot_delay) text += ", boot_delay: " + format_seconds(*group.boot_delay);
  return text;
}

}  // namespace

Federation parse_federation(const std::string& text, const std::string& file) {
  return read_federation(Document::parse(text, file));
}

Federation read_federation(const Document& root) {
  root.allow_keys({"clusters"});
  Federation federation;
  std::set<std::string> cluster_names;
  std::int64_t nodes = 0;
  Amounts total;
  for (const Document& entry : root.at("clusters").items()) {
    entry.allow_keys({"name", "nodes"});
    Cluster& cluster = federation.clusters.emplace_back();
    cluster.name = entry.at("name").text();
    if (!cluster_names.insert(cluster.name).second) {
      throw entry.error(fmt::format("two clusters are named {}; rename one", quote(cluster.name)));
    }
    std::set<std::string> group_names;
    for (const Document& group_entry : entry.at("nodes").items()) {
      const NodeGroup& group = cluster.groups.emplace_back(read_group(group_entry));
      if (!group_names.insert(group.name).second) {
        throw group_entry.error(
            fmt::format("two node groups of cluster {} are named {}; give each its own name",
                        quote(cluster.name), quote(group.name)));
      }
      nodes += group.count;
      total += to_amounts(group.capacity) * group.count;
      if (nodes > kMaxNodes || total.largest() > 0x1p62 || std::ssize(federation.clusters) > kMaxClusters) {
        throw group_entry.error(
            fmt::format("the federation is too large; keep it within {} clusters, {} nodes and 4Ei of memory",
                        with_commas(kMaxClusters), with_commas(kMaxNodes)));
      }
    }
  }
  return federation;
}

std::string format_federation(const Federation& federation) {
  std::string text = "clusters:\n";
  for (const Cluster& cluster : federation.clusters) {
    text += fmt::format("  - name: {}\n    nodes:\n", yaml_scalar(cluster.name));
    for (const NodeGroup& group : cluster.groups) {
      text += fmt::format("      - {{name: {}, count: {}, cpu: {}, memory: {}, gpu: {}{}}}\n",
                          yaml_scalar(group.name), group.count, format_milli(group.capacity.cpu),
                          format_memory(group.capacity.memory), format_milli(group.capacity.gpu),
                          format_extras(group));
    }
  }
  return text;
}

}  // namespace fedsched
