// This file reads fedsched's own workload CSV; see native.hpp.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "common/base/text.hpp"
#include "common/model/gang.hpp"
#include "common/parse/job_fields.hpp"
#include "common/parse/quantity.hpp"
#include "traces/formats/native.hpp"
#include "traces/formats/native_starts.hpp"
#include "traces/text/csv.hpp"
#include "traces/text/header.hpp"
#include "traces/text/submit_times.hpp"
#include "traces/text/total_row.hpp"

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
  /// From here on come the fields of a task, and then those of a job.
  kFirstField = kFirstRate + kRateCount
};
constexpr auto kColumnNames = std::to_array<std::string_view>(
    {"job", "task", "submit", "duration", "estimate", "instances", "cpu", "memory", "gpu", "after",
     kRateNames[0], kRateNames[1], kRateNames[2], kRateNames[3]});

std::size_t first_job_field() { return kFirstField + task_fields().size(); }

/// After the job's fields come `started` and `ended`.
std::size_t started_column() { return first_job_field() + job_fields().size(); }
/// Then come `start` and `end`, in a table that has them in place of `duration`.
std::size_t start_column() { return started_column() + 2; }

bool gives_ends(const std::vector<Cells>& sample, const ColumnNames& renamed) {
  const auto has = [&](const char* name) { return renamed.contains(name) || has_columns(sample, {name}); };
  return !has("duration") && has("start") && has("end");
}

void note_ignored(const CsvReader& csv, const Header& header, std::size_t columns,
                  std::vector<std::string>& notes) {
  const auto absent = [&](std::size_t begin, std::size_t end) {
    std::vector<std::string> words;
    for (std::size_t column = begin; column < end; ++column) {
      if (!header.has(column) && (column != kDuration || columns == start_column()))
        words.emplace_back(header.name(column));
    }
    return words;
  };
  for (const std::string& name : header.unknown()) {
    // One of our own names is unknown only if --columns has put another in its place.
    const bool is_replaced = std::ranges::count(kColumnNames, name) > 0 ||
                             std::ranges::count(task_fields(), name, &TaskField::name) > 0;
    if (const auto meant = is_replaced ? std::nullopt : nearest_word(name, absent(0, kFirstField))) {
      throw csv.error(fmt::format("unknown column {}; name it '{}', or something else to have it ignored",
                                  quote(name), *meant));
    }
    std::string advice = ".";
    // No error for the rules' columns: a file that was read without them must still be read.
    if (const std::optional<std::string> meant = nearest_word(name, absent(kFirstField, columns))) {
      advice = fmt::format("; did you mean '{}'?", *meant);
    } else if (const std::optional<std::string> like = header.absent_like(name)) {
      advice = fmt::format("; to use it, say --columns {}.", shell_word(*like + "=" + printable(name)));
    }
    notes.push_back(fmt::format("The column {} was ignored{}", quote(name), advice));
  }
}

/// A file that was written before a field existed may have a column of that name for something else, such as
/// a `split` of "train" or "test". It must still be read. So such a column is ignored if several of its first
/// cells are filled in and none makes sense.
template <class Owner>
void ignore_foreign(const std::vector<Cells>& rows, std::span<const Field<Owner>> fields,
                    std::size_t first_column, Header& header, std::vector<std::string>& notes) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::optional<std::size_t> position = header.position(first_column + i);
    if (!fields[i].is_recent || !position) continue;
    std::vector<std::string> problems;
    std::size_t filled = 0;
    for (const Cells& row : rows) {
      if (row.size() != header.width() || row[*position].empty()) continue;
      if (filled++ == 0) continue;  // the heading
      try {
        Owner trial;
        fields[i].set(trial, row[*position]);
      } catch (const InputError& problem) {
        problems.emplace_back(problem.what());
      }
    }
    if (problems.size() < 2 || problems.size() + 1 < filled) continue;
    header.ignore(first_column + i);
    notes.push_back(fmt::format("The column '{}' was ignored: {}.", fields[i].name, problems.front()));
  }
}

/// The columns that every row must fill. A log of GPU jobs may give no CPUs, and a table whose columns the
/// user has named may have no ids.
std::vector<std::size_t> required_columns(const Header& header, bool by_ends, bool is_mapped) {
  std::vector<std::size_t> columns;
  if (header.has(kJob) || header.has(kAfter) || !is_mapped) columns.push_back(kJob);
  if (by_ends) {
    columns.insert(columns.end(), {start_column(), start_column() + 1});
  } else {
    columns.push_back(kDuration);
  }
  if (header.has(kCpu) || !header.has(kGpu)) columns.push_back(kCpu);
  return columns;
}

