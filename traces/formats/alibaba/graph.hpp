// This is the second step of reading Alibaba's task tables: it turns each job's rows into a task graph with
// run times.
#pragma once

#include <string>
#include <vector>

#include "traces/workload.hpp"

namespace fedsched {

struct AlibabaTask {
  std::string name;
  Resources demand;
  std::int32_t instances = 0;
  Time start = 0;
  Time end = 0;
};

struct AlibabaJob {
  std::string name;
  std::vector<AlibabaTask> tasks;
};

enum class TaskNames : std::uint8_t {
  kPlain,
  /// As in 2018: `R4_2_3` is task 4, after tasks 2 and 3.
  kEncodeGraph
};

/// A job is submitted when its first task starts. A task runs from the later of its start and its parents'
/// ends to its own end, for at least a second. What had to be skipped or mended is counted in the workload.
void add_alibaba_jobs(std::vector<AlibabaJob> jobs, TaskNames names, Workload& workload);

}  // namespace fedsched
