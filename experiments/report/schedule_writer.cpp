#include "experiments/report/schedule_writer.hpp"

#include <fmt/format.h>

#include <bit>

#include "common/parse/quantity.hpp"

namespace fedsched {

ScheduleWriter::ScheduleWriter(const Case& input, PendingFile& file, CellWriter cell)
    : workload_(input.workload),
      file_(file),
      cell_(cell),
      text_("job,task,instance,cluster,node,start,end,gpus\n") {
  for (const Cluster& cluster : input.federation.clusters) {
    std::vector<std::string>& places = places_.emplace_back(cluster.node_names());
    for (std::string& place : places) place = fmt::format(",{},{},", cell_(cluster.name), cell_(place));
  }
}

void ScheduleWriter::add(const ReplayLog& log) {
  constexpr std::size_t kBlock = std::size_t{256} << 10;
  for (const Run& run : log.runs) {
    add(run);
    if (text_.size() >= kBlock) flush();
  }
}

void ScheduleWriter::add(const Run& run) {
  if (names_.empty() || run.job != previous_.job || run.task != previous_.task ||
      run.start != previous_.start || run.end != previous_.end) {
    const Job& job = workload_.jobs[run.job].job;
    names_ = fmt::format("{},{},", cell_(job.name), cell_(job.tasks[run.task].name));
    times_ = fmt::format("{},{},", format_seconds(run.start), format_seconds(run.end));
    previous_ = run;
  }
  tail_.assign(places_[run.cluster][run.node]).append(times_);
  for (DeviceSet rest = run.devices; rest != 0; rest &= rest - 1) {
    if (rest != run.devices) tail_ += ' ';
    tail_ += std::to_string(std::countr_zero(rest));
  }
  tail_ += '\n';
  for (std::int32_t i = 0; i < run.count; ++i) {
    const fmt::format_int instance(run.first_instance + i);
    text_.append(names_).append(instance.data(), instance.size()).append(tail_);
  }
}

void ScheduleWriter::flush() {
  file_.write(text_);
  text_.clear();
}

bool has_formula_names(const Workload& workload) {
  return std::ranges::any_of(workload.jobs, [](const TraceJob& entry) {
    return looks_like_formula(entry.job.name) ||
           std::ranges::any_of(entry.job.tasks, looks_like_formula, &Task::name);
  });
}

bool has_formula_names(const Federation& federation) {
  return std::ranges::any_of(federation.clusters, [](const Cluster& cluster) {
    return looks_like_formula(cluster.name) ||
           std::ranges::any_of(cluster.groups, looks_like_formula, &NodeGroup::name);
  });
}

}  // namespace fedsched
