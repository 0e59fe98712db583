#include "local/executors/executor.hpp"

#include "common/model/pieces.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

std::optional<GangPlace> gang_place(const RunRequest& request) {
  const Task& own = request.task();
  if (!own.gang) return std::nullopt;
  const std::vector<Task>& tasks = request.spec->job.tasks;
  GangPlace place{0, 0, request.id};
  place.first.instance = 0;
  for (TaskIndex task = 0; task < tasks.size(); ++task) {
    if (task != request.id.task && (own.gang_name.empty() || tasks[task].gang_name != own.gang_name))
      continue;
    if (place.size == 0) place.first.task = task;
    if (task == request.id.task) place.rank = place.size + request.id.instance;
    place.size += tasks[task].instances;
  }
  return place;
}

std::map<std::string, std::string> environment_of(const RunRequest& request, const std::string& cluster,
                                                  const std::string& gang_address) {
  const Job& job = request.spec->job;
  std::map<std::string, std::string> variables = {
      {"FEDSCHED_JOB", std::to_string(whole_of(job.id))},
      {"FEDSCHED_JOB_NAME", job.name},
      {"FEDSCHED_TASK", request.task().name},
      {"FEDSCHED_INSTANCE", std::to_string(request.id.instance)},
      {"FEDSCHED_INSTANCES", std::to_string(request.task().instances)},
      {"FEDSCHED_TRY", std::to_string(request.id.tries)},
      {"FEDSCHED_CLUSTER", cluster},
      {"FEDSCHED_NODE", request.node_name}};
  if (const std::optional<GangPlace> place = gang_place(request))
    variables.insert({{"FEDSCHED_GANG_RANK", std::to_string(place->rank)},
                      {"FEDSCHED_GANG_SIZE", std::to_string(place->size)},
                      {"FEDSCHED_GANG_ADDRESS", gang_address}});
  variables.insert(request.program().env.begin(), request.program().env.end());
  variables.merge(rendezvous_of(request, gang_address));
  return variables;
}

std::map<std::string, std::string> rendezvous_of(const RunRequest& request, const std::string& gang_address) {
  const std::int32_t port = request.program().master_port;
  const std::optional<GangPlace> place = port > 0 ? gang_place(request) : std::nullopt;
  if (!place) return {};
  const std::string rank = std::to_string(place->rank);
  const std::string size = std::to_string(place->size);
  return {{"MASTER_ADDR", gang_address},
          {"MASTER_PORT", std::to_string(port)},
          {"RANK", rank},
          {"WORLD_SIZE", size},
          {"PET_MASTER_ADDR", gang_address},
          {"PET_MASTER_PORT", std::to_string(port)},
          {"PET_NODE_RANK", rank},
          {"PET_NNODES", size}};
}

RunResult stopped_result(Time end) { return {RunResult::Kind::kStopped, -1, "was stopped", end}; }

RunResult lapsed_result(Time end) {
  return {RunResult::Kind::kLapsed, -1, "was stopped when its cluster's lease lapsed", end};
}

RunResult timed_out_result(Time end, Time limit) {
  return {RunResult::Kind::kFailed, -1, "exceeded its time limit of " + format_seconds(limit) + " s", end};
}

}  // namespace fedsched
