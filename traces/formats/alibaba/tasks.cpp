#include "traces/formats/alibaba/tasks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "common/parse/quantity.hpp"
#include "traces/formats/alibaba/graph.hpp"
#include "traces/text/header.hpp"

namespace fedsched {
namespace {

/// A Layout gives the positions of the columns in one year's table.
struct Layout {
  std::size_t width, job, task, instances, status, start, end, cpu, memory;
  /// The memory value of the whole largest machine.
  double full_memory;
  /// 2018 writes 0 for an unknown time.
  double earliest_start;
};

constexpr Layout k2017 = {.width = 8,
                          .job = 2,
                          .task = 3,
                          .instances = 4,
                          .status = 5,
                          .start = 0,
                          .end = 1,
                          .cpu = 6,
                          .memory = 7,
                          .full_memory = 1,
                          .earliest_start = 0};
constexpr Layout k2018 = {.width = 9,
                          .job = 2,
                          .task = 0,
                          .instances = 1,
                          .status = 4,
                          .start = 5,
                          .end = 6,
                          .cpu = 7,
                          .memory = 8,
                          .full_memory = 100,
                          .earliest_start = 1};

constexpr auto kStatuses = std::to_array<std::string_view>(
    {"Terminated", "Waiting", "Running", "Failed", "Ready", "Cancelled", "Interrupted"});

/// The publisher's names for the columns, in the order of a Layout's.
std::vector<std::string_view> published_names(AlibabaYear year) {
  if (year == AlibabaYear::k2017)
    return {"job_id",           "task_id",          "instance_num", "status",
            "create_timestamp", "modify_timestamp", "plan_cpu",     "plan_mem"};
  return {"job_name",   "task_name", "instance_num", "status",
          "start_time", "end_time",  "plan_cpu",     "plan_mem"};
}

/// Where the file has a header with those names, its columns may stand in any order, among others.
Layout layout_of(CsvReader& csv, AlibabaYear year) {
  Layout layout = year == AlibabaYear::k2017 ? k2017 : k2018;
  const std::array places = {&layout.job,   &layout.task, &layout.instances, &layout.status,
                             &layout.start, &layout.end,  &layout.cpu,       &layout.memory};
  if (has_columns(csv.sample(), published_names(year))) {
    const Header table(csv, published_names(year));
    layout.width = table.width();
    for (std::size_t column = 0; column < places.size(); ++column)
      *places.at(column) = table.position(column).value_or(0);
  }
  for (const std::size_t column : {layout.instances, layout.start, layout.end, layout.cpu, layout.memory})
    csv.expect_numbers(column, "the number");
  return layout;
}

bool is_figure(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("-0123456789.,") == std::string_view::npos;
}

bool looks_like(const Layout& layout, const Cells& cells) {
  // A row of batch_instance.csv begins alike, and may end in several empty cells.
  return has_width(cells, layout.width) && cells.size() <= layout.width + 1 &&
         std::ranges::count(kStatuses, cells[layout.status]) > 0 && is_figure(cells[layout.start]) &&
         is_figure(cells[layout.instances]);
}

/// Fills in all but the name, or returns why the row gives no task.
const char* parse_row(const Layout& layout, const Cells& cells, AlibabaTask& task) {
  constexpr const char* kMalformed = "malformed";
  if (!has_width(cells, layout.width) || cells[layout.job].empty() || cells[layout.task].empty())
    return kMalformed;
  if (cells[layout.status] != "Terminated") return "not Terminated";
  if (cells[layout.cpu].empty() || cells[layout.memory].empty()) return "without demands";
  const std::optional<double> start = to_number(cells[layout.start]);
  const std::optional<double> end = to_number(cells[layout.end]);
  const std::optional<double> instances = to_number(cells[layout.instances]);
  const std::optional<double> cpu = to_number(cells[layout.cpu]);
  const std::optional<double> memory = to_number(cells[layout.memory]);
  if (!start || !end || !instances || !cpu || !memory || *end > 9e9) return kMalformed;
  if (*start < layout.earliest_start) return "begun before the trace";
  if (*end < *start) return "ended before their start";
  if (*instances < 1 || *instances > kMaxInstances || *instances != std::floor(*instances))
    return "with an invalid instance count";
  if (*cpu < 0 || *cpu > 1e8 || *memory < 0 || *memory > layout.full_memory) return "with invalid demands";
  task.start = from_seconds(*start);
  task.end = from_seconds(*end);
  task.instances = static_cast<std::int32_t>(*instances);
  const double mebibytes =
      *memory / layout.full_memory * (static_cast<double>(kAlibabaFullMemory) / kMebibyte);
  task.demand = {std::llround(*cpu * kCore / 100),
                 static_cast<std::int64_t>(std::ceil(mebibytes)) * kMebibyte, 0};
  return nullptr;
}

/// Calls `visit(job, task name, task)` for each row that gives a task, and counts the others.
template <class Visit>
std::map<std::string, std::int64_t> scan(TextReader& text, AlibabaYear year, const Visit& visit) {
  std::unordered_map<const char*, std::int64_t> skipped;
  CsvReader csv(text);
  const Layout layout = layout_of(csv, year);
  AlibabaTask task;
  for (bool at_top = true; csv.next();) {
    at_top = at_top && is_header(csv.cells());
    if (at_top) {
      check_order(csv, std::to_array<ExpectedHeading>({{layout.job, "job"},
                                                       {layout.task, "task"},
                                                       {layout.instances, "inst"},
                                                       {layout.start, "start"},
                                                       {layout.end, "end"},
                                                       {layout.cpu, "cpu"},
                                                       {layout.memory, "mem"}}));
    } else if (const char* const reason = parse_row(layout, csv.cells(), task)) {
      ++skipped[reason];
    } else {
      visit(csv.cells()[layout.job], csv.cells()[layout.task], task);
    }
  }
  return {skipped.begin(), skipped.end()};
}

/// Collects tasks by job, with the jobs in the order of their first rows.
class JobRows {
 public:
  void add(std::string_view job, std::string_view name, const AlibabaTask& task) {
    const auto [found, added] = position_of_.try_emplace(std::string(job), jobs_.size());
    if (added) jobs_.push_back({found->first, {}});
    jobs_[found->second].tasks.emplace_back(task).name = name;
  }