/// Columns that it does not know go into `notes`.
Header read_header(CsvReader& csv, const ColumnNames& renamed, bool by_ends,
                   std::vector<std::string>& notes) {
  std::vector<std::string_view> names(kColumnNames.begin(), kColumnNames.end());
  for (const TaskField& field : task_fields()) names.emplace_back(field.name);
  for (const JobField& field : job_fields()) names.emplace_back(field.name);
  names.insert(names.end(), {"started", "ended"});
  if (by_ends) names.insert(names.end(), {"start", "end"});
  Header header(csv, names, renamed);
  const std::vector<Cells> rows = csv.sample();
  for (std::size_t column = kSubmit; column < names.size(); ++column) {
    if ((column < kFirstField && column != kAfter) || column >= started_column())
      header.expect_numbers(column);
  }
  note_ignored(csv, header, names.size(), notes);
  ignore_foreign(rows, task_fields(), kFirstField, header, notes);
  ignore_foreign(rows, job_fields(), first_job_field(), header, notes);
  for (const std::size_t column : required_columns(header, by_ends, !renamed.empty())) {
    if (header.has(column)) continue;
    throw csv.error(fmt::format(
        "the header {0} has no column '{1}'; a workload is a CSV with at least the columns job, duration and "
        "cpu, or a trace in a known format. If it has another name, say --columns {1}=NAME{2}",
        quote(fmt::format("{}", fmt::join(csv.cells(), ","))), names[column],
        column == kDuration ? ", or start=NAME,end=NAME" : ""));
  }
  return header;
}

void check_row(const CsvReader& csv, const Header& table, const std::vector<std::size_t>& required) {
  table.check_width();
  for (const std::size_t column : required) {
    if (table.cell(column).empty())
      throw csv.error(fmt::format("{} is empty; every row needs one", table.name(column)));
  }
}

/// A job's field may be given in any of the job's rows. `given` has a bit for each field that has been.
void read_job_fields(const CsvReader& csv, const Header& table, Job& job, unsigned& given) {
  for (std::size_t i = 0; i < job_fields().size(); ++i) {
    const JobField& field = job_fields()[i];
    if (table.cell(first_job_field() + i).empty()) continue;
    const std::string before = field.format(job);
    table.read(first_job_field() + i, [&](std::string_view text) { field.set(job, text); });
    if ((given & (1U << i)) != 0 && field.format(job) != before) {
      throw csv.error(
          fmt::format("{} is {} here and {} in an earlier row of job {}; it is the whole job's, so give one",
                      field.name, quote(field.format(job)), quote(before), quote(job.name)));
    }
    given |= 1U << i;
  }
}

/// An Origin is what is kept of a task's row until the whole job has been read.
struct Origin {
  std::int64_t line = 0;
  std::string after;
  /// Where its submit time is among the table's times.
  std::size_t row = 0;
};

/// A log that counts only GPUs counts those of a whole job, which may have run on several nodes.
void read_gpu_total(const Header& table, Task& task) {
  constexpr std::int64_t kGpusPerNode = 8;
  const std::int64_t total = table.read(kGpu, parse_gpu_total, 0);
  const std::int64_t nodes =
      std::clamp<std::int64_t>(((total - 1) / (kGpusPerNode * kDevice)) + 1, 1, kMaxInstances);
  task.instances = static_cast<std::int32_t>(nodes);
  task.gang = nodes > 1;
  task.demand.gpu = nodes > 1 ? std::min(((total - 1) / (nodes * kDevice)) + 1, kGpusPerNode) * kDevice
                              : table.read(kGpu, parse_gpu, 0);
}

bool counts_only_gpus(const Header& table) { return !table.has(kCpu) && !table.has(kInstances); }

Task read_task(const Header& table, std::size_t position) {
  Task task;
  task.name = table.cell(kTask);
  if (task.name.empty()) task.name = position == 0 ? "main" : fmt::format("main-{}", position + 1);

  task.estimate = table.read(kEstimate, parse_time, kNoEstimate);
  task.instances = static_cast<std::int32_t>(
      table.read(kInstances, [](std::string_view text) { return parse_count(text, 1, kMaxInstances); }, 1));
  task.demand = {table.read(kCpu, parse_cpu, kCore), table.read(kMemory, parse_memory, 0), 0};
  if (counts_only_gpus(table)) {
    read_gpu_total(table, task);
  } else {
    task.demand.gpu = table.read(kGpu, parse_gpu, 0);
  }
  for (std::size_t r = 0; r < kRateCount; ++r) task.rates[r] = table.read(kFirstRate + r, parse_rate, 0);
  for (std::size_t i = 0; i < task_fields().size(); ++i) {
    if (!table.cell(kFirstField + i).empty())
      table.read(kFirstField + i, [&](std::string_view text) { task_fields()[i].set(task, text); });
  }
  return task;
}

void set_submit_times(Job& job, const std::vector<Origin>& origins, const std::vector<Time>& times) {
  for (std::size_t i = 0; i < job.tasks.size(); ++i) {
    job.tasks[i].not_before = times[origins[i].row];
    job.submit = std::min(job.submit, job.tasks[i].not_before);
  }
}

