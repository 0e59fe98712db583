#include "traces/selection.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/error.hpp"
#include "common/quantity.hpp"

namespace fedsched {
namespace {

InputError nothing_selected(const Selection& selection) {
  const Window& window = selection.window;
  std::string conditions = "from " + format_seconds(window.from) + " s";
  if (window.until != kNever) conditions += " until " + format_seconds(window.until) + " s";
  if (selection.max_instances)
    conditions += fmt::format(" with at most {} instances", *selection.max_instances);
  return InputError(
      fmt::format("no job is submitted {}; `fedsched trace inspect` shows the workload's span", conditions));
}

void retime(Workload& workload, const Selection& selection) {
  const Time first = workload.jobs.front().job.submit;
  const auto moved = [&](Time time) -> Time {
    if (selection.at_once) return 0;
    const double since = static_cast<double>(std::max<Time>(time - first, 0)) / selection.load_scale;
    if (since > 1e18)
      throw InputError("the load scale spreads the jobs over too long a time; choose a larger one");
    return first + std::llround(since);
  };
  for (TraceJob& entry : workload.jobs) {
    entry.job.submit = moved(entry.job.submit);
    for (Task& task : entry.job.tasks) task.not_before = moved(task.not_before);
  }
}

}  // namespace

Workload select_jobs(Workload workload, const Selection& selection) {
  std::vector<TraceJob> kept;
  std::int64_t seen = 0;
  for (TraceJob& entry : workload.jobs) {
    if (selection.jobs && std::ssize(kept) == *selection.jobs) break;
    if (!selection.window.contains(entry.job.submit)) continue;
    if (selection.max_instances && entry.job.instances() > *selection.max_instances) continue;
    if (seen++ % selection.every == 0) kept.push_back(std::move(entry));
  }
  if (kept.empty()) throw nothing_selected(selection);
  workload.jobs = std::move(kept);
  if (selection.at_once || selection.load_scale != 1) retime(workload, selection);
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
