#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "traces/csv.hpp"
#include "traces/native.hpp"

namespace fedsched {
namespace {

enum Column : std::uint8_t {
  kJob,
  kTask,
  kSubmit,
  kDuration,
  kEstimate,
  kInstances,
  kCpu,
  kMemory,
  kGpu,
  kAfter,
  kFirstRate
};
constexpr auto kColumnNames = std::to_array<std::string_view>(
    {"job", "task", "submit", "duration", "estimate", "instances", "cpu", "memory", "gpu", "after",
     kRateNames[0], kRateNames[1], kRateNames[2], kRateNames[3]});
constexpr auto kRequired = std::to_array({kJob, kDuration, kCpu});

/// Finds a row's cells by the header's names.
class Table {
 public:
  /// Reads the header. Columns that it does not know go into `notes`.
  Table(CsvReader& csv, std::vector<std::string>& notes) : csv_(csv), width_(csv.cells().size()) {
    std::vector<std::string> unknown;
    for (std::size_t position = 0; position < width_; ++position) {
      const std::string name = lower_case(csv.cells()[position]);
      const auto column =
          static_cast<std::size_t>(std::ranges::find(kColumnNames, name) - kColumnNames.begin());
      if (column == kColumnNames.size()) {
        if (!name.empty()) unknown.push_back(name);
      } else if (positions_[column]) {
        throw csv.error(fmt::format("the column {} stands twice; remove one", quote(name)));
      } else {
        positions_[column] = position;
      }
    }
    check_header(unknown);
    for (const std::string& name : unknown)
      notes.push_back(fmt::format("The column {} was ignored.", quote(name)));
  }

  void check_row() const {
    const Cells& cells = csv_.cells();
    if (cells.size() < width_ ||
        !std::ranges::all_of(std::span(cells).subspan(width_), &std::string_view::empty)) {
      throw csv_.error(
          fmt::format("the row {} has {} cells and the header has {}; give each column one cell, and "
                      "quote a cell that holds a comma",
                      quote(fmt::format("{}", fmt::join(cells, ","))), cells.size(), width_));
    }
    for (const Column column : kRequired) {
      if (cell(column).empty())
        throw csv_.error(fmt::format("{} is empty; every row needs one", kColumnNames[column]));
    }
  }

  [[nodiscard]] std::string_view cell(Column column) const {
    const std::optional<std::size_t> position = positions_[column];
    return position ? csv_.cells()[*position] : std::string_view();
  }

  std::int64_t number(Column column, std::int64_t (*parser)(std::string_view), std::int64_t if_empty) const {
    try {
      return cell(column).empty() ? if_empty : parser(cell(column));
    } catch (const InputError& problem) {
      throw csv_.error(fmt::format("{} {}", kColumnNames[column], problem.what()));
    }
  }

 private:
  void check_header(const std::vector<std::string>& unknown) const {
    std::vector<std::string> absent;
    for (std::size_t column = 0; column < kColumnNames.size(); ++column) {
      if (!positions_[column]) absent.emplace_back(kColumnNames[column]);
    }
    for (const std::string& name : unknown) {
      if (const std::optional<std::string> meant = nearest_word(name, absent)) {
        throw csv_.error(fmt::format("unknown column {}; name it '{}', or something else to have it ignored",
                                     quote(name), *meant));
      }
    }
    for (const Column column : kRequired) {
      if (positions_[column]) continue;
      throw csv_.error(
          fmt::format("the header {} has no column '{}'; a workload is a CSV, separated by commas, with at "
                      "least the columns "
                      "job, duration and cpu, or an Alibaba batch_task table",
                      quote(fmt::format("{}", fmt::join(csv_.cells(), ","))), kColumnNames[column]));
    }
  }

