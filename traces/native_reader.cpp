#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "common/job_fields.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "traces/csv.hpp"
#include "traces/header.hpp"
#include "traces/native.hpp"
#include "traces/submit_times.hpp"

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
  kFirstRate,
  kGang = kFirstRate + kRateCount,
  kNodeLabels,
  kFirstJobField
};
constexpr auto kColumnNames = std::to_array<std::string_view>(
    {"job", "task", "submit", "duration", "estimate", "instances", "cpu", "memory", "gpu", "after",
     kRateNames[0], kRateNames[1], kRateNames[2], kRateNames[3], "gang", "node_labels"});
constexpr auto kRequired = std::to_array({kJob, kDuration, kCpu});

/// Columns that it does not know go into `notes`.
Header read_header(CsvReader& csv, const ColumnNames& renamed, std::vector<std::string>& notes) {
  std::vector<std::string_view> names(kColumnNames.begin(), kColumnNames.end());
  for (const JobField& field : job_fields()) names.emplace_back(field.name);
  Header header(csv, names, renamed);
  for (std::size_t column = kSubmit; column < kGang; ++column) {
    if (column != kAfter) header.expect_numbers(column);
  }
  const auto absent = [&](std::size_t begin, std::size_t end) {
    std::vector<std::string> words;
    for (std::size_t column = begin; column < end; ++column) {
      if (!header.has(column)) words.emplace_back(names[column]);
    }
    return words;
  };
  for (const std::string& name : header.unknown()) {
    if (const std::optional<std::string> meant = nearest_word(name, absent(0, kGang))) {
      throw csv.error(fmt::format("unknown column {}; name it '{}', or something else to have it ignored",
                                  quote(name), *meant));
    }
    // No error for the rules' columns: a file that was read without them must still be read.
    const std::optional<std::string> meant = nearest_word(name, absent(kGang, names.size()));
    notes.push_back(fmt::format("The column {} was ignored{}", quote(name),
                                meant ? "; did you mean '" + *meant + "'?" : "."));
  }
  for (const Column column : kRequired) {
    if (header.has(column)) continue;
    throw csv.error(fmt::format(
        "the header {} has no column '{}'; a workload is a CSV with at least the columns job, duration and "
        "cpu, or a trace in a known format. If it has another name, say --columns {}=NAME",
        quote(fmt::format("{}", fmt::join(csv.cells(), ","))), kColumnNames[column], kColumnNames[column]));
  }
  return header;
}

void check_row(const CsvReader& csv, const Header& table) {
  table.check_width();
  for (const Column column : kRequired) {
    if (table.cell(column).empty())
      throw csv.error(fmt::format("{} is empty; every row needs one", kColumnNames[column]));
  }
}

/// A field of the job may stand in any of its rows. `given` has a bit for each that has.
void read_job_fields(const CsvReader& csv, const Header& table, Job& job, unsigned& given) {
  for (std::size_t i = 0; i < job_fields().size(); ++i) {
    const JobField& field = job_fields()[i];
    if (table.cell(kFirstJobField + i).empty()) continue;
    const std::string before = field.format(job);
    table.read(kFirstJobField + i, [&](std::string_view text) { field.set(job, text); });
    if ((given & (1U << i)) != 0 && field.format(job) != before) {
      throw csv.error(
          fmt::format("{} is {} here and {} in an earlier row of job {}; it is the whole job's, so give one",
                      field.name, quote(field.format(job)), quote(before), quote(job.name)));
    }
    given |= 1U << i;
  }
}

/// What is kept of a task's row until all of its job has been read.
struct Origin {
  std::int64_t line = 0;
  std::string after;
  std::size_t row = 0;
};

