#include "traces/formats/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "common/base/text.hpp"
#include "traces/formats/sacct_record.hpp"

namespace fedsched {
namespace {

/// The log of the Graham cluster has Slurm's records under the names of its database.
bool is_graham(const std::vector<Cells>& sample) {
  return has_columns(sample, {"job_unique_id", "submit_time", "eligible_time", "start_time", "run_time_sec",
                              "time_limit_sec", "account_id", "req_cpus", "alloc_nodes", "req_tres"});
}

ColumnNames graham_columns() {
  return {{"jobid", "job_unique_id"}, {"submit", "submit_time"},      {"eligible", "eligible_time"},
          {"start", "start_time"},    {"elapsedraw", "run_time_sec"}, {"timelimitseconds", "time_limit_sec"},
          {"account", "account_id"},  {"reqcpus", "req_cpus"},        {"allocnodes", "alloc_nodes"},
          {"reqtres", "req_tres"}};
}

/// A SacctHistory gathers rows into jobs. Rows with one id are an array's elements, or the runs of a job that
/// was requeued, but they may also be unrelated, since ids wrap round.
class SacctHistory {
 public:
  explicit SacctHistory(std::optional<DateOrder> dates) : dates_(dates) {}

  void add(const SacctRow& row) {
    const std::string id(row.text({"jobid", "jobidraw"}));
    if (id.empty()) throw InputError("JobID is empty; every row needs one");
    if (lower_case(id).starts_with("jobid")) return;  // outputs have been joined
    std::variant<SacctRecord, const char*> read = read_sacct_record(row, dates_);
    if (const auto* const why = std::get_if<const char*>(&read)) {
      ++workload_.skipped[*why];
      return;
    }
    auto& record = std::get<SacctRecord>(read);
    const std::size_t mark = id.find_first_of("_+");
    const std::string element = mark == std::string::npos ? "main" : id.substr(mark + 1);
    const Stay stay = stay_of(row, record);
    Gathered& job = job_for(row, id.substr(0, mark), element, stay);
    std::vector<Stay>& stays = job.elements[element];
    if (std::ranges::count(stays, stay.submit, &Stay::submit) > 0) {
      ++workload_.skipped["repeating a job"];
      return;
    }
    stays.push_back(stay);
    job.first = std::min(job.first, stay.submit);
    job.last = std::max(job.last, stay.requeued_by);
    record.task.name = stays.size() > 1 ? fmt::format("{}-{}", element, stays.size()) : element;
    add_task(std::move(record), workload_.jobs[job.position]);
  }

  Workload finish() {
    workload_.format = "sacct";
    for (TraceJob& entry : workload_.jobs) {
      if (entry.real_runs.size() != entry.durations.size()) entry.real_runs.clear();
    }
    if (clock_changes_ > 0)
      workload_.notes.push_back(
          fmt::format("End is before Start for {}, so the clocks are taken to have gone back an hour. Other "
                      "jobs across a "
                      "change of the clocks are an hour off; have sacct print Elapsed.",
                      counted(clock_changes_, "job")));
    start_at_zero(workload_);
    number_repeated_names(workload_);
    limit_queues(workload_);
    return std::move(workload_);
  }

 private:
  /// One row's time in the system.
  struct Stay {
    Time submit = 0;
    /// The latest time at which a row that follows from it could have been submitted.
    Time requeued_by = 0;
    bool has_completed = false;
  };
  struct Gathered {
    std::size_t position = 0;
    std::map<std::string, std::vector<Stay>> elements = {};
    Time first = kNever;
    Time last = 0;
  };

  /// A requeue gives the job a new submit time, which is about when its last run ended.
  static Stay stay_of(const SacctRow& row, const SacctRecord& record) {
    constexpr Time kDay = 86'400 * kSecond;
    const Time end = record.start.value_or(record.task.not_before + (7 * kDay)) + record.duration;
    return {record.submit, end + kDay, row.text({"state"}) == "COMPLETED"};
  }

  Gathered& job_for(const SacctRow& row, const std::string& id, const std::string& element,
                    const Stay& stay) {
    const std::string_view user = row.text({"user", "uid", "account"});
    std::vector<Gathered>& namesakes = jobs_[fmt::format("{}|{}|{}", row.text({"cluster"}), user, id)];
    const auto is_it = [&](const Gathered& job) {
      if (stay.submit > job.last || stay.requeued_by < job.first) return false;
      const auto stays = job.elements.find(element);
      return stays == job.elements.end() || std::ranges::none_of(stays->second, [&](const Stay& other) {
               return other.submit != stay.submit && other.has_completed && stay.has_completed;
             });
    };
    if (const auto job = std::ranges::find_if(namesakes, is_it); job != namesakes.end()) return *job;
    Job& job = workload_.jobs.emplace_back().job = {0, id, kNever, {}};
    job.user = user;
    if (const std::string_view account = row.text({"account"}); !account.empty()) job.queue = account;
    return namesakes.emplace_back(Gathered{workload_.jobs.size() - 1});
  }

  void add_task(SacctRecord record, TraceJob& entry) {
    clock_changes_ += record.spans_clock_change ? 1 : 0;
    entry.job.submit = std::min(entry.job.submit, record.task.not_before);
    if (record.start) entry.real_runs.push_back({*record.start - record.task.not_before, record.duration});
    entry.durations.push_back(record.duration);
    entry.job.tasks.push_back(std::move(record.task));
  }

  std::optional<DateOrder> dates_;
  Workload workload_;
  /// By cluster, user and id.
  std::unordered_map<std::string, std::vector<Gathered>> jobs_;
  std::int64_t clock_changes_ = 0;
};

}  // namespace

bool recognise_sacct(const std::vector<Cells>& sample) {
  return is_graham(sample) || std::ranges::any_of(std::array{"jobid", "jobidraw"}, [&](const char* id) {
           return std::ranges::any_of(
               std::array{"alloccpus", "ncpus", "reqcpus", "alloctres", "reqtres", "elapsedraw", "reqmem"},
               [&](const char* other) { return has_columns(sample, {id, other}); });
         });
}

Workload read_sacct(TextReader& text, std::optional<DateOrder> dates) {
  const bool is_quoted = trim(text.peek()).starts_with('"');
  CsvReader csv(text);
  if (csv.separator() == '|' && !is_quoted) csv.ignore_quotes();
  SacctRow row(csv, is_graham(csv.sample()) ? graham_columns() : ColumnNames());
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
      throw row.error(problem.what());
    }
  }
  Workload workload = history.finish();
  if (!row.has({"alloctres", "reqtres", "nnodes", "allocnodes", "reqnodes"}))
    workload.notes.emplace_back("sacct gave neither AllocTRES nor NNodes, so each job counts as one node.");
  return workload;
}

}  // namespace fedsched