  CsvReader& csv_;
  std::size_t width_;
  std::array<std::optional<std::size_t>, kColumnNames.size()> positions_;
};

/// What is kept of a task's row until all of its job has been read.
struct Origin {
  std::int64_t line = 0;
  std::string after;
};

Task read_task(const Table& table, std::size_t position) {
  Task task;
  task.name = table.cell(kTask);
  if (task.name.empty()) task.name = position == 0 ? "main" : fmt::format("main-{}", position + 1);
  task.not_before = table.number(kSubmit, parse_time, 0);
  task.estimate = table.number(kEstimate, parse_time, kNoEstimate);
  task.instances = static_cast<std::int32_t>(
      table.number(kInstances, [](std::string_view text) { return parse_count(text, 1, kMaxInstances); }, 1));
  task.demand = {table.number(kCpu, parse_cpu, 0), table.number(kMemory, parse_memory, 0),
                 table.number(kGpu, parse_gpu, 0)};
  for (std::size_t r = 0; r < kRateCount; ++r)
    task.rates[r] = table.number(static_cast<Column>(kFirstRate + r), parse_rate, 0);
  return task;
}

void link_tasks(Job& job, const std::vector<Origin>& origins, const std::string& file) {
  std::unordered_map<std::string_view, TaskIndex> index_of;
  for (TaskIndex i = 0; i < job.tasks.size(); ++i) {
    const auto [first, added] = index_of.try_emplace(job.tasks[i].name, i);
    if (added) continue;
    throw InputError(file, origins[i].line,
                     fmt::format("job {} already has a task {}, on line {}; rename one of them",
                                 quote(job.name), quote(job.tasks[i].name), origins[first->second].line));
  }
  for (TaskIndex i = 0; i < job.tasks.size(); ++i) {
    std::vector<TaskIndex>& after = job.tasks[i].after;
    for (const std::string& parent : split(origins[i].after, " \t")) {
      const auto found = index_of.find(parent);
      if (found == index_of.end()) {
        throw InputError(
            file, origins[i].line,
            fmt::format("after names {}, but job {} has no such task; list tasks of the same job, "
                        "separated by spaces",
                        quote(parent), quote(job.name)));
      }
      after.push_back(found->second);
    }
    std::ranges::sort(after);
    after.erase(std::unique(after.begin(), after.end()), after.end());
  }
}

void refuse_cycle(const Job& job, const std::vector<Origin>& origins, const std::string& file) {
  constexpr std::size_t kShown = 12;
  const std::vector<TaskIndex> cycle = find_cycle(job);
  if (cycle.empty()) return;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(cycle.size(), kShown); ++i)
    names.push_back(quote(job.tasks[cycle[i]].name));
  if (cycle.size() > kShown) names.emplace_back("...");
  throw InputError(file, origins[cycle.front()].line,
                   fmt::format("job {} has a dependency cycle: {} after {}; remove one of these from `after`",
                               quote(job.name), join(names, " after "), names.front()));
}

}  // namespace

Workload read_native(TextReader& text) {
  Workload workload;
  workload.format = "native";
  CsvReader csv(text);
  if (!csv.next()) throw InputError(text.name() + ": the file is empty");
  const Table table(csv, workload.notes);

  std::unordered_map<std::string, std::size_t> position_of;
  std::vector<std::vector<Origin>> origins;
  while (csv.next()) {
    table.check_row();
    const auto [found, added] = position_of.try_emplace(std::string(table.cell(kJob)), workload.jobs.size());
    if (added) {
      workload.jobs.emplace_back().job = {0, found->first, kNever, {}};
      origins.emplace_back();
    }
    TraceJob& entry = workload.jobs[found->second];
    entry.durations.push_back(table.number(kDuration, parse_time, 0));
    entry.job.tasks.push_back(read_task(table, entry.job.tasks.size()));
    entry.job.submit = std::min(entry.job.submit, entry.job.tasks.back().not_before);
    origins[found->second].push_back({csv.line(), std::string(table.cell(kAfter))});
  }
  for (std::size_t i = 0; i < workload.jobs.size(); ++i) {
    link_tasks(workload.jobs[i].job, origins[i], text.name());
    refuse_cycle(workload.jobs[i].job, origins[i], text.name());
  }
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
