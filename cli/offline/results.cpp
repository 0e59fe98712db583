#include "cli/offline/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "experiments/report/result_tables.hpp"
#include "experiments/report/study.hpp"

namespace fedsched {
namespace {

void warn_of_unschedulable(const Case& input, const Metrics& metrics) {
  constexpr std::size_t kListed = 10;
  const std::vector<Unschedulable>& refused = metrics.unschedulable;
  if (refused.empty()) return;
  fmt::print(stderr, "fedsched: {}: {} unschedulable, and left out of the figures:\n", printable(input.name),
             counted(std::ssize(refused), "job") + (refused.size() == 1 ? " is" : " are"));
  for (std::size_t i = 0; i < std::min(refused.size(), kListed); ++i) {
    fmt::print(stderr, "  job {}: {}\n", quote(refused[i].job), refused[i].reason);
  }
  if (refused.size() > kListed)
    fmt::print(stderr, "  and {} more, which the JSON file lists\n", refused.size() - kListed);
}

void print_aggregates(const Comparison& comparison) {
  // A study with figures has its own table for each family.
  if (comparison.study.figures.empty()) {
    for (const auto& [family, cases] : families(comparison)) {
      fmt::print("Family {}\n{}\n", printable(family),
                 align(aggregates_table(comparison, aggregates(comparison, cases))));
    }
  }
  fmt::print("{}{}{}\n\n", comparison.cases.size() > 1 ? "All cases\n" : "",
             align(aggregates_table(comparison, aggregates(comparison))), describe_method(comparison));
  for (const Table& table : {queues_table(comparison), preemptions_table(comparison)}) {
    if (!table.empty()) fmt::print("{}\n", align(table));
  }
  if (comparison.policies.size() == 1 && comparison.study.figures.empty()) return;
  for (const BestPolicy& best_policy : best_policies(comparison)) fmt::print("{}\n\n", best_policy.text);
}

}  // namespace

void print_results(const Comparison& comparison) {
  for (const std::string& warning : fallback_warnings(comparison))
    fmt::print(stderr, "fedsched: {}\n", warning);
  Table inputs;
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    warn_of_unschedulable(comparison.cases[i], comparison.trial(i, 0, 0).metrics);
    for (std::vector<std::string>& row : input_table(comparison.cases[i])) {
      if (row[0] == "Federation" || std::ranges::count(inputs, row) == 0) inputs.push_back(std::move(row));
    }
  }
  fmt::print("{}\n", align(inputs, 2));
  if (!comparison.packs()) print_aggregates(comparison);
  std::vector<TitledTable> tables = study_tables(comparison);
  // The claims come last, so that they stay on the screen.
  if (!comparison.study.claims.empty()) std::ranges::rotate(tables, tables.begin() + 1);
  for (const auto& [title, table] : tables)
    fmt::print("{}\n{}\n", title, align(table, table[0][0] == "policy" ? 1 : table[0].size()));
}

}  // namespace fedsched
