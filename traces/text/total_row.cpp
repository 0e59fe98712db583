#include "traces/text/total_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

bool is_named_as_total(const std::string& name) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"total", "totals", "subtotal", "sum", "totale", "totaal", "gesamt",
                                       "summe", "somme", "suma", "Итого", "Всего", "合计", "总计", "合計"});
  return std::ranges::any_of(split(lower_case(name), " :"),
                             [&](const std::string& word) { return std::ranges::count(kWords, word) > 0; });
}

struct RowSum {
  double seconds = 0;
  double cpu = 0;
};

RowSum sum_of(std::span<const TraceJob> jobs) {
  RowSum sum;
  for (const auto& [job, durations, real_runs] : jobs) {
    for (const Time duration : durations) sum.seconds += to_seconds(duration);
    for (const Task& task : job.tasks) sum.cpu += static_cast<double>(task.demand.cpu);
  }
  return sum;
}

/// A spreadsheet saves its cells rounded, but adds them up exactly.
bool is_about(double total, double sum) { return sum > 0 && std::abs(total - sum) <= 0.02 * sum; }

}  // namespace

void check_for_total(Workload& workload, std::span<const std::int64_t> lines, const std::string& file) {
  constexpr std::size_t kLastRows = 4;
  const std::span<const TraceJob> jobs = workload.jobs;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const std::span<const TraceJob> others = i == 0 ? jobs.subspan(1) : jobs.first(i);
    if ((i > 0 && i + kLastRows < jobs.size()) || others.size() < 2 || jobs[i].job.tasks.size() > 1) continue;
    const RowSum own = sum_of(jobs.subspan(i, 1));
    const RowSum rest = sum_of(others);
    if (!is_about(own.seconds, rest.seconds)) continue;
    const std::string& name = jobs[i].job.name;
    if (is_named_as_total(name))
      throw InputError(file, lines[i],
                       quote(name) + " adds up the other rows; remove it, or rename it if it is a job");
    if (is_about(own.cpu, rest.cpu))
      workload.notes.push_back(fmt::format(
          "{} on line {} adds up the other rows; remove it unless it is a job.", quote(name), lines[i]));
  }
}

}  // namespace fedsched
