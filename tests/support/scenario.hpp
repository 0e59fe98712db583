// Short ways to replay a workload that is written out in a test, and to read what happened.
#pragma once

#include <string>

#include "experiments/replay/case.hpp"

namespace fedsched {

/// A case from the texts of a workload and a federation file. Its jobs keep their estimates.
Case given(const std::string& csv, const std::string& federation);
/// "job@seconds" for each job's first start that ran to its end, in the order of the jobs. The test fails if
/// the replay breaks a rule.
std::string starts(const Case& input, const std::string& policy);
/// "job@cluster" for each job.
std::string homes(const Case& input, const std::string& policy);
/// "rule|cluster|text" for a job that waits at that time.
std::string reason(const Case& input, const std::string& policy, const std::string& job, double seconds);

}  // namespace fedsched
