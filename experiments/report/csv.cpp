#include "experiments/report/csv.hpp"

#include <fmt/format.h>

#include "traces/text/csv.hpp"

namespace fedsched {
namespace {

std::string packing_csv(const Comparison& comparison) {
  std::string text = "case,policy,seed,pods,dropped,gpu_allocated\n";
  comparison.for_each_trial([&](const Case& input, const Policy& policy, const Trial& trial) {
    const Packing packing = trial.metrics.packing.value_or(Packing());
    text += fmt::format("{},{},{},{},{},{}\n", spreadsheet_cell(input.name), spreadsheet_cell(policy.name),
                        trial.seed, packing.pods, packing.dropped, 100 * packing.allocated);
  });
  return text;
}

}  // namespace

std::string results_csv(const Comparison& comparison) {
  if (comparison.packs()) return packing_csv(comparison);
  std::string text =
      "case,synthetic,estimates,policy,seed,jobs,instances,skipped_rows,unschedulable,"
      "makespan,makespan_bound,mean_jct,mean_jct_bound,p99_jct,mean_wait,utilization,imbalance,"
      "energy_kwh,lost_work,worst_wait,bounded_slowdown,lost_instances,p90_wait,cost,federation\n";
  comparison.for_each_trial([&](const Case& input, const Policy& policy, const Trial& trial) {
    const Metrics& m = trial.metrics;
    text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n",
                        spreadsheet_cell(input.name), input.workload.synthetic(), name_of(input.estimates),
                        spreadsheet_cell(policy.name), trial.seed, m.jobs, m.instances,
                        input.workload.skipped_rows(), m.unschedulable.size(), m.makespan, m.bounds.makespan,
                        m.mean_jct, m.bounds.mean_jct, m.p99_jct, m.mean_wait, m.utilization.largest(),
                        m.imbalance, m.energy_kwh, m.lost_work, m.worst_wait, m.bounded_slowdown,
                        m.lost_instances, m.p90_wait, m.knows_cost ? fmt::format("{}", m.nodes.cost) : "",
                        spreadsheet_cell(input.federation_name));
  });
  return text;
}

}  // namespace fedsched
