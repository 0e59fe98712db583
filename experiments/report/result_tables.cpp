#include "experiments/report/result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

std::string describe_outages(const Case& input) {
  const FailureRates& rates = input.failures;
  std::vector<std::string> parts;
  if (!input.outages.empty()) parts.push_back(with_commas(std::ssize(input.outages)) + " given");
  if (rates.node_mtbf != kNever)
    parts.push_back("each node fails every " + describe_seconds(to_seconds(rates.node_mtbf)));
  if (rates.cluster_mtbf != kNever)
    parts.push_back("each cluster fails every " + describe_seconds(to_seconds(rates.cluster_mtbf)));
  if (rates.any())
    parts.back() += " for " + describe_seconds(to_seconds(rates.repair)) + " on average, drawn from the seed";
  return join(parts, "; ");
}

std::string describe_change(const Interval& ratio) {
  const auto percent = [](double value) { return 100 * (value - 1); };
  if (!ratio.known) return fmt::format("{:+.1f}%", percent(ratio.mean));
  return fmt::format("{:+.1f}% [{:+.1f}, {:+.1f}]", percent(ratio.mean), percent(ratio.low),
                     percent(ratio.high));
}

}  // namespace

Table aggregates_table(const Comparison& comparison, const std::vector<Aggregate>& aggregates) {
  if (comparison.ran_nothing()) return {{"No job could run."}};
  const bool compares = aggregates.size() > 1;
  Table table = {{"policy"}};
  for (const char* figure : {"makespan", "mean JCT"}) {
    table[0].insert(table[0].end(), {figure, "/ bound"});
    if (compares) table[0].emplace_back("change [95% CI]");
  }
  table[0].insert(table[0].end(), {"p99 JCT", "utilisation"});
  const bool shows_energy = std::ranges::any_of(
      comparison.policies, [](const Policy& policy) { return !policy.controller.empty(); });
  if (shows_energy) table[0].emplace_back("energy");
  const bool shows_losses = std::ranges::any_of(
      comparison.cases, [](const Case& each) { return each.has_outages() || each.has_preemptible_jobs(); });
  if (shows_losses) table[0].emplace_back("lost work");
  for (std::size_t policy = 0; policy < aggregates.size(); ++policy) {
    const Aggregate& aggregate = aggregates[policy];
    std::vector<std::string> row = {comparison.policies[policy].name};
    for (const TimeAggregate& figure : {aggregate.makespan, aggregate.mean_jct}) {
      row.push_back(describe_seconds(figure.seconds.mean));
      row.push_back(fmt::format("{:.2f}", figure.over_bound.mean));
      if (compares)
        row.push_back(policy == comparison.baseline ? "baseline" : describe_change(figure.over_baseline));
    }
    row.push_back(describe_seconds(aggregate.p99_jct.mean));
    row.push_back(fmt::format("{:.1f}%", 100 * aggregate.utilization.mean));
    if (shows_energy) row.push_back(fmt::format("{:.1f} kWh", aggregate.energy_kwh.mean));
    if (shows_losses) row.push_back(with_commas(std::llround(aggregate.lost_work.mean)) + " core-s");
    table.push_back(std::move(row));
  }
  return table;
}

Table queues_table(const Comparison& comparison) {
  constexpr std::size_t kMostShown = 20;
  Table table;
  if (comparison.cases.size() != 1) return table;
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
    std::vector<QueueFigures> queues = comparison.trial(0, policy, 0).metrics.queues;
    if (queues.size() > kMostShown) std::ranges::stable_sort(queues, std::greater<>(), &QueueFigures::share);
    queues.resize(std::min(queues.size(), kMostShown));
    for (const auto& [name, jobs, mean_wait, worst_wait, share] : queues) {
      table.push_back(
          {printable(name) +
               (comparison.policies.size() > 1 ? " under " + comparison.policies[policy].name : ""),
           with_commas(jobs), fmt::format("{:.1f}%", 100 * share), describe_seconds(mean_wait),
           describe_seconds(worst_wait)});
    }
  }
  if (!table.empty()) {
    table.insert(
        table.begin(),
        {comparison.seeds.size() > 1 ? fmt::format("queue, with seed {}", comparison.seeds.front()) : "queue",
         "jobs", "mean share", "mean wait", "worst wait"});
  }
  return table;
}

Table preemptions_table(const Comparison& comparison) {
  constexpr std::size_t kMostShown = 10;
  Table table;
  if (comparison.cases.size() != 1) return table;
  const bool has_gpus = comparison.cases.front().federation.capacity().gpu > 0;
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
    std::vector<PreemptionFigures> rows = comparison.trial(0, policy, 0).metrics.preemptions;
    rows.resize(std::min(rows.size(), kMostShown));
    for (const auto& [by, victim, reclaims, instances, lost] : rows) {
      const Amounts hours = shares(lost * (1.0 / 3600), {kCore, 0, kDevice});
      table.push_back(
          {fmt::format("{} stopped {} by {}{}", printable(by), printable(victim),
                       reclaims ? "guarantee" : "priority",
                       comparison.policies.size() > 1 ? " under " + comparison.policies[policy].name : ""),
           with_commas(instances), fmt::format("{:.1f}", hours[0])});
      if (has_gpus) table.back().push_back(fmt::format("{:.1f}", hours[2]));
    }
  }
  if (table.empty()) return table;
  table.insert(table.begin(), {"preemptions between queues", "instances", "lost core-hours"});
  if (has_gpus) table.front().emplace_back("lost GPU-hours");
  return table;
}

Table input_table(const Case& input) {
  Table table = {{"Workload", fmt::format("{}: {}", printable(input.name), describe(input.workload))},
                 {"Federation", describe(input.federation) + (input.sized ? " (sized to the workload)" : "")},
                 {"Estimates", describe_estimates(input.workload, input.estimates, input.estimate_noise)}};
  if (input.estimate_scale != 1)
    table.back().back() += fmt::format(", then multiplied by {}", input.estimate_scale);
  if (input.pack > 0)
    table.back() = {"Packing", fmt::format("pods arrive until they want {:g}% of the GPUs, and none leaves",
                                           100 * input.pack)};
  if (input.has_outages()) table.push_back({"Outages", describe_outages(input)});
  if (input.message_delay > 0)
    table.push_back({"Messages", "take " + format_seconds(input.message_delay) + " s each way"});
  if (input.instance_spread > 0)
    table.push_back(
        {"Instances", fmt::format("run unequally long, with a sigma of {}", input.instance_spread)});
  if (input.start_delay > 0)
    table.push_back(
        {"Starts", "take " + format_seconds(input.start_delay) + " s, in which the room is held"});
  if (input.workload.left_out.all.jobs > 0) table.push_back({"Left out", describe_left_out(input.workload)});
  if (!input.workload.skipped.empty()) table.push_back({"Skipped", describe_skipped(input.workload)});
  for (const std::string& note : input.workload.notes) table.push_back({"Note", note});
  return table;
}

}  // namespace fedsched
