#include "traces/formats/native_starts.hpp"

#include <fmt/format.h>

#include "common/base/error.hpp"

namespace fedsched {

void RealStarts::add(std::size_t job, std::int64_t line, const std::string& submit,
                     const std::string& started, const std::string& ended) {
  if (!problem_.empty()) return;
  rows_.push_back({job, line, !started.empty(), !ended.empty()});
  try {
    for (const std::string* cell : {&submit, &started, &ended}) times_.add(*cell);
  } catch (const InputError& problem) {
    problem_ = fmt::format("on line {}, {}", line, problem.what());
  }
}

void RealStarts::finish(Workload& workload) {
  std::vector<Time> times;
  try {
    std::vector<std::string> repeated_notes;
    if (problem_.empty()) times = times_.finish("", repeated_notes);
  } catch (const InputError& problem) {
    problem_ = problem.what();
  }
  for (std::size_t i = 0; i < rows_.size() && problem_.empty(); ++i) {
    const auto [job, line, has_start, has_end] = rows_[i];
    if (!has_start) continue;
    TraceJob& entry = workload.jobs[job];
    const Time start = times[(3 * i) + 1];
    const Time span = has_end ? times[(3 * i) + 2] - start : 0;
    if (start < times[3 * i] || span < 0)
      problem_ = fmt::format("on line {}, {}", line,
                             span < 0 ? "it ends before it starts" : "it starts before its submit");
    entry.real_runs.push_back(
        {start - times[3 * i], std::max(span, entry.durations[entry.real_runs.size()])});
  }
  for (TraceJob& entry : workload.jobs) {
    if (!problem_.empty() || entry.real_runs.size() != entry.durations.size()) entry.real_runs.clear();
  }
  if (problem_.empty()) return;
  workload.why_no_starts = problem_;
  workload.notes.push_back(fmt::format("The real starts were ignored: {}.", problem_));
}

}  // namespace fedsched
