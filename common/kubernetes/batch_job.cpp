// This file reads the `spec` of a batch/v1 Job.
#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/failure_policy.hpp"
#include "common/kubernetes/workload_kinds.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

void require_indexed(const Document& entry, const char* key, const JobSpec& spec) {
  if (entry.find(key) && !spec.programs.back().indexed)
    throw entry.at(key).error(std::string(key) + " needs `completionMode: Indexed`; add that");
}

/// The indexes that fail for good let the others go on, and fail the Job at its end.
void read_index_limits(const Document& entry, JobSpec& spec, Notes& notes) {
  const std::optional<std::int32_t> retries = count_at(entry, "backoffLimitPerIndex", 0, kAnyNumber);
  const std::optional<std::int32_t> most_failed = count_at(entry, "maxFailedIndexes", 0, kMaxJobInstances);
  if (!retries) {
    if (most_failed) throw entry.error("maxFailedIndexes needs a backoffLimitPerIndex; add one");
    return;
  }
  spec.programs.back().retries = std::min(*retries, kMaxRetries);
  spec.programs.back().shares_retries = false;
  spec.job.max_failed = most_failed.value_or(spec.job.tasks.back().instances);
  spec.fails_at_end = true;
  if (count_at(entry, "backoffLimit", 0, kAnyNumber).value_or(kAnyNumber) != kAnyNumber)
    notes.emplace_back("backoffLimit has no effect beside backoffLimitPerIndex");
}

void read_success_policy(const Document& policy, JobSpec& spec) {
  policy.allow_keys({"rules"});
  for (const Document& entry : policy.at("rules").items()) {
    entry.allow_keys({"succeededIndexes", "succeededCount"});
    SuccessRule rule{all_instances(spec.job.tasks)};
    if (const auto indexes = entry.find("succeededIndexes"))
      rule.instances = coalesce(indexes->read([](std::string_view text) { return parse_indexes(text, 0); }));
    const std::int64_t all = count_of(rule.instances);
    const std::optional<std::int32_t> count = count_at(entry, "succeededCount", 1, all);
    rule.count = count ? *count : all;
    spec.success_rules.push_back(std::move(rule));
  }
}

}  // namespace

void add_pod_task(const Document& pod, const std::string& name, JobSpec& spec) {
  spec.job.tasks.emplace_back(JobSpec::of_command({}).job.tasks.front()).name = name;
  spec.programs.emplace_back();
  read_template(pod, spec);
}

void add_batch_task(const Document& entry, const std::string& name, JobSpec& spec) {
  entry.allow_keys({"template", "parallelism", "completions", "completionMode", "backoffLimit",
                    "activeDeadlineSeconds", "ttlSecondsAfterFinished", "selector", "manualSelector",
                    "podReplacementPolicy", "suspend", "podFailurePolicy", "successPolicy",
                    "backoffLimitPerIndex", "maxFailedIndexes", "managedBy"});
  add_pod_task(entry.at("template"), name, spec);
  Task& task = spec.job.tasks.back();
  TaskProgram& program = spec.programs.back();
  const std::int32_t parallelism = count_at(entry, "parallelism", 1, kMaxJobInstances).value_or(1);
  task.instances = count_at(entry, "completions", 1, kMaxJobInstances).value_or(parallelism);
  if (parallelism < task.instances) task.parallelism = parallelism;
  program.retries =
      std::min(count_at(entry, "backoffLimit", 0, kAnyNumber).value_or(kUsualBackoffLimit), kMaxRetries);
  program.shares_retries = true;
  if (const auto policy = entry.find("podFailurePolicy"))
    program.pod_failure_policy = read_failure_policy(*policy);

  const std::string mode = entry.text_at({"completionMode"});
  program.indexed = mode == "Indexed";
  if (!mode.empty() && !program.indexed && mode != "NonIndexed")
    throw entry.at("completionMode").error(unknown_word("completionMode", mode, {"Indexed", "NonIndexed"}));
  add_pod_labels({{"job-name", name}, {"batch.kubernetes.io/job-name", name}}, program);
}

void read_batch_job(const Document& entry, JobSpec& spec, Notes& notes) {
  add_batch_task(entry, spec.job.name, spec);
  spec.deadline = deadline_of(entry);
  for (const char* key : {"backoffLimitPerIndex", "successPolicy"}) require_indexed(entry, key, spec);
  read_index_limits(entry, spec, notes);
  if (const auto policy = entry.find("successPolicy")) read_success_policy(*policy, spec);
}

}  // namespace fedsched::kubernetes
