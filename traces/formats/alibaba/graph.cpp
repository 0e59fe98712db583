#include "traces/formats/alibaba/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <unordered_set>

#include "common/base/text.hpp"

namespace fedsched {
namespace {

struct Repairs {
  std::int64_t odd_names = 0;
  std::int64_t cut_names = 0;
  std::int64_t missing_parents = 0;
};

/// The task's own number, then its parents'. Empty for an independent task.
std::vector<std::string> numbers_in(std::string_view name, Repairs& repairs) {
  constexpr std::size_t kCutLength = 50;
  if (name.starts_with("task_")) return {};
  const std::string_view digits = name.substr(1);
  std::vector<std::string> numbers = split(digits, "_");
  if (std::isalpha(static_cast<unsigned char>(name.front())) == 0 || numbers.empty() ||
      digits.starts_with('_') || digits.find_first_not_of("0123456789_") != std::string_view::npos) {
    ++repairs.odd_names;
    return {};
  }
  // The publisher cut long names, so the last number may be a fragment of another.
  if (name.size() == kCutLength && !name.ends_with('_') && numbers.size() > 1) {
    numbers.pop_back();
    ++repairs.cut_names;
  }
  return numbers;
}

void link_tasks(Job& job, Repairs& repairs) {
  std::vector<std::vector<std::string>> numbers;
  std::unordered_map<std::string, TaskIndex> index_of;
  for (TaskIndex i = 0; i < job.tasks.size(); ++i) {
    numbers.push_back(numbers_in(job.tasks[i].name, repairs));
    if (!numbers[i].empty()) index_of.try_emplace(numbers[i].front(), i);
  }
  for (TaskIndex i = 0; i < job.tasks.size(); ++i) {
    std::vector<TaskIndex>& after = job.tasks[i].after;
    for (std::size_t n = 1; n < numbers[i].size(); ++n) {
      if (const auto parent = index_of.find(numbers[i][n]); parent != index_of.end()) {
        after.push_back(parent->second);
      } else {
        ++repairs.missing_parents;
      }
    }
    std::ranges::sort(after);
    after.erase(std::unique(after.begin(), after.end()), after.end());
  }
}

void note(Workload& workload, std::int64_t count, std::string_view what) {
  if (count > 0) workload.notes.push_back(fmt::format("{}: {}.", what, with_commas(count)));
}

}  // namespace

void add_alibaba_jobs(std::vector<AlibabaJob> jobs, TaskNames names, Workload& workload) {
  Repairs repairs;
  for (AlibabaJob& source : jobs) {
    std::vector<AlibabaTask> rows = std::move(source.tasks);
    std::unordered_set<std::string> seen;
    const std::size_t repeats =
        std::erase_if(rows, [&](const AlibabaTask& row) { return !seen.insert(row.name).second; });
    if (repeats > 0) workload.skipped["repeating a task"] += static_cast<std::int64_t>(repeats);

    TraceJob entry;
    entry.job.name = std::move(source.name);
    entry.job.submit = std::ranges::min_element(rows, {}, &AlibabaTask::start)->start;
    entry.job.tasks.reserve(rows.size());
    for (const AlibabaTask& row : rows) {
      entry.job.tasks.push_back({row.name, row.demand, row.instances, kNoEstimate, entry.job.submit, {}});
    }
    if (names == TaskNames::kEncodeGraph) {
      link_tasks(entry.job, repairs);
      if (!find_cycle(entry.job).empty()) {
        workload.skipped["in a job with a dependency cycle"] += std::ssize(rows);
        continue;
      }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Time start = rows[i].start;
      for (const TaskIndex parent : entry.job.tasks[i].after) start = std::max(start, rows[parent].end);
      entry.durations.push_back(std::max(rows[i].end - start, kSecond));
    }
    workload.jobs.push_back(std::move(entry));
  }
  note(workload, repairs.odd_names, "Task names of an unknown shape, taken as independent tasks");
  note(workload, repairs.cut_names, "Task names cut at 50 characters, whose last parent was dropped");
  note(workload, repairs.missing_parents, "Dependencies on a missing or skipped task, dropped");
}

}  // namespace fedsched
