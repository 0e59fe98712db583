#include "traces/formats/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "common/base/text.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"
#include "traces/formats/sacct_row.hpp"

namespace fedsched {
namespace {

constexpr const char* kSacctCommand =
    "sacct --parsable2 --allusers --starttime DATE --format "
    "JobID,User,Submit,Start,Elapsed,Timelimit,State,AllocTRES";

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

/// Nothing if the row does not tell.
std::optional<Time> elapsed_of(const SacctRow& row, std::optional<DateOrder> order) {
  if (const std::string_view span = row.text({"elapsedraw", "elapsed"}); !span.empty())
    return slurm_span(span);
  if (row.text({"start"}).empty() || row.text({"end"}).empty()) return std::nullopt;
  return slurm_moment(row.text({"end"}), order) - slurm_moment(row.text({"start"}), order);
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

/// Null if the row gives a task.
const char* why_skipped(const SacctRow& row, std::string_view id, std::optional<DateOrder> order) {
  if (id.find('.') != std::string_view::npos) return "a step of a job";
  const std::string_view state = row.text({"state"});
  if (state == "PENDING" || state == "RUNNING" || state == "SUSPENDED" || state == "COMPLETING")
    return "not ended";
  if (row.has({"start"}) && row.text({"start"}).empty()) return "never ran";
  if (row.has({"end"}) && row.text({"end"}).empty()) return "not ended";
  if (id.find('[') != std::string_view::npos || cores_of(row) < 1) return "never ran";
  const std::optional<Time> elapsed = elapsed_of(row, order);
  if (!elapsed) return "without an elapsed time";
  if (*elapsed <= 0 && (state.starts_with("CANCELLED") || !row.has({"start", "state"}))) return "never ran";
  return row.text({"submit"}).empty() ? "without a submit time" : nullptr;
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

Task sacct_task(const SacctRow& row, std::optional<DateOrder> order) {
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
  task.not_before = slurm_moment(row.text({"submit"}), order);
  const std::string limit(row.text({"timelimit", "timelimitraw"}));
  task.estimate = kNoEstimate;
  if (limit.find(':') != std::string::npos) task.estimate = slurm_span(limit);
  if (to_number(limit)) task.estimate = parse_time(limit + "m");
  return task;
}

class SacctHistory {
 public:
  explicit SacctHistory(std::optional<DateOrder> dates) : dates_(dates) {}

  void add(const SacctRow& row) {
    const std::string id(row.text({"jobid", "jobidraw"}));
    if (id.empty()) throw InputError("JobID is empty; every row needs one");
    if (lower_case(id).starts_with("jobid")) return;  // outputs have been joined
    if (const char* const why = why_skipped(row, id, dates_)) {
      ++workload_.skipped[why];
      return;
    }
    Task task = sacct_task(row, dates_);
    // With --duplicates, a job that was requeued has a row for each time, and each has its own submit time.
    std::set<Time>& submits = submits_[id];
    if (!submits.insert(task.not_before).second) {
      ++workload_.skipped["repeating a job"];
      return;
    }
    const std::size_t mark = id.find_first_of("_+");
    task.name = mark == std::string::npos ? "main" : id.substr(mark + 1);
    if (submits.size() > 1) task.name += fmt::format("-{}", submits.size());
    const auto [position, added] = positions_.try_emplace(id.substr(0, mark), workload_.jobs.size());
    if (added) workload_.jobs.push_back({{0, position->first, kNever, {}}, {}});
    TraceJob& entry = workload_.jobs[position->second];
    if (added) entry.job.user = row.text({"user", "uid"});
    entry.job.submit = std::min(entry.job.submit, task.not_before);
    entry.job.tasks.push_back(std::move(task));
    entry.durations.push_back(std::max(elapsed_of(row, dates_).value_or(0), kSecond));
  }

  Workload finish() {
    workload_.format = "sacct";
    start_at_zero(workload_);
    return std::move(workload_);
  }

 private:
  std::optional<DateOrder> dates_;
  Workload workload_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::unordered_map<std::string, std::set<Time>> submits_;
};

}  // namespace

bool recognise_sacct(const std::vector<Cells>& sample) {
  return std::ranges::any_of(std::array{"jobid", "jobidraw"}, [&](const char* id) {
    return std::ranges::any_of(
        std::array{"alloccpus", "ncpus", "reqcpus", "alloctres", "reqtres", "elapsedraw", "reqmem"},
        [&](const char* other) { return has_columns(sample, {id, other}); });
  });
}

Workload read_sacct(TextReader& text, std::optional<DateOrder> dates) {
  const bool is_quoted = trim(text.peek()).starts_with('"');
  CsvReader csv(text);
  if (csv.separator() == '|' && !is_quoted) csv.ignore_quotes();
  SacctRow row(csv);
  if (!row.has({"submit"}) ||
      (!row.has({"elapsed", "elapsedraw"}) && (!row.has({"start"}) || !row.has({"end"}))) ||
      !row.has({"alloctres", "reqtres", "alloccpus", "ncpus", "reqcpus"}))
    throw csv.error(fmt::format(
        "this output of sacct lacks the submit time, the elapsed time or the CPUs; run `{}`", kSacctCommand));
  SacctHistory history(dates);
  while (row.next()) {
    try {
      history.add(row);
    } catch (const InputError& problem) {
      throw csv.error(problem.what());
    }
  }
  Workload workload = history.finish();
  if (!row.has({"alloctres", "reqtres", "nnodes", "allocnodes", "reqnodes"}))
    workload.notes.emplace_back("sacct gave neither AllocTRES nor NNodes, so each job counts as one node.");
  return workload;
}

}  // namespace fedsched
