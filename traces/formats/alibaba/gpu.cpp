#include "traces/formats/alibaba/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "traces/text/header.hpp"
#include "traces/text/total_row.hpp"

namespace fedsched {
namespace {

enum PodColumn : std::uint8_t {
  kName,
  kMilliCpu,
  kMemoryMib,
  kDevices,
  kShare,
  kSpec,
  kCreated,
  kDeleted,
  kScheduled
};
constexpr std::size_t kModel = 4;

constexpr Time kUntimedDuration = 3600 * kSecond;

auto count_up_to(std::int64_t most, std::int64_t least = 0) {
  return [=](std::string_view text) { return parse_count(text, least, most); };
}

/// Reads the row's resources, counting GPUs as whole devices.
Resources amounts_of(const Header& table, std::int64_t least_cpu) {
  constexpr std::int64_t kLargest = 1'000'000'000;
  return {table.read(kMilliCpu, count_up_to(kLargest, least_cpu)),
          table.read(kMemoryMib, count_up_to(kLargest), 0) * kMebibyte,
          table.read(kDevices, count_up_to(kMaxDevices), 0) * kDevice};
}

/// A missing column counts as 0, so a column whose name was changed must be refused.
void refuse_renamed(const CsvReader& csv, const Header& table) {
  for (const std::string& heading : table.unknown()) {
    if (const std::optional<std::string> meant = table.absent_like(heading))
      throw csv.error(
          fmt::format("unknown column {}; if it is the published '{}', name it so, and otherwise remove it",
                      quote(heading), *meant));
  }
}

Task task_of(const Header& table) {
  Task task{"main", amounts_of(table, 0), 1, kNoEstimate, table.read(kCreated, parse_time, 0), {}};
  if (task.demand.gpu == kDevice) task.demand.gpu = table.read(kShare, count_up_to(kDevice, 1), kDevice);
  std::set<std::string> models;
  table.read(kSpec, [&](std::string_view text) {
    for (const std::string& model : split(text, "| ")) models.insert(parse_label_word(model));
  });
  if (!models.empty()) task.selector = {{kGpuModelLabel, {models.begin(), models.end()}}};
  return task;
}

}  // namespace

bool recognise_gpu_pods(const std::vector<Cells>& sample) {
  return has_columns(sample, {"name", "cpu_milli", "num_gpu", "gpu_milli"});
}

bool recognise_gpu_nodes(const std::vector<Cells>& sample) {
  return has_columns(sample, {"sn", "cpu_milli", "gpu"});
}

Workload read_gpu_pods(TextReader& text, bool untimed) {
  Workload workload;
  workload.format = "alibaba-gpu-2023";
  CsvReader csv(text);
  const Header table(csv, {"name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli", "gpu_spec",
                           "creation_time", "deletion_time", "scheduled_time"});
  refuse_renamed(csv, table);
  const bool has_times = table.has(kDeleted) && table.has(kScheduled);
  if (!has_times && !untimed)
    workload.notes.emplace_back("The pod list has no run times, so each pod runs for an hour.");
  std::set<std::string> names;
  std::vector<std::int64_t> lines;
  while (csv.next()) {
    table.check_width();
    const std::string name(table.cell(kName));
    if (name.empty() || !names.insert(name).second)
      throw csv.error("the name " + quote(name) + " is empty or taken; give each pod its own");
    const Task task = task_of(table);
    Time duration = kUntimedDuration;
    if (has_times && !untimed) {
      const Time start = table.read(kScheduled, parse_time, kNever);
      const Time end = table.read(kDeleted, parse_time, -1);
      if (end < start) {
        ++workload.skipped[start == kNever ? "never scheduled" : "without a valid end"];
        continue;
      }
      duration = std::max(end - start, kSecond);
    }
    workload.jobs.push_back({{0, name, task.not_before, {task}}, {duration}});
    lines.push_back(csv.line());
  }
  check_for_total(workload, lines, text.name());
  sort_jobs(workload);
  return workload;
}

std::vector<NodeGroup> read_gpu_nodes(TextReader& text) {
  CsvReader csv(text);
  const Header table(csv, {"sn", "cpu_milli", "memory_mib", "gpu", "model"});
  refuse_renamed(csv, table);
  std::vector<NodeGroup> nodes;
  while (csv.next()) {
    table.check_width();
    if (std::ssize(nodes) == kMaxNodes)
      throw csv.error("there are more than " + with_commas(kMaxNodes) + " nodes; list fewer");
    NodeGroup& node = nodes.emplace_back(NodeGroup{{}, 1, amounts_of(table, 1)});
    if (!table.cell(kModel).empty()) node.labels[kGpuModelLabel] = table.read(kModel, parse_label_word);
  }
  if (nodes.empty()) throw InputError(text.name() + ": it lists no node; add one");
  return nodes;
}

}  // namespace fedsched
