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

/// Returns the cells for `gang`, `node_labels` and the job's fields, each preceded by a comma.
std::string rule_cells(const Job& job, const Task& task) {
  std::string text = fmt::format(",{},{}", task.gang, csv_cell(format_selector(task.selector)));
  for (const JobField& field : job_fields()) text += "," + csv_cell(field.format(job));
  return text;
}

}  // namespace

void write_native(const Workload& workload, const std::filesystem::path& path) {
  constexpr std::size_t kBlock = std::size_t{1} << 20;
  PendingFile file(path);
  std::string text = "job,task,submit,duration,estimate,instances,cpu,memory,gpu,after";
  const bool has_rates = workload.has_rates();
  if (has_rates) text += fmt::format(",{}", fmt::join(kRateNames, ","));
  const bool ruled = std::ranges::any_of(
      workload.jobs, [](const TraceJob& entry) { return has_rules(entry.job) || !entry.job.user.empty(); });
  if (ruled) {
    text += ",gang,node_labels";
    for (const JobField& field : job_fields()) text += fmt::format(",{}", field.name);
  }
  text += '\n';
  for (const auto& [job, durations] : workload.jobs) {
    for (std::size_t i = 0; i < job.tasks.size(); ++i) {
      const Task& task = job.tasks[i];
      std::vector<std::string> parents;
      parents.reserve(task.after.size());
      for (const TaskIndex parent : task.after) parents.push_back(job.tasks[parent].name);
      text += fmt::format("{},{},{},{},{},{},{},{},{},{}", csv_cell(job.name), csv_cell(task.name),
                          format_seconds(std::max(job.submit, task.not_before)), format_seconds(durations[i]),
                          task.estimate == kNoEstimate ? "" : format_seconds(task.estimate), task.instances,
                          format_milli(task.demand.cpu), format_memory(task.demand.memory),
                          format_milli(task.demand.gpu), csv_cell(join(parents, " ")));
      for (std::size_t r = 0; has_rates && r < kRateCount; ++r) text += "," + format_memory(task.rates[r]);
      if (ruled) text += rule_cells(job, task);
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
