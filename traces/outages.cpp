#include "traces/outages.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/random.hpp"
#include "common/parse/quantity.hpp"
#include "traces/text/header.hpp"

namespace fedsched {
namespace {

enum OutageColumn : std::uint8_t { kCluster, kNode, kStart, kEnd };

std::uint32_t position_of(std::string_view name, std::string_view kind,
                          const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 20;
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<std::uint32_t>(found - names.begin());
  const auto listed = static_cast<std::ptrdiff_t>(std::min(names.size(), kMostListed));
  throw InputError("is an " + unknown_word(kind, name, {names.begin(), names.begin() + listed}) +
                   (names.size() > kMostListed ? ", ..." : ""));
}

}  // namespace

std::vector<Outage> load_outages(const std::filesystem::path& path, const Federation& federation) {
  TextReader text(path, {});
  CsvReader csv(text);
  Header table(csv, {"cluster", "node", "start", "end"});
  table.expect_numbers(kStart);
  table.expect_numbers(kEnd);
  if (!table.unknown().empty())
    throw csv.error(unknown_word("column", table.unknown().front(), {"cluster", "node", "start", "end"}));
  if (!table.has(kCluster) || !table.has(kStart) || !table.has(kEnd))
    throw csv.error("outages need the columns cluster, start and end, and may have node");
  std::vector<std::string> clusters;
  std::vector<std::vector<std::string>> nodes;
  for (const Cluster& cluster : federation.clusters) {
    clusters.push_back(cluster.name);
    nodes.push_back(cluster.node_names());
  }
  std::vector<Outage> outages;
  while (csv.next()) {
    table.check_width();
    if (outages.size() == kMaxOutages) throw csv.error("there are over a million outages; list fewer");
    Outage& outage = outages.emplace_back();
    outage.cluster =
        table.read(kCluster, [&](std::string_view name) { return position_of(name, "cluster", clusters); });
    if (!table.cell(kNode).empty())
      outage.node = table.read(
          kNode, [&](std::string_view name) { return position_of(name, "node", nodes[outage.cluster]); });
    outage.start = table.read(kStart, parse_time);
    outage.end = table.read(kEnd, parse_time);
    if (outage.end <= outage.start)
      throw csv.error("end " + quote(table.cell(kEnd)) + " is not after the start; write a later time");
  }
  return outages;
}

std::vector<Outage> draw_outages(const Federation& federation, const FailureRates& rates, Time from,
                                 Time until, std::uint64_t seed) {
  std::vector<Outage> outages;
  const auto draw = [&](ClusterId cluster, std::optional<NodeId> node, Time mtbf) {
    if (mtbf == kNever) return;
    Random random(derive_seed(seed, federation.clusters[cluster].name + " fails", node ? *node + 1 : 0));
    const auto exponential = [&](Time mean) {
      return std::llround(std::clamp(-static_cast<double>(mean) * std::log(1 - random.uniform()), 1.0, 1e17));
    };
    for (Time start = from + exponential(mtbf); start < until;
         start = outages.back().end + exponential(mtbf)) {
      if (outages.size() == kMaxOutages)
        throw InputError("there would be over a million outages; raise the time between failures");
      outages.push_back({cluster, node, start, start + exponential(rates.repair)});
    }
  };
  for (ClusterId cluster = 0; cluster < federation.clusters.size(); ++cluster) {
    draw(cluster, std::nullopt, rates.cluster_mtbf);
    const std::size_t nodes = federation.clusters[cluster].node_count();
    for (NodeId node = 0; node < nodes; ++node) draw(cluster, node, rates.node_mtbf);
  }
  return outages;
}

}  // namespace fedsched