Task read_task(const Header& table, std::size_t position) {
  Task task;
  task.name = table.cell(kTask);
  if (task.name.empty()) task.name = position == 0 ? "main" : fmt::format("main-{}", position + 1);

  task.estimate = table.read(kEstimate, parse_time, kNoEstimate);
  task.instances = static_cast<std::int32_t>(
      table.read(kInstances, [](std::string_view text) { return parse_count(text, 1, kMaxInstances); }, 1));
  task.demand = {table.read(kCpu, parse_cpu, 0), table.read(kMemory, parse_memory, 0),
                 table.read(kGpu, parse_gpu, 0)};
  for (std::size_t r = 0; r < kRateCount; ++r) task.rates[r] = table.read(kFirstRate + r, parse_rate, 0);
  task.gang = table.read(kGang, parse_switch, false);
  task.selector = table.read(kNodeLabels, parse_selector);
  return task;
}

void set_submit_times(Job& job, const std::vector<Origin>& origins, const std::vector<Time>& times) {
  for (std::size_t i = 0; i < job.tasks.size(); ++i) {
    job.tasks[i].not_before = times[origins[i].row];
    job.submit = std::min(job.submit, job.tasks[i].not_before);
  }
}

/// A spreadsheet's last row may add up the others.
void refuse_total(const Workload& workload, const std::vector<std::vector<Origin>>& origins,
                  const std::string& file) {
  if (workload.jobs.size() < 3) return;
  const TraceJob& last = workload.jobs.back();
  const std::string name = lower_case(last.job.name);
  if (!name.starts_with("total") && !name.starts_with("sum") && !name.ends_with("total")) return;
  double others = -to_seconds(last.durations.front());
  for (const TraceJob& entry : workload.jobs) {
    for (const Time duration : entry.durations) others += to_seconds(duration);
  }
  if (std::abs(others - to_seconds(last.durations.front())) < 1e-3 && last.job.tasks.size() == 1)
    throw InputError(
        file, origins.back().front().line,
        quote(last.job.name) + " adds up the other rows; remove it, or rename it if it is a job");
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
    // A name with spaces can stand only alone.
    std::vector<std::string> parents = split(origins[i].after, " \t");
    if (index_of.contains(origins[i].after) && !parents.empty() && !index_of.contains(parents.front()))
      parents = {origins[i].after};
    for (const std::string& parent : parents) {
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

Workload read_native(TextReader& text, const Selection& how) {
  Workload workload;
  workload.format = "native";
  CsvReader csv(text);
  const Header table = read_header(csv, how.columns, workload.notes);
  SubmitTimes submits(how.dates);

  std::unordered_map<std::string, std::size_t> position_of;
  std::vector<std::vector<Origin>> origins;
  std::vector<unsigned> given;
  while (csv.next()) {
    check_row(csv, table);
    const auto [found, added] = position_of.try_emplace(std::string(table.cell(kJob)), workload.jobs.size());
    if (added) {
      workload.jobs.emplace_back().job = {0, found->first, kNever, {}};
      origins.emplace_back();
      given.push_back(0);
    }
    TraceJob& entry = workload.jobs[found->second];
    read_job_fields(csv, table, entry.job, given[found->second]);
    entry.durations.push_back(table.read(kDuration, parse_time, 0));
    entry.job.tasks.push_back(read_task(table, entry.job.tasks.size()));
    const std::size_t row = table.read(kSubmit, [&](std::string_view cell) { return submits.add(cell); });
    origins[found->second].push_back({csv.line(), std::string(table.cell(kAfter)), row});
  }
  refuse_total(workload, origins, text.name());
  std::vector<Time> times;
  try {
    times = submits.finish(workload.notes);
  } catch (const InputError& problem) {
    throw InputError(text.name() + ": " + problem.what());
  }
  if (!table.has(kTask) && times.size() > workload.jobs.size())
    workload.notes.emplace_back("Rows with the same `job` are tasks of one job, which runs in one cluster.");
  for (std::size_t i = 0; i < workload.jobs.size(); ++i) {
    set_submit_times(workload.jobs[i].job, origins[i], times);
    link_tasks(workload.jobs[i].job, origins[i], text.name());
    refuse_cycle(workload.jobs[i].job, origins[i], text.name());
  }
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
