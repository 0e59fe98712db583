// A Workload is the list of jobs that a replay runs, with their true durations. Every reader in formats/ and
// every generator in synthetic/ produces one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/job.hpp"

namespace fedsched {

/// A task's `estimate` in a workload that gives none for it.
inline constexpr Time kNoEstimate = -1;
/// Generated jobs' names begin with this, so the label follows them into every file.
inline constexpr std::string_view kSyntheticPrefix = "synthetic-";

/// A RealRun says when a task ran in the history that it was read from.
struct RealRun {
  /// From the task's submission to its first start.
  Time wait = 0;
  /// From there to its last end. That is more than its duration if its instances ran in waves.
  Time span = 0;

  friend bool operator==(const RealRun&, const RealRun&) = default;
};

/// A TraceJob is a job together with how long each task's instances really ran.
struct TraceJob {
  Job job;
  std::vector<Time> durations;
  /// One for each task, or none if the history does not say when the job started. No policy sees these.
  std::vector<RealRun> real_runs = {};

  [[nodiscard]] Time submit_of(std::size_t task) const {
    return std::max(job.submit, job.tasks[task].not_before);
  }
  /// The job must have `real_runs`.
  [[nodiscard]] Time real_start(std::size_t task) const { return submit_of(task) + real_runs[task].wait; }

  /// The true amount x seconds of all instances.
  [[nodiscard]] Amounts work() const;
  /// The time from the job's submission to its end, if nothing ever had to wait for room.
  [[nodiscard]] Time least_completion() const;
  friend bool operator==(const TraceJob&, const TraceJob&) = default;
};

/// LeftOut says what a Selection has dropped of some jobs. Work is in GPU time if they have any, and else in
/// core time.
struct LeftOut {
  std::int64_t jobs = 0;
  std::int64_t of_jobs = 0;
  double work_share = 0;
};

struct Workload {
  /// Sorted by submit time, with each job's id equal to its position; see `sort_jobs`.
  std::vector<TraceJob> jobs;
  /// "native", "alibaba-2017", "alibaba-2018", "alibaba-gpu-2023", "philly", "swf", "sacct", "kubectl",
  /// "job store" or "generated".
  std::string format;
  /// How many rows of the whole file gave no task, by reason.
  std::map<std::string, std::int64_t> skipped;
  /// What a reader of the results must know about this input.
  std::vector<std::string> notes;
  /// Of all jobs that were read, and of those from the first that was kept to the last.
  struct {
    LeftOut all;
    LeftOut in_period;
  } left_out = {};
  /// Why the jobs have no `real_runs` although the file has starts; otherwise empty.
  std::string why_no_starts = {};

  [[nodiscard]] bool synthetic() const;
  [[nodiscard]] bool has_real_starts() const;
  /// Whether any task wants network or disk.
  [[nodiscard]] bool has_rates() const;
  /// Whether any job is in another queue than the default.
  [[nodiscard]] bool has_queues() const;
  [[nodiscard]] std::int64_t tasks() const;
  [[nodiscard]] std::int64_t instances() const;
  [[nodiscard]] std::int64_t skipped_rows() const;
};

/// Sorts the jobs by submit time, keeping the order of ties, and numbers them.
void sort_jobs(Workload& workload);
/// Merges the queues with the fewest jobs into the default one, if there are more than a federation may have.
void limit_queues(Workload& workload);
/// Gives a job a number, as in "backup#2", if an earlier one has its name.
void number_repeated_names(Workload& workload);

/// Sorts the jobs, and shifts all times so that the first job is submitted at 0.
void start_at_zero(Workload& workload);

}  // namespace fedsched
