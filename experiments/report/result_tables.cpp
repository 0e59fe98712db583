#include "experiments/report/result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/parse/quantity.hpp"
#include "experiments/compare/queue_changes.hpp"
#include "experiments/compare/verdicts.hpp"
#include "experiments/report/markup.hpp"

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
  if (ratio.mean > 11) return fmt::format("x {:.0f}", ratio.mean);
  if (!ratio.known || ratio.high - ratio.low < 1e-12) return fmt::format("{:+.1f}%", percent(ratio.mean));
  return fmt::format("{:+.1f}% [{:+.1f}, {:+.1f}]", percent(ratio.mean), percent(ratio.low),
                     percent(ratio.high));
}

/// For each policy; infinite where there is none.
std::vector<double> ratios_to_baseline(const Comparison& comparison, const Criterion& criterion,
                                       const std::vector<std::size_t>& cases) {
  const std::size_t policies = comparison.policies.size();
  std::vector<double> ratios(policies, std::numeric_limits<double>::infinity());
  for (std::size_t policy = 0; policy < policies; ++policy) {
    if (can_compete(comparison, criterion, policy))
      ratios[policy] = ratio_of(comparison, criterion, policy, comparison.baseline, cases).mean;
  }
  return ratios;
}

/// Appends a figure's column to a table with a row for each policy, and the columns that compare it.
void add_figure(const Comparison& comparison, const Criterion& criterion,
                const std::vector<std::size_t>& cases, Table& table) {
  const std::size_t policies = comparison.policies.size();
  const bool has_bound = criterion.log_bound != nullptr && comparison.shares_bounds();
  const bool compares = policies > 1 && can_compete(comparison, criterion, comparison.baseline);
  table[0].emplace_back(&criterion == &kMeanJct ? "mean JCT" : criterion.name);
  if (has_bound) table[0].emplace_back("/ bound");
  if (compares)
    table[0].emplace_back(comparison.seeds.size() > 1 || cases.size() > 1 ? "change [95% CI]" : "change");

  const std::vector<double> ratios = ratios_to_baseline(comparison, criterion, cases);
  const auto [least, most] = std::ranges::minmax(ratios);
  for (std::size_t policy = 0; policy < policies; ++policy) {
    std::vector<std::string>& row = table[policy + 1];
    if (!is_known(comparison, criterion, policy)) {
      row.emplace_back("unknown");
      row.resize(table[0].size());
      continue;
    }
    const double mean = mean_of(comparison, criterion, policy, cases).mean;
    row.push_back(&criterion == &kCost ? describe_cost(mean) : describe_seconds(mean));
    constexpr double kEqual = 1 + 1e-9;
    if (ratios[policy] < kEqual * least && most > kEqual * least) row.back() += kBestMark;
    if (has_bound)
      row.push_back(fmt::format("{:.2f}", over_bound(comparison, criterion, policy, cases).mean));
    if (!compares) continue;
    if (!is_comparable(comparison, policy)) {
      row.emplace_back("not comparable");
      continue;
    }
    row.push_back(policy == comparison.baseline
                      ? "baseline"
                      : describe_change(ratio_of(comparison, criterion, policy, comparison.baseline, cases)));
  }
}

/// The names of the queues that a table shows.
std::set<std::string> largest_queues(std::vector<QueueChange> changes) {
  constexpr std::size_t kMostShown = 20;
  std::ranges::stable_sort(changes, std::greater<>(),
                           [](const QueueChange& change) { return change.figures.share; });
  std::set<std::string> names;
  for (const QueueChange& change : changes) {
    if (names.size() < kMostShown) names.insert(change.figures.name);
  }
  return names;
}

}  // namespace

