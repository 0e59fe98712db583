#include "local/executors/executor.hpp"

#include "common/parse/quantity.hpp"

namespace fedsched {

std::map<std::string, std::string> environment_of(const RunRequest& request, const std::string& cluster) {
  const Job& job = request.spec->job;
  std::map<std::string, std::string> variables = {
      {"FEDSCHED_JOB", std::to_string(job.id)},
      {"FEDSCHED_JOB_NAME", job.name},
      {"FEDSCHED_TASK", request.task().name},
      {"FEDSCHED_INSTANCE", std::to_string(request.id.instance)},
      {"FEDSCHED_INSTANCES", std::to_string(request.task().instances)},
      {"FEDSCHED_TRY", std::to_string(request.id.tries)},
      {"FEDSCHED_CLUSTER", cluster},
      {"FEDSCHED_NODE", request.node_name}};
  variables.insert(request.program().env.begin(), request.program().env.end());
  return variables;
}

RunResult stopped_result(Time end) { return {RunResult::Kind::kStopped, -1, "was stopped", end}; }

RunResult lapsed_result(Time end) {
  return {RunResult::Kind::kLapsed, -1, "was stopped when its cluster's lease lapsed", end};
}

RunResult timed_out_result(Time end, Time limit) {
  return {RunResult::Kind::kFailed, -1, "exceeded its time limit of " + format_seconds(limit) + " s", end};
}

}  // namespace fedsched
