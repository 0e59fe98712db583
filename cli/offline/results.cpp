#include "cli/offline/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "experiments/compare/fidelity.hpp"
#include "experiments/compare/queue_changes.hpp"
#include "experiments/compare/verdicts.hpp"
#include "experiments/report/result_tables.hpp"
#include "experiments/report/run_tables.hpp"
#include "experiments/report/study.hpp"

namespace fedsched {
namespace {

void warn_of_unschedulable(const std::string& name, const std::vector<Unschedulable>& refused) {
  constexpr std::size_t kListed = 10;
  fmt::print(stderr, "fedsched: {}: {} unschedulable, and left out of the figures:\n", printable(name),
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
      fmt::print("Family {}\n{}\n", printable(family), align(aggregates_table(comparison, cases)));
    }
  }
  fmt::print("{}{}{}\n\n", comparison.cases.size() > 1 ? "All cases\n" : "",
             align(aggregates_table(comparison)), describe_method(comparison));
  for (const Table& table : {queues_table(comparison), preemptions_table(comparison)}) {
    if (!table.empty()) fmt::print("{}\n", align(table));
  }
}

void print_verdicts(const Comparison& comparison) {
  if (comparison.ran_nothing()) return;
  const bool compares = comparison.policies.size() > 1;
  if (!compares && comparison.cases.size() == 1) {
    const Table last = last_jobs_table(comparison.cases.front(), comparison.trials.front());
    if (last.size() > 1) fmt::print("Job {} ended last. {}\n\n", last[1].front(), last[1].back());
  }
  if (!compares && comparison.study.figures.empty()) return;
  if (const std::vector<std::string> losers = describe_losers(comparison); !losers.empty())
    fmt::print("{}\n\n", join(losers, "\n"));
  for (const BestPolicy& best_policy : best_policies(comparison)) fmt::print("{}\n\n", best_policy.text);
  if (compares) fmt::print("{}\n\n", recommend(comparison).text);
  if (const std::optional<FidelityVerdict> fidelity = judge_fidelity(comparison))
    fmt::print("{}\n\n", fidelity->text);
}

}  // namespace

void print_results(const Comparison& comparison) {
  for (const std::string& warning : fallback_warnings(comparison))
    fmt::print(stderr, "fedsched: {}\n", warning);
  for (const auto& [name, refused] : unschedulable_jobs(comparison)) warn_of_unschedulable(name, *refused);
  Table inputs;
  for (const Case& input : comparison.inputs()) {
    for (std::vector<std::string>& row : input_table(input)) {
      if (row[0] == "Federation" || std::ranges::count(inputs, row) == 0) inputs.push_back(std::move(row));
    }
  }
  fmt::print("{}\n", align(inputs, 2));
  if (!comparison.packs()) {
    print_aggregates(comparison);
    print_verdicts(comparison);
  }
  std::vector<TitledTable> tables = study_tables(comparison);
  // The claims come last, so that they stay on the screen.
  if (!comparison.study.claims.empty()) std::ranges::rotate(tables, tables.begin() + 1);
  for (const auto& [title, table] : tables)
    fmt::print("{}\n{}\n", title, align(table, table[0][0] == "policy" ? 1 : table[0].size()));
}

}  // namespace fedsched
