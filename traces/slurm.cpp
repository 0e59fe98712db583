#include "traces/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "common/dates.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "traces/header.hpp"

namespace fedsched {
namespace {

constexpr const char* kSacctCommand =
    "sacct --parsable2 --allusers --starttime DATE --format "
    "JobID,Submit,Start,Elapsed,Timelimit,State,AllocTRES";

/// As a row's cells, by the names that sacct gives them.
class SacctRow {
 public:
  explicit SacctRow(CsvReader& csv) : csv_(csv), names_(known_names()), table_(csv, names_) {}

  [[nodiscard]] bool has(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](std::string_view name) { return table_.has(column(name)); });
  }

  /// Throws InputError. A job's name may have bars in it, which sacct does not escape.
  void check_width() const {
    if (csv_.cells().size() < table_.width() || !table_.has(column("jobname"))) table_.check_width();
  }

  /// The first of these that is known; empty if none is.
  [[nodiscard]] std::string_view text(std::initializer_list<std::string_view> names) const {
    const std::size_t title = table_.position(column("jobname")).value_or(csv_.cells().size());
    for (const std::string_view name : names) {
      const std::optional<std::size_t> position = table_.position(column(name));
      if (!position) continue;
      const std::string_view cell =
          csv_.cells()[*position + (*position > title ? csv_.cells().size() - table_.width() : 0)];
      if (!cell.empty() && cell != "Unknown" && cell != "None" && cell != "INVALID" && cell != "0?")
        return cell;
    }
    return {};
  }

  /// Such as "4" for "cpu"; empty if the job has none.
  [[nodiscard]] std::string resource(std::string_view name) const {
    for (const std::string& entry : split(text({"alloctres", "reqtres"}), ",")) {
      const std::size_t mark = entry.find('=');
      const std::string_view key = std::string_view(entry).substr(0, mark);
      if (mark != std::string::npos && key.substr(0, key.find(':')) == name) return entry.substr(mark + 1);
    }
    return {};
  }

 private:
  static std::vector<std::string_view> known_names() {
    return {"jobid",      "jobidraw",   "jobname",      "submit", "start",     "end",    "elapsed",
            "elapsedraw", "timelimit",  "timelimitraw", "state",  "alloccpus", "ncpus",  "reqcpus",
            "nnodes",     "allocnodes", "reqnodes",     "reqmem", "alloctres", "reqtres"};
  }
  [[nodiscard]] std::size_t column(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
  }

  const CsvReader& csv_;
  std::vector<std::string_view> names_;
  Header table_;
};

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

Time slurm_moment(std::string_view text) {
  if (to_number(text)) return parse_time(text);
  if (const std::optional<Time> moment = to_moment(text)) return *moment;
  throw InputError(quote(text) + " is not a date such as 2024-03-01T14:30:00; unset SLURM_TIME_FORMAT");
}

Time elapsed_of(const SacctRow& row) {
  if (const std::string_view span = row.text({"elapsedraw", "elapsed"}); !span.empty())
    return slurm_span(span);
  return row.text({"start"}).empty() || row.text({"end"}).empty()
             ? 0
             : slurm_moment(row.text({"end"})) - slurm_moment(row.text({"start"}));
}

/// Null if the row gives a task.
const char* why_skipped(const SacctRow& row, std::string_view id) {
  if (id.find('.') != std::string_view::npos) return "a step of a job";
  const std::string_view state = row.text({"state"});
  if (state == "PENDING" || state == "RUNNING" || state == "SUSPENDED" || state == "COMPLETING")
    return "not ended";
  if (row.has({"start"}) && row.text({"start"}).empty()) return "never ran";
  if (row.has({"end"}) && row.text({"end"}).empty()) return "not ended";
  if (id.find('[') != std::string_view::npos || (state.starts_with("CANCELLED") && elapsed_of(row) <= 0))
    return "never ran";
  return row.text({"submit"}).empty() ? "without a submit time" : nullptr;
}

