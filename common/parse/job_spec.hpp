// A JobSpec is a job as it is submitted to a live federation: the Job that the agents schedule, and the
// programs that an executor runs for it. This file also reads and writes job files.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/parse/job_fields.hpp"
#include "common/parse/success_rules.hpp"

namespace fedsched {

class Document;

// Limits on one job.
inline constexpr std::size_t kMaxJobBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxJobTasks = 10'000;
inline constexpr std::int64_t kMaxJobInstances = 1'000'000;
inline constexpr std::int32_t kMaxRetries = 1000;

/// A TaskProgram is what an executor needs in order to run a task. Agents and policies never see it.
struct TaskProgram {
  std::vector<std::string> command;
  std::map<std::string, std::string> env;
  Time time_limit = kNever;
  /// How often each instance may run again after a failure.
  std::int32_t retries = 0;
  /// How long the emulated executor lets an instance run; kNever if it is not given.
  Time duration = kNever;
  /// Whether the user gave an estimate. If not, the scheduler derives one.
  bool has_estimate = false;
  /// For a Kubernetes cluster: the command's container image, or else a whole pod template as JSON.
  std::string image = {};
  std::string pod = {};
  /// Whether the task's pods are numbered as those of an indexed Kubernetes Job are.
  bool indexed = false;
  /// Whether `retries` is one budget for all the instances together.
  bool shares_retries = false;
  /// How often the cluster may cut an instance short before that counts as a failure.
  std::int32_t max_disruptions = 6;
  /// A Kubernetes Job's `podFailurePolicy`, as JSON; empty for none.
  std::string pod_failure_policy = {};
  /// Above 0, each member of the gang gets the variables of torch.distributed, with this port.
  std::int32_t master_port = 0;

  friend bool operator==(const TaskProgram&, const TaskProgram&) = default;
};

struct JobSpec {
  /// `job.movable` is true exactly if the job says `on_lost: requeue`.
  Job job;
  /// One program for each task.
  std::vector<TaskProgram> programs;
  /// The working directory of the job's commands, which must exist in the cluster.
  std::string directory;
  /// Without a `directory`, commands run in this folder if the cluster has it, and otherwise in a folder of
  /// the cluster's own.
  std::string submitted_from;
  /// The job fails if it has not ended this long after its first instance started.
  Time deadline = kNever;
  /// The job succeeds as soon as one of these is met, and its other instances are stopped.
  std::vector<SuccessRule> success_rules = {};
  /// Whether instances that fail within `max_failed` still fail the job, once the others have ended.
  bool fails_at_end = false;

  /// Makes a job of one task that requests one core.
  static JobSpec of_command(std::vector<std::string> command);
  friend bool operator==(const JobSpec&, const JobSpec&) = default;
};

using JobSpecPtr = std::shared_ptr<const JobSpec>;

/// Returns a pointer to the spec's Job that shares ownership of the spec.
inline JobPtr job_of(const JobSpecPtr& spec) { return {spec, &spec->job}; }

/// A SpecField defines a key of a job file that takes one value, and the `submit` flag of the same name.
struct SpecField {
  const char* name;
  /// What the help calls its value.
  const char* value;
  const char* help;
  /// `task` is ignored by a field of the job. Throws InputError.
  void (*set)(JobSpec& spec, std::size_t task, std::string_view text);
  /// Returns text that `set` reads back; empty if the field has its default.
  std::string (*format)(const JobSpec& spec, std::size_t task);
};

/// `job_fields` and `task_fields` list the further fields that workloads have too.
std::span<const SpecField> spec_fields_of_job();
std::span<const SpecField> spec_fields_of_task();

/// Notes tell a user which parts of a manifest have no effect, or another than on Kubernetes.
using Notes = std::vector<std::string>;

/// Reads a job file or a Kubernetes manifest. Throws InputError.
JobSpec read_job_spec(const Document& root);
JobSpec read_job_spec(const Document& root, Notes& notes);
/// Adds what a spec's settings imply, and checks it. `root` is what it was read from. Throws InputError.
void complete_job_spec(const Document& root, JobSpec& spec);
/// Whether an agent of the first release would ignore some of the spec's settings.
bool needs_current_agent(const JobSpec& spec);
/// Throws InputError unless the job is within the limits and can be run.
void check_job_spec(const JobSpec& spec);
/// JSON that `read_job_spec` reads back. Throws InputError for text that is not UTF-8.
std::string format_job_spec(const JobSpec& spec);

}  // namespace fedsched
