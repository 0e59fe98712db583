// This file writes fedsched's own workload CSV; see native.hpp.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/parse/job_fields.hpp"
#include "common/parse/quantity.hpp"
#include "traces/formats/native.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {
namespace {

/// A FieldColumn is a column for one of a task's or a job's fields.
struct FieldColumn {
  const char* name;
  std::function<std::string(const Job&, const Task&)> format;
};

/// A workload with any rule gets all the long-standing columns, and each recent one only if it uses it.
std::vector<FieldColumn> field_columns(const Workload& workload) {
  const bool ruled = std::ranges::any_of(
      workload.jobs, [](const TraceJob& entry) { return has_rules(entry.job) || !entry.job.user.empty(); });
  std::vector<FieldColumn> columns;
  std::vector<FieldColumn> recent;
  const auto add = [&](const auto& field, const decltype(FieldColumn::format)& format) {
    const auto uses = [&](const TraceJob& entry) {
      return std::ranges::any_of(entry.job.tasks,
                                 [&](const Task& task) { return !format(entry.job, task).empty(); });
    };
    if (field.is_recent ? std::ranges::any_of(workload.jobs, uses) : ruled)
      (field.is_recent ? recent : columns).push_back({field.name, format});
  };
  for (const TaskField& field : task_fields()) {
    const bool is_gang = field.name == std::string_view("gang");
    add(field, [&field, is_gang](const Job& /*job*/, const Task& task) {
      return is_gang && !task.gang ? "false" : field.format(task);
    });
  }
  for (const JobField& field : job_fields())
    add(field, [&field](const Job& job, const Task& /*task*/) { return field.format(job); });
  columns.insert(columns.end(), recent.begin(), recent.end());
  return columns;
}

std::string basic_cells(const Job& job, const Task& task, Time duration) {
  std::vector<std::string> parents;
  parents.reserve(task.after.size());
  for (const TaskIndex parent : task.after) parents.push_back(job.tasks[parent].name);
  return fmt::format("{},{},{},{},{},{},{},{},{},{}", csv_cell(job.name), csv_cell(task.name),
                     format_seconds(std::max(job.submit, task.not_before)), format_seconds(duration),
                     task.estimate == kNoEstimate ? "" : format_seconds(task.estimate), task.instances,
                     format_milli(task.demand.cpu), format_memory(task.demand.memory),
                     format_milli(task.demand.gpu), csv_cell(join(parents, " ")));
}

/// When a task really started and ended, each after a comma. The cells are empty without a `run`.
std::string real_cells(Time submit, const RealRun* run, bool has_starts, bool has_ends) {
  std::string text;
  if (has_starts) text += "," + (run == nullptr ? "" : format_seconds(submit + run->wait));
  if (has_ends) text += "," + (run == nullptr ? "" : format_seconds(submit + run->wait + run->span));
  return text;
}

}  // namespace

void write_native(const Workload& workload, const std::filesystem::path& path) {
  constexpr std::size_t kBlock = std::size_t{1} << 20;
  PendingFile file(path);
  std::string text = "job,task,submit,duration,estimate,instances,cpu,memory,gpu,after";
  const bool has_rates = workload.has_rates();
  if (has_rates) text += fmt::format(",{}", fmt::join(kRateNames, ","));
  const std::vector<FieldColumn> fields = field_columns(workload);
  for (const FieldColumn& field : fields) text += fmt::format(",{}", field.name);
  const bool has_starts = workload.has_real_starts();
  const bool has_ends = std::ranges::any_of(workload.jobs, [](const TraceJob& entry) {
    return !entry.real_runs.empty() &&
           !std::ranges::equal(entry.real_runs, entry.durations, {}, &RealRun::span);
  });
  text += fmt::format("{}{}\n", has_starts ? ",started" : "", has_ends ? ",ended" : "");
  for (const auto& [job, durations, real_runs] : workload.jobs) {
    for (std::size_t i = 0; i < job.tasks.size(); ++i) {
      const Task& task = job.tasks[i];
      text += basic_cells(job, task, durations[i]);
      for (std::size_t r = 0; has_rates && r < kRateCount; ++r) text += "," + format_memory(task.rates[r]);
      for (const FieldColumn& field : fields) text += "," + csv_cell(field.format(job, task));
      const RealRun* const run = real_runs.empty() ? nullptr : &real_runs[i];
      text += real_cells(std::max(job.submit, task.not_before), run, has_starts, has_ends);
      text += '\n';
    }
    if (text.size() < kBlock) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
  file.commit();
}

}  // namespace fedsched