/// For the whole job. ReqMem ends in c or n before Slurm 21.08, and is the whole job's since.
double memory_of(const SacctRow& row, double cores, double nodes) {
  if (const std::string total = row.resource("mem"); !total.empty()) return slurm_amount(total, kMebibyte);
  const std::string_view asked = row.text({"reqmem"});
  if (!asked.ends_with('c') && !asked.ends_with('n')) return slurm_amount(asked, kMebibyte);
  return slurm_amount(asked.substr(0, asked.size() - 1), kMebibyte) * (asked.ends_with('c') ? cores : nodes);
}

Task sacct_task(const SacctRow& row) {
  const auto count = [&](std::string_view resource, std::initializer_list<std::string_view> names) {
    const std::string listed = row.resource(resource);
    return std::round(slurm_amount(listed.empty() ? row.text(names) : listed, 1));
  };
  const double cores = count("cpu", {"alloccpus", "ncpus", "reqcpus"});
  const double nodes = std::max(count("node", {"allocnodes", "nnodes", "reqnodes"}), 1.0);
  const double bytes = memory_of(row, cores, nodes) / nodes;
  const double gpus = std::ceil(count("gres/gpu", {}) / nodes);
  if (cores < 1 || cores / nodes > 1e6 || nodes > 1e6 || bytes > 0x1p50 || gpus > kMaxDevices)
    throw InputError("the job's CPUs, nodes, memory or GPUs are not sound; check the row");
  Task task;
  task.demand = {static_cast<std::int64_t>(cores * kCore / nodes),
                 static_cast<std::int64_t>(bytes / kMebibyte) * kMebibyte, std::llround(gpus) * kDevice};
  task.instances = static_cast<std::int32_t>(nodes);
  task.gang = nodes > 1;
  task.not_before = slurm_moment(row.text({"submit"}));
  const std::string limit(row.text({"timelimit", "timelimitraw"}));
  task.estimate = kNoEstimate;
  if (limit.find(':') != std::string::npos) task.estimate = slurm_span(limit);
  if (to_number(limit)) task.estimate = parse_time(limit + "m");
  return task;
}

class SacctHistory {
 public:
  void add(const SacctRow& row) {
    const std::string id(row.text({"jobid", "jobidraw"}));
    if (id.empty()) throw InputError("JobID is empty; every row needs one");
    if (const char* const why = why_skipped(row, id)) {
      ++workload_.skipped[why];
      return;
    }
    Task task = sacct_task(row);
    const std::size_t mark = id.find_first_of("_+");
    task.name = mark == std::string::npos ? "main" : id.substr(mark + 1);
    // With --duplicates, a job that was requeued has a row for each time.
    if (const int use = ++uses_[id]; use > 1) task.name += fmt::format("-{}", use);
    const auto [position, added] = positions_.try_emplace(id.substr(0, mark), workload_.jobs.size());
    if (added) workload_.jobs.push_back({{0, position->first, kNever, {}}, {}});
    TraceJob& entry = workload_.jobs[position->second];
    entry.job.submit = std::min(entry.job.submit, task.not_before);
    entry.job.tasks.push_back(std::move(task));
    entry.durations.push_back(std::max(elapsed_of(row), kSecond));
  }

  Workload finish() {
    workload_.format = "sacct";
    start_at_zero(workload_);
    return std::move(workload_);
  }

 private:
  Workload workload_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::unordered_map<std::string, int> uses_;
};

}  // namespace

bool recognise_sacct(const std::vector<Cells>& sample) {
  return std::ranges::any_of(std::array{"jobid", "jobidraw"}, [&](const char* id) {
    return std::ranges::any_of(
        std::array{"alloccpus", "ncpus", "reqcpus", "alloctres", "reqtres", "elapsedraw", "reqmem"},
        [&](const char* other) { return has_columns(sample, {id, other}); });
  });
}

Workload read_sacct(TextReader& text) {
  CsvReader csv(text);
  if (csv.separator() == '|') csv.ignore_quotes();
  const SacctRow row(csv);
  if (!row.has({"submit"}) ||
      (!row.has({"elapsed", "elapsedraw"}) && (!row.has({"start"}) || !row.has({"end"}))) ||
      !row.has({"alloctres", "reqtres", "alloccpus", "ncpus", "reqcpus"}))
    throw csv.error(fmt::format(
        "this output of sacct lacks the submit time, the elapsed time or the CPUs; run `{}`", kSacctCommand));
  SacctHistory history;
  while (csv.next()) {
    row.check_width();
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
