// These functions read and apply a Job's `podFailurePolicy`, which says what some exit codes and conditions
// of a failed pod mean for its job.
#pragma once

#include <optional>
#include <string>

#include "common/kubernetes/objects.hpp"

namespace fedsched::kubernetes {

enum class FailureAction : std::uint8_t { kIgnore, kCount, kFailIndex, kFailJob };

/// Checks a policy, and returns it as JSON. Throws InputError.
std::string read_failure_policy(const Document& policy);

/// Returns the action of the first rule that the pod matches. `policy` is from `read_failure_policy`, or
/// empty.
std::optional<FailureAction> action_for(const std::string& policy, const PodStatus& status);

}  // namespace fedsched::kubernetes
