#include "experiments/report/run_tables.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/compare/verdicts.hpp"

namespace fedsched {

Table last_jobs_table(const Case& input, const Trial& trial) {
  Table table = {{"job", "cluster", "ended after", "why so late"}};
  if (!trial.history) return table;
  const History& history = *trial.history;
  for (const auto& [span, why] : history.last_jobs)
    table.push_back({printable(input.workload.jobs[span.job].job.name),
                     printable(history.clusters[span.cluster].name),
                     describe_seconds(to_seconds(span.end - history.origin)), why});
  return table;
}

Table clusters_table(const Case& input, const Trial& trial) {
  const bool shows_hours = trial.metrics.knows_cost && input.federation.has_elastic_nodes();
  const bool shows_cost = trial.metrics.knows_cost && input.federation.has_prices();
  Table table = {{"cluster", "jobs", "mean wait", "last end", "utilisation"}};
  if (shows_hours) table[0].emplace_back("node-hours");
  if (shows_cost) table[0].emplace_back("cost");
  for (const ClusterFigures& cluster : trial.metrics.clusters) {
    const auto time = [&](double seconds) { return cluster.jobs > 0 ? describe_seconds(seconds) : "-"; };
    table.push_back({printable(cluster.name), with_commas(cluster.jobs), time(cluster.mean_wait),
                     time(cluster.last_end), fmt::format("{:.1f}%", 100 * cluster.utilization)});
    if (shows_hours) table.back().push_back(fmt::format("{:.1f}", cluster.node_hours));
    if (shows_cost) table.back().push_back(describe_cost(cluster.cost));
  }
  return table;
}

}  // namespace fedsched
