#include "traces/formats/swf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

enum Field : std::uint8_t {
  kNumber = 0,
  kSubmitTime = 1,
  kWaitTime = 2,
  kRunTime = 3,
  kProcessors = 4,
  kRequestedMemory = 6,
  kAskedProcessors = 7,
  kAskedTime = 8,
  kAskedMemory = 9,
  kStatus = 10,
  kUser = 11,
  kPreceding = 16,
  kFieldCount = 18
};
/// A Record is one line's fields; -1 means unknown.
using Record = std::array<double, kFieldCount>;

constexpr std::string_view kBlanks = " \t\r";

bool is_record(std::string_view line) { return !trim(line).empty() && !trim(line).starts_with(';'); }

Record parse_record(std::string_view line, const TextReader& text) {
  constexpr double kLargest = 1e12;
  const std::vector<std::string> words = split(line.substr(0, line.find(';')), kBlanks);
  if (words.size() != kFieldCount) {
    throw InputError(text.name(), text.line(),
                     fmt::format("the line {} has {} fields; a job in the Standard Workload Format has 18, "
                                 "with -1 for what is unknown",
                                 quote(trim(line)), words.size()));
  }
  Record record{};
  for (std::size_t i = 0; i < record.size(); ++i) {
    record[i] = to_number(words[i]).value_or(2 * kLargest);
    if (record[i] > kLargest) {
      throw InputError(text.name(), text.line(),
                       fmt::format("field {} is {}; write a number up to 1e12, or -1 if it is unknown", i + 1,
                                   quote(words[i])));
    }
  }
  return record;
}

double either(double first, double second) { return first > 0 ? first : std::max(second, 0.0); }

/// Null if the record gives a job.
const char* reason_to_skip(const Record& record) {
  constexpr double kCancelled = 5;
  const double processors = either(record[kProcessors], record[kAskedProcessors]);
  if (record[kStatus] >= 2 && record[kStatus] <= 4) return "part of a job that has its own line";
  if (record[kRunTime] < 0 || (record[kRunTime] == 0 && record[kStatus] == kCancelled)) return "never ran";
  if (record[kSubmitTime] < 0) return "without a submit time";
  return processors < 1 || processors > kMaxInstances ? "without a valid number of processors" : nullptr;
}

TraceJob job_of(const Record& record, std::string name) {
  Task task;
  task.name = "main";
  // Under 1Mi a workload CSV would take it for a missing unit.
  const std::int64_t bytes = std::llround(either(record[kAskedMemory], record[kRequestedMemory]) * 1024);
  task.demand = {kCore, bytes > 0 ? std::max(bytes, kMebibyte) : 0, 0};
  task.instances = static_cast<std::int32_t>(either(record[kProcessors], record[kAskedProcessors]));
  task.estimate = record[kAskedTime] > 0 ? from_seconds(record[kAskedTime]) : kNoEstimate;
  task.not_before = from_seconds(record[kSubmitTime]);
  task.gang = true;
  Job job{0, std::move(name), task.not_before, {task}};
  if (record[kUser] >= 0) job.user = fmt::format("{:.0f}", record[kUser]);
  TraceJob entry{std::move(job), {from_seconds(std::max(record[kRunTime], 1.0))}};
  if (record[kWaitTime] >= 0) entry.real_runs = {{from_seconds(record[kWaitTime]), entry.durations.front()}};
  return entry;
}

}  // namespace

bool recognise_swf(std::string_view text) {
  const std::vector<std::string> lines = split(text.substr(0, 1 << 16), "\n");
  const auto first = std::ranges::find_if(lines, is_record);
  if (first == lines.end()) return trim(text).starts_with(';');
  const std::vector<std::string> words = split(*first, kBlanks);
  const bool numbers =
      std::ranges::all_of(words, [](const std::string& word) { return to_number(word).has_value(); });
  return trim(text).starts_with("; ") || (numbers && words.size() == kFieldCount);
}

Workload read_swf(TextReader& text) {
  Workload workload;
  workload.format = "swf";
  std::unordered_map<std::string, std::int64_t> uses;
  std::int64_t dependent = 0;
  while (const std::optional<std::string_view> line = text.next_line()) {
    if (!is_record(*line)) continue;
    const Record record = parse_record(*line, text);
    if (const char* const reason = reason_to_skip(record)) {
      ++workload.skipped[reason];
      continue;
    }
    std::string name = fmt::format("{:.0f}", record[kNumber]);
    if (const std::int64_t use = ++uses[name]; use > 1) name += fmt::format("-{}", use);
    workload.jobs.push_back(job_of(record, std::move(name)));
    dependent += record[kPreceding] > 0 ? 1 : 0;
  }
  if (dependent > 0)
    workload.notes.push_back(fmt::format("The preceding job was ignored for {}.", counted(dependent, "job")));
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
