#include "traces/formats/sacct_record.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "traces/workload.hpp"

namespace fedsched {
namespace {

/// sacct prints local times, which repeat this long when summer time ends.
constexpr Time kClockChange = 3600 * kSecond;

/// Slurm's units are powers of 1,024, for counts too.
double slurm_amount(std::string_view text, double bare_unit) {
  const std::size_t power =
      text.empty() ? std::string_view::npos : std::string_view("KMGTP").find(text.back());
  if (power == std::string_view::npos) return text.empty() ? 0 : parse_number(text) * bare_unit;
  return parse_number(text.substr(0, text.size() - 1)) * std::pow(1024.0, static_cast<double>(power + 1));
}

Time slurm_span(std::string_view text) {
  return parse_time((std::ranges::count(text, ':') == 1 ? "0:" : "") + std::string(text));
}

Time slurm_moment(std::string_view text, std::optional<DateOrder> order) {
  // No job ran in January 1970, so a small number is a spreadsheet's count of days.
  if (const std::optional<double> number = to_number(text))
    return *number < 1e6 ? std::llround(parse_number(text) * 86'400) * kSecond : parse_time(text);
  const std::optional<Time> first = to_moment(text, order.value_or(DateOrder::kDayFirst));
  const std::optional<Time> second =
      order || text.find('.') <= 2 ? first : to_moment(text, DateOrder::kMonthFirst);
  if (first && second && first != second)
    throw InputError(
        quote(text) +
        " could have the day or the month first; say which with --dates day-first or --dates month-first");
  if (!first && !second)
    throw InputError(quote(text) + " is not a date such as 2024-03-01T14:30:00; unset SLURM_TIME_FORMAT");
  return first.value_or(second.value_or(0));
}

/// From a list such as "cpu=4,gres/gpu:a100=1": the resource's total or, without one, the sum of its types.
double listed(std::string_view resources, std::string_view name, double bare_unit) {
  double sum = 0;
  for (const std::string& entry : split(resources, ",")) {
    const std::size_t mark = entry.find('=');
    const std::string_view key = std::string_view(entry).substr(0, mark);
    if (mark == std::string::npos || key.substr(0, key.find(':')) != name) continue;
    const double amount = slurm_amount(entry.substr(mark + 1), bare_unit);
    if (key == name) return amount;
    sum += amount;
  }
  return sum;
}

/// What was allocated or, failing that, what was asked for.
double count_of(const SacctRow& row, std::string_view resource, SacctRow::Names allocated,
                SacctRow::Names asked) {
  double count = listed(row.text({"alloctres"}), resource, 1);
  if (count == 0) count = slurm_amount(row.text(allocated), 1);
  if (count == 0) count = listed(row.text({"reqtres"}), resource, 1);
  return std::round(count == 0 ? slurm_amount(row.text(asked), 1) : count);
}

double cores_of(const SacctRow& row) { return count_of(row, "cpu", {"alloccpus", "ncpus"}, {"reqcpus"}); }

/// From an older Slurm's list such as "gpu:4" or "gpu:v100:2,gpu".
double gres_gpus(std::string_view resources) {
  double sum = 0;
  for (const std::string& entry : split(resources, ",")) {
    if (entry == "gpu" || entry.starts_with("gpu:"))
      sum += to_number(entry.substr(entry.rfind(':') + 1)).value_or(1);
  }
  return sum;
}

/// The GPUs for each node, rounded up. AllocGRES is the whole job's, and ReqGRES each node's.
double gpus_of(const SacctRow& row, double nodes) {
  double total = listed(row.text({"alloctres", "reqtres"}), "gres/gpu", 1);
  if (total == 0) total = gres_gpus(row.text({"allocgres"}));
  return std::ceil(total == 0 ? gres_gpus(row.text({"reqgres"})) : total / nodes);
}

/// The whole job's memory. ReqMem ends in c (per core) or n (per node) before Slurm 21.08, and is the whole
/// job's since.
double memory_of(const SacctRow& row, double cores, double nodes) {
  if (const double total = listed(row.text({"alloctres", "reqtres"}), "mem", kMebibyte); total > 0)
    return total;
  const std::string_view asked = row.text({"reqmem"});
  if (!asked.ends_with('c') && !asked.ends_with('n')) return slurm_amount(asked, kMebibyte);
  return slurm_amount(asked.substr(0, asked.size() - 1), kMebibyte) * (asked.ends_with('c') ? cores : nodes);
}

Task sacct_task(const SacctRow& row) {
  const double cores = cores_of(row);
  const double nodes = std::max(count_of(row, "node", {"allocnodes", "nnodes"}, {"reqnodes"}), 1.0);
  const double bytes = memory_of(row, cores, nodes) / nodes;
  const double gpus = gpus_of(row, nodes);
  if (cores / nodes > 1e6 || nodes > 1e6 || bytes > 0x1p50 || gpus < 0 || gpus > kMaxDevices)
    throw InputError("the job's CPUs, nodes, memory or GPUs are not sound; check the row");
  Task task;
  task.demand = {static_cast<std::int64_t>(cores * kCore / nodes),
                 static_cast<std::int64_t>(bytes / kMebibyte) * kMebibyte, std::llround(gpus) * kDevice};
  task.instances = static_cast<std::int32_t>(nodes);
  task.gang = nodes > 1;
  const std::string limit(row.text({"timelimit", "timelimitraw"}));
  task.estimate = kNoEstimate;
  if (limit.find(':') != std::string::npos) task.estimate = slurm_span(limit);
  if (to_number(limit)) task.estimate = parse_time(limit + "m");
  if (const std::string_view seconds = row.text({"timelimitseconds"}); to_number(seconds) > 0)
    task.estimate = parse_time(seconds);
  return task;
}

/// Null if the row may give a record.
const char* why_skipped(const SacctRow& row) {
  const std::string_view id = row.text({"jobid", "jobidraw"});
  if (id.find('.') != std::string_view::npos) return "a step of a job";
  const std::string_view state = row.text({"state"});
  if (state == "PENDING" || state == "RUNNING" || state == "SUSPENDED" || state == "COMPLETING")
    return "not ended";
  if (row.has({"start"}) && row.text({"start"}).empty()) return "never ran";
  if (row.has({"end"}) && row.text({"end"}).empty()) return "not ended";
  return id.find('[') != std::string_view::npos || cores_of(row) < 1 ? "never ran" : nullptr;
}

}  // namespace

std::variant<SacctRecord, const char*> read_sacct_record(const SacctRow& row,
                                                         std::optional<DateOrder> order) {
  if (const char* const why = why_skipped(row)) return why;
  const auto moment = [&](std::string_view name) {
    const std::string_view text = row.text({name});
    return text.empty() ? std::nullopt : std::optional(slurm_moment(text, order));
  };
  SacctRecord record;
  record.start = moment("start");
  const std::optional<Time> end = moment("end");
  if (const std::string_view elapsed = row.text({"elapsedraw", "elapsed"}); !elapsed.empty()) {
    record.duration = slurm_span(elapsed);
    if (!record.start && end) record.start = *end - record.duration;
  } else if (record.start && end) {
    record.spans_clock_change = *end < *record.start;
    record.duration = *end - *record.start + (record.spans_clock_change ? kClockChange : 0);
    if (record.duration < 0) return "ending before its start";
  } else {
    return "without an elapsed time";
  }
  if (record.duration == 0 && (row.text({"state"}).starts_with("CANCELLED") || !row.has({"start", "state"})))
    return "never ran";
  const std::optional<Time> submit = moment("submit");
  if (!submit) return "without a submit time";

  record.submit = *submit;
  record.duration = std::max(record.duration, kSecond);
  record.task = sacct_task(row);
  const Time eligible = record.task.not_before = std::max(*submit, moment("eligible").value_or(0));
  if (record.start && *record.start < eligible) {
    // Slurm's own times can be a few seconds out of order.
    const Time early = eligible - *record.start;
    record.start = early > 60 * kSecond && early < kClockChange ? *record.start + kClockChange : eligible;
  }
  return record;
}

}  // namespace fedsched
