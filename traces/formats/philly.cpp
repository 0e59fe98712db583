#include "traces/formats/philly.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"
#include "traces/text/header.hpp"

namespace fedsched {
namespace {

Time parse_timestamp(std::string_view text) {
  if (const std::optional<Time> moment = to_moment(text)) return *moment;
  throw InputError(quote(text) + " is not a date; write one such as 2017-10-09 07:01:55");
}

}  // namespace

bool recognise_philly(const std::vector<Cells>& sample) {
  return has_columns(sample, {"timestamp", "duration", "num_gpus", "gpu_time", "cluster"});
}

Workload read_philly(TextReader& text) {
  enum Column : std::uint8_t { kTimestamp, kDuration, kGpuCount, kCluster };
  constexpr std::int64_t kGpusPerNode = 8;
  CsvReader csv(text);
  Header table(csv, {"timestamp", "duration", "num_gpus", "cluster"});
  table.expect_numbers(kDuration);
  Workload workload;
  workload.format = "philly";
  workload.notes.emplace_back(
      "The log gives only GPUs. Each job is a gang with an instance of one core for each 8 GPUs, and its "
      "virtual cluster is its queue.");
  while (csv.next()) {
    table.check_width();
    const std::int64_t gpus =
        table.read(kGpuCount, [](std::string_view cell) { return parse_count(cell, 0, 1'000'000); });
    if (gpus == 0) {
      ++workload.skipped["without a GPU"];
      continue;
    }
    const std::int64_t nodes = (gpus + kGpusPerNode - 1) / kGpusPerNode;
    const Time submit = table.read(kTimestamp, parse_timestamp);
    Task task{"main",
              {kCore, 0, (gpus + nodes - 1) / nodes * kDevice},
              static_cast<std::int32_t>(nodes),
              kNoEstimate,
              submit,
              {}};
    task.gang = true;
    Job job{0, fmt::format("line-{}", csv.line()), submit, {std::move(task)}};
    if (!table.cell(kCluster).empty()) job.queue = job.user = table.cell(kCluster);
    workload.jobs.push_back({std::move(job), {table.read(kDuration, parse_time)}});
  }
  start_at_zero(workload);
  return workload;
}

}  // namespace fedsched
