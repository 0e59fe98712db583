// A SuccessRule lets a job succeed before all its instances have, as a Kubernetes Job's `successPolicy` does.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/job.hpp"

namespace fedsched {

class Document;

/// The rule is met once `count` of these instances have succeeded.
struct SuccessRule {
  InstanceRanges instances;
  std::int64_t count = 0;

  friend bool operator==(const SuccessRule&, const SuccessRule&) = default;
};

/// Parses a task's instance numbers, such as "0,3-5". Throws InputError.
InstanceRanges parse_indexes(std::string_view text, TaskIndex task);

/// Reads a job file's list of `{of: {TASK: INDEXES}, count: N}`. Throws InputError.
std::vector<SuccessRule> read_success_rules(const Document& list, const std::vector<Task>& tasks);
/// Returns a rule's `of`.
std::map<std::string, std::string> indexes_by_task(const SuccessRule& rule, const std::vector<Task>& tasks);

/// Throws InputError for a rule that the job could never meet.
void check_success_rules(const std::vector<SuccessRule>& rules, const Job& job);

}  // namespace fedsched