  std::vector<AlibabaJob> take() { return std::move(jobs_); }

 private:
  std::unordered_map<std::string, std::size_t> position_of_;
  std::vector<AlibabaJob> jobs_;
};

}  // namespace

std::optional<AlibabaYear> recognise_alibaba_tasks(const std::vector<Cells>& sample) {
  for (const AlibabaYear year : {AlibabaYear::k2017, AlibabaYear::k2018}) {
    if (has_columns(sample, published_names(year))) return year;
  }
  for (const Cells& cells : sample) {
    if (looks_like(k2017, cells)) return AlibabaYear::k2017;
    if (looks_like(k2018, cells)) return AlibabaYear::k2018;
  }
  return std::nullopt;
}

Workload read_alibaba_tasks(TextReader& text, AlibabaYear year, const Window& window,
                            const std::function<TextReader()>& reopen) {
  Workload workload;
  workload.format = year == AlibabaYear::k2017 ? "alibaba-2017" : "alibaba-2018";
  JobRows rows;
  if (window.is_everything() || !reopen) {
    workload.skipped =
        scan(text, year, [&](auto job, auto name, const AlibabaTask& task) { rows.add(job, name, task); });
  } else {
    // A hash that collides only brings in a job that the selection drops again.
    const std::hash<std::string_view> hash;
    std::unordered_set<std::size_t> wanted;
    workload.skipped = scan(text, year, [&](auto job, auto /*name*/, const AlibabaTask& task) {
      if (window.contains(task.start)) wanted.insert(hash(job));
    });
    TextReader again = reopen();
    scan(again, year, [&](auto job, auto name, const AlibabaTask& task) {
      if (wanted.contains(hash(job))) rows.add(job, name, task);
    });
  }
  add_alibaba_jobs(rows.take(), year == AlibabaYear::k2018 ? TaskNames::kEncodeGraph : TaskNames::kPlain,
                   workload);
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
