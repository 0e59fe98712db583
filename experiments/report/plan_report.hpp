#pragma once

// These functions write a Plan for people and for programs.

#include "common/base/text_table.hpp"
#include "experiments/plan/plan.hpp"

namespace fedsched {

/// The conclusions, as paragraphs: what to have, how that compares with the given federation, and how many
/// nodes the best policy is worth against each other one.
std::vector<std::string> plan_verdicts(const Plan& plan);

/// A row for each policy.
Table plan_table(const Plan& plan);
/// A row for each node group, with its count as given and under each policy.
Table counts_table(const Plan& plan);
/// A sentence on what a cost covers, and on what the search can promise.
std::string describe_plan_method(const Plan& plan);

/// The text of `plan.json`.
std::string plan_json(const Plan& plan);
/// The text of the plan's `report.html`.
std::string plan_html(const Plan& plan);

}  // namespace fedsched
