#include "traces/formats/alibaba/instances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

struct InstanceLayout {
  std::size_t width, job, task, status, start, end;
};

constexpr InstanceLayout kInstances2017 = {
    .width = 12, .job = 2, .task = 3, .status = 5, .start = 0, .end = 1};
constexpr InstanceLayout kInstances2018 = {
    .width = 14, .job = 2, .task = 1, .status = 4, .start = 5, .end = 6};

bool ended_well(const InstanceLayout& layout, const Cells& cells) {
  return has_width(cells, layout.width) && cells[layout.status] == "Terminated";
}

/// A table that has passed through a data frame writes the id 7 as 7.0.
std::string key_of(std::string_view job, std::string_view task) {
  const auto plain = [](std::string_view id) {
    return id.ends_with(".0") ? id.substr(0, id.size() - 2) : id;
  };
  return fmt::format("{} {}", plain(job), plain(task));
}

}  // namespace

bool recognise_alibaba_instances(const std::vector<Cells>& sample) {
  return std::ranges::any_of(sample, [](const Cells& cells) {
    return ended_well(kInstances2017, cells) || ended_well(kInstances2018, cells);
  });
}

void apply_run_times(TextReader& text, AlibabaYear year, Workload& workload) {
  struct Sum {
    Time* duration;
    double seconds = 0;
    double count = 0;
  };
  std::unordered_map<std::string, Sum> sums;
  for (auto& [job, durations, real_runs] : workload.jobs) {
    for (std::size_t i = 0; i < durations.size(); ++i)
      sums.emplace(key_of(job.name, job.tasks[i].name), Sum{&durations[i]});
  }
  const InstanceLayout& layout = year == AlibabaYear::k2017 ? kInstances2017 : kInstances2018;
  CsvReader csv(text);
  while (csv.next()) {
    const Cells& cells = csv.cells();
    if (!ended_well(layout, cells)) continue;
    const double start = to_number(cells[layout.start]).value_or(0);
    const double end = to_number(cells[layout.end]).value_or(0);
    const auto sum = sums.find(key_of(cells[layout.job], cells[layout.task]));
    if (sum == sums.end() || start <= 0 || end < start || end > 9e9) continue;
    sum->second.seconds += end - start;
    ++sum->second.count;
  }
  std::int64_t timed = 0;
  for (const auto& [key, sum] : sums) {
    if (sum.count == 0) continue;
    *sum.duration = std::max(from_seconds(sum.seconds / sum.count), kSecond);
    ++timed;
  }
  if (timed == 0 && !sums.empty())
    throw InputError(text.name() +
                     ": no row has a run time for these jobs; give the batch_instance.csv of the same year");
  workload.notes.push_back(
      fmt::format("Each instance runs for the mean real run time of its task's. Tasks without one, which "
                  "keep their span: {}.",
                  with_commas(std::ssize(sums) - timed)));
}

}  // namespace fedsched