/// The value of --columns that gives each column of points in time the unit of days.
std::string times_as_days(const Header& table, bool by_ends) {
  std::vector<std::size_t> columns = {kSubmit};
  if (by_ends) columns.insert(columns.end(), {start_column(), start_column() + 1});
  std::vector<std::string> pairs;
  for (const std::size_t column : columns) {
    if (table.has(column))
      pairs.push_back(fmt::format("{}={}:d", table.name(column), table.heading_of(column)));
  }
  return join(pairs, ",");
}

/// A row's start and end are the two times after its submit time.
void set_durations(TraceJob& entry, const std::vector<Origin>& origins, const std::vector<Time>& times,
                   const std::string& file) {
  for (std::size_t i = 0; i < origins.size(); ++i) {
    entry.durations[i] = times[origins[i].row + 2] - times[origins[i].row + 1];
    if (entry.durations[i] < 0)
      throw InputError(file, origins[i].line, "end is before start; correct one of them");
  }
}

void resolve_parents(Job& job, const std::vector<Origin>& origins, const std::string& file) {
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

/// In a table that names no jobs, each row is one.
std::string job_name(const CsvReader& csv, const Header& table) {
  return table.has(kJob) ? std::string(table.cell(kJob)) : fmt::format("line-{}", csv.line());
}

}  // namespace

Workload read_native(TextReader& text, const Selection& how) {
  Workload workload;
  workload.format = "native";
  CsvReader csv(text);
  const bool by_ends = gives_ends(csv.sample(), how.columns);
  const Header table = read_header(csv, how.columns, by_ends, workload.notes);
  const std::vector<std::size_t> required = required_columns(table, by_ends, !how.columns.empty());
  const auto or_start = [&](std::size_t column) {
    return by_ends && !table.has(column) ? start_column() : column;
  };
  const std::size_t submit_column = or_start(kSubmit);
  SubmitTimes submits(how.dates);
  const auto add_time = [&](std::size_t column) {
    return table.read(column, [&](std::string_view cell) { return submits.add(cell); });
  };

  const std::size_t real_start_column = or_start(started_column());
  const bool has_starts = table.has(kSubmit) && table.has(real_start_column);
  RealStarts starts(how.dates);
  const auto text_of = [&](std::size_t column) {
    return table.read(column, [](std::string_view cell) { return std::string(cell); });
  };
  std::unordered_map<std::string, std::size_t> position_of;
  std::vector<std::vector<Origin>> origins;
  std::vector<unsigned> given;
  while (csv.next()) {
    check_row(csv, table, required);
    const auto [found, added] = position_of.try_emplace(job_name(csv, table), workload.jobs.size());
    if (added) {
      workload.jobs.emplace_back().job = {0, found->first, kNever, {}};
      origins.emplace_back();
      given.push_back(0);
    }
    TraceJob& entry = workload.jobs[found->second];
    read_job_fields(csv, table, entry.job, given[found->second]);
    entry.durations.push_back(table.read(kDuration, parse_time, 0));
    entry.job.tasks.push_back(read_task(table, entry.job.tasks.size()));
    origins[found->second].push_back({csv.line(), std::string(table.cell(kAfter)), add_time(submit_column)});
    if (has_starts)
      starts.add(found->second, csv.line(), text_of(kSubmit), text_of(real_start_column),
                 text_of(started_column() + 1));
    if (by_ends) {
      add_time(start_column());
      add_time(start_column() + 1);
    }
  }
  std::vector<Time> times;
  try {
    times = submits.finish(times_as_days(table, by_ends), workload.notes);
  } catch (const InputError& problem) {
    throw InputError(text.name() + ": " + problem.what());
  }
  if (!table.has(kTask) && workload.tasks() > std::ssize(workload.jobs))
    workload.notes.emplace_back("Rows with the same `job` are tasks of one job, which runs in one cluster.");
  if (!table.has(kJob))
    workload.notes.emplace_back("There is no `job`, so each row is a job, named for its line.");
  if (!table.has(kCpu))
    workload.notes.push_back(
        fmt::format("There is no `cpu`, so each instance has one core.{}",
                    counts_only_gpus(table) ? " A row is a gang with an instance for each 8 GPUs." : ""));
  if (submit_column != kSubmit)
    workload.notes.emplace_back("There is no `submit`, so each row is submitted at its start.");
  std::vector<std::int64_t> lines;
  for (std::size_t i = 0; i < workload.jobs.size(); ++i) {
    lines.push_back(origins[i].front().line);
    if (by_ends) set_durations(workload.jobs[i], origins[i], times, text.name());
    set_submit_times(workload.jobs[i].job, origins[i], times);
    resolve_parents(workload.jobs[i].job, origins[i], text.name());
    try {
      join_gangs(workload.jobs[i].job);
    } catch (const InputError& problem) {
      throw InputError(text.name(), lines.back(), problem.what());
    }
    refuse_cycle(workload.jobs[i].job, origins[i], text.name());
  }
  starts.finish(workload);
  check_for_total(workload, lines, text.name());
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
