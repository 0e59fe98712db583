// These functions read and write the part of a federation file that holds its Rules: the queues, and the
// settings of fair share, starvation and preemption. They throw InputError.
#pragma once

#include <string>

#include "common/model/federation.hpp"
#include "common/parse/document.hpp"

namespace fedsched {

Rules read_rules(const Document& root);

/// Checks the quotas and guarantees against the nodes, unless some cluster's nodes are known only live.
void check_rules(const Document& root, const Federation& federation);

/// Returns lines of YAML for all that is not at its default.
std::string format_rules(const Rules& rules);

}  // namespace fedsched
