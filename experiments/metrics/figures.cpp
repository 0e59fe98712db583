#include "experiments/metrics/figures.hpp"

#include <array>

namespace fedsched {
namespace {

using Needs = FigureSpec::Needs;

Balance balance(const Metrics& metrics) { return metrics.balance.value_or(Balance()); }
NodeBalance nodes(const Metrics& metrics) { return metrics.node_balance.value_or(NodeBalance()); }

double guarantee_kept(const Metrics& metrics) {
  const auto [within, prompt] = metrics.guarantees;
  return within > 0 ? 100 * static_cast<double>(prompt) / static_cast<double>(within) : 0;
}

template <Count Which>
double count(const Metrics& metrics) {
  return static_cast<double>(metrics.counts[Which]);
}

constexpr auto kFigures = std::to_array<FigureSpec>({
    {"makespan", "makespan (s)", [](const Metrics& m) { return m.makespan; }, 0, false, true},
    {"mean_jct", "mean JCT (s)", [](const Metrics& m) { return m.mean_jct; }, 0, false, true},
    {"mean_wait", "mean wait (s)", [](const Metrics& m) { return m.mean_wait; }, 1},
    {"mean_delay", "mean delay (s)", [](const Metrics& m) { return m.mean_delay; }, 1},
    {"p99_jct", "p99 JCT (s)", [](const Metrics& m) { return m.p99_jct; }, 0, false, true},
    {"p90_wait", "p90 wait (s)", [](const Metrics& m) { return m.p90_wait; }},
    {"p99_wait", "p99 wait (s)", [](const Metrics& m) { return m.p99_wait; }},
    {"worst_wait", "worst wait (s)", [](const Metrics& m) { return m.worst_wait; }},
    {"bounded_slowdown", "bounded slowdown", [](const Metrics& m) { return m.bounded_slowdown; }, 1},
    {"gpu_allocated", "GPU allocated (%)",
     [](const Metrics& m) { return 100 * m.packing.value_or(Packing()).allocated; }, 2, true, false,
     Needs::kPacking},
    {"lost_instances", "lost instances",
     [](const Metrics& m) { return static_cast<double>(m.lost_instances); }},
    {"energy_kwh", "energy (kWh)", [](const Metrics& m) { return m.energy_kwh; }, 1},
    {"cost", "cost", [](const Metrics& m) { return m.nodes.cost; }, 2},
    {"node_hours", "node-hours", [](const Metrics& m) { return m.nodes.node_hours; }, 1},
    {"lost_work", "lost core-seconds", [](const Metrics& m) { return m.lost_work; }},
    {"lost_share", "lost work (%)", [](const Metrics& m) { return 100 * m.lost_share; }, 2},
    {"within_guarantee", "jobs within their guarantee",
     [](const Metrics& m) { return static_cast<double>(m.guarantees.within); }, 0, true},
    {"guarantee_kept", "of those, started in time (%)", guarantee_kept, 2, true},
    {"delays", "delay actions", count<Count::kDelays>},
    {"jobs_migrated", "jobs migrated", count<Count::kMigrated>},
    {"nodes_woken", "nodes woken", count<Count::kNodesWoken>},
    {"rlsk_reward", "RLSK's reward", [](const Metrics& m) { return balance(m).reward(); }, 3, true, false,
     Needs::kBalance},
    {"rlsk_utilization", "utilisation", [](const Metrics& m) { return balance(m).utilization; }, 3, true,
     false, Needs::kBalance},
    {"imbalance_between", "imbalance between clusters", [](const Metrics& m) { return balance(m).between; },
     3, false, false, Needs::kBalance},
    {"imbalance_within", "imbalance within clusters", [](const Metrics& m) { return balance(m).within; }, 3,
     false, false, Needs::kBalance},
    {"node_utilization", "nodes' utilisation", [](const Metrics& m) { return nodes(m).utilization; }, 3, true,
     false, Needs::kNodeBalance},
    {"node_imbalance", "imbalance between nodes", [](const Metrics& m) { return nodes(m).imbalance; }, 3,
     false, false, Needs::kNodeBalance},
});

}  // namespace

std::span<const FigureSpec> all_figures() { return kFigures; }

const FigureSpec& find_figure(std::string_view name) {
  std::vector<std::string> known;
  for (const FigureSpec& figure : kFigures) {
    if (figure.name == name) return figure;
    known.emplace_back(figure.name);
  }
  throw InputError(unknown_word("figure", name, known));
}

}  // namespace fedsched
