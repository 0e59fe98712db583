// A job as it is submitted to a live federation.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/model/job.hpp"

namespace fedsched {

class Document;

// Limits on one job.
inline constexpr std::size_t kMaxJobBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxJobTasks = 10'000;
inline constexpr std::int64_t kMaxJobInstances = 1'000'000;
inline constexpr std::size_t kMaxNameBytes = 200;
inline constexpr std::int32_t kMaxRetries = 1000;

/// For a task that has none and has never run.
inline constexpr Time kDefaultEstimate = 60 * kSecond;

/// What an executor needs of a task. Agents and policies never see it.
struct TaskProgram {
  std::vector<std::string> command;
  std::map<std::string, std::string> env;
  Time time_limit = kNever;
  /// For each instance.
  std::int32_t retries = 0;
  /// How long the emulated executor lets it run; kNever if it is not given.
  Time duration = kNever;
  /// Otherwise the task's estimate is the scheduler's to derive.
  bool has_estimate = false;
  /// For a Kubernetes cluster: the command's container image, or else a whole pod template as JSON.
  std::string image = {};
  std::string pod = {};
  /// Its pods get their numbers as those of an indexed Job do.
  bool indexed = false;
  /// `retries` is for all the instances together.
  bool shares_retries = false;

  friend bool operator==(const TaskProgram&, const TaskProgram&) = default;
};

struct JobSpec {
  /// It is `movable` just if it says `on_lost: requeue`.
  Job job;
  /// By task.
  std::vector<TaskProgram> programs;
  /// Where its commands run. It must exist there.
  std::string directory;
  /// Otherwise they run here if that exists, and else in a folder of the cluster's.
  std::string submitted_from;
  /// It fails if it has not ended so long after its first instance started.
  Time deadline = kNever;

  /// With one task, of one core.
  static JobSpec of_command(std::vector<std::string> command);
  friend bool operator==(const JobSpec&, const JobSpec&) = default;
};

using JobSpecPtr = std::shared_ptr<const JobSpec>;

/// It shares the spec's ownership.
inline JobPtr job_of(const JobSpecPtr& spec) { return {spec, &spec->job}; }

/// A key of a job file that takes one value, and the flag of the same name.
struct SpecField {
  const char* name;
  /// What the help calls its value.
  const char* value;
  const char* help;
  /// `task` is ignored by a field of the job. Throws InputError.
  void (*set)(JobSpec& spec, std::size_t task, std::string_view text);
  /// What `set` reads back; empty if it has its default.
  std::string (*format)(const JobSpec& spec, std::size_t task);
};

/// Beside `job_fields`.
std::span<const SpecField> spec_fields_of_job();
std::span<const SpecField> spec_fields_of_task();

/// From a job file's content, or a Kubernetes manifest's. Throws InputError.
JobSpec read_job_spec(const Document& root);
/// Throws InputError unless it is within the limits and can be run.
void check_job_spec(const JobSpec& spec);
/// JSON that `read_job_spec` reads back. Throws InputError for text that is not UTF-8.
std::string format_job_spec(const JobSpec& spec);

}  // namespace fedsched