Table aggregates_table(const Comparison& comparison, const std::vector<std::size_t>& cases) {
  if (comparison.ran_nothing()) return {{"No job could run."}};
  Table table = {{"policy"}};
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy)
    table.push_back({comparison.label(policy)});
  for (const Criterion* criterion : shown_criteria(comparison))
    add_figure(comparison, *criterion, cases.empty() ? comparison.cases_in({}) : cases, table);

  const bool shows_energy = std::ranges::any_of(
      comparison.policies, [](const Policy& policy) { return !policy.controller.empty(); });
  const bool shows_losses = std::ranges::any_of(comparison.inputs(), [](const Case& each) {
    return each.has_outages() || each.has_preemptible_jobs();
  });
  table[0].insert(table[0].end(), {"p99 JCT", "utilisation"});
  if (shows_energy) table[0].emplace_back("energy");
  if (shows_losses) table[0].emplace_back("lost work");
  const std::vector<Aggregate> figures = aggregates(comparison, cases);
  Table sorted = {table[0]};
  for (const std::size_t policy : ranking(comparison, cases)) {
    const Aggregate& aggregate = figures[policy];
    std::vector<std::string>& row = sorted.emplace_back(table[policy + 1]);
    row.push_back(describe_seconds(aggregate.p99_jct.mean));
    row.push_back(fmt::format("{:.1f}%", 100 * aggregate.utilization.mean));
    if (shows_energy) row.push_back(fmt::format("{:.1f} kWh", aggregate.energy_kwh.mean));
    if (shows_losses) row.push_back(with_commas(std::llround(aggregate.lost_work.mean)) + " core-s");
  }
  return sorted;
}

std::string title_of(const Case& input) {
  return input.name + (input.federation_name.empty() ? "" : " on " + input.federation_name);
}

std::vector<std::pair<std::string, const std::vector<Unschedulable>*>> unschedulable_jobs(
    const Comparison& comparison) {
  std::vector<std::pair<std::string, const std::vector<Unschedulable>*>> lists;
  const bool has_replays = !std::ranges::all_of(comparison.policies, &Policy::is_as_ran);
  for (std::size_t input = 0; input < comparison.cases.size(); ++input) {
    for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
      const std::vector<Unschedulable>& refused = comparison.trial(input, policy, 0).metrics.unschedulable;
      std::string title = title_of(comparison.case_at(input, policy));
      if (comparison.policies[policy].is_as_ran() && has_replays) {
        // It leaves out what the others do, and also the jobs without a start.
        const std::size_t other = policy == 0 ? 1 : 0;
        if (refused.size() == comparison.trial(input, other, 0).metrics.unschedulable.size()) continue;
        title += " as it ran";
      }
      const auto has_title = [&](const auto& list) { return list.first == title; };
      if (!refused.empty() && std::ranges::none_of(lists, has_title))
        lists.emplace_back(std::move(title), &refused);
    }
  }
  return lists;
}

Table queues_table(const Comparison& comparison) {
  const std::vector<QueueChange> changes = queue_changes(comparison);
  if (changes.empty()) return {};
  const bool compares = comparison.policies.size() > 1;
  Table table = {{"queue", "jobs", "mean share", "mean wait"}};
  if (compares) table[0].emplace_back("change");
  table[0].insert(table[0].end(), {"p90 wait", "worst wait"});
  if (comparison.has_prices()) table[0].emplace_back("cost");
  const std::set<std::string> shown = largest_queues(changes);
  for (const QueueChange& change : changes) {
    const QueueFigures& queue = change.figures;
    if (!shown.contains(queue.name)) continue;
    std::vector<std::string>& row = table.emplace_back();
    row = {printable(queue.name) + (compares ? " under " + comparison.label(change.policy) : ""),
           with_commas(queue.jobs), fmt::format("{:.1f}%", 100 * queue.share),
           describe_seconds(queue.mean_wait)};
    if (compares) {
      const std::string ratio = describe_change({(queue.mean_wait + 1) / (change.baseline.mean_wait + 1)});
      row.push_back(change.policy == comparison.baseline ? "baseline"
                                                         : ratio + (change.loses() ? ", loses" : ""));
    }
    row.insert(row.end(), {describe_seconds(queue.p90_wait), describe_seconds(queue.worst_wait)});
    if (comparison.has_prices())
      row.push_back(is_known(comparison, kCost, change.policy) ? describe_cost(queue.cost) : "unknown");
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
                       comparison.policies.size() > 1 ? " under " + comparison.label(policy) : ""),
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
  Table table = {
      {"Workload", fmt::format("{}: {}", printable(input.name), describe(input.workload))},
      {"Federation", (input.federation_name.empty() ? "" : printable(input.federation_name) + ": ") +
                         describe(input.federation) + (input.sized ? " (sized to the workload)" : "")},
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
