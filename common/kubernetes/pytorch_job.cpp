// This file reads the `spec` of Kubeflow's PyTorchJob. The master and the workers become one gang, in which
// the master has rank 0.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/workload_kinds.hpp"

namespace fedsched::kubernetes {
namespace {

std::int32_t master_port_of(const Document& pod) {
  constexpr std::int32_t kOperatorsPort = 23'456;
  for (const Document& container : pod.items_at({"spec", "containers"})) {
    for (const Document& port : container.items_at({"ports"})) {
      if (port.text_at({"name"}) == "pytorchjob-port")
        return count_at(port, "containerPort", 1, 65'535).value_or(kOperatorsPort);
    }
  }
  return kOperatorsPort;
}

/// Kubeflow's operator overrides these, so templates may hold any value for them.
void drop_rendezvous_variables(TaskProgram& program) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"MASTER_ADDR", "MASTER_PORT", "RANK", "WORLD_SIZE"});
  nlohmann::json pod = nlohmann::json::parse(program.pod);
  for (nlohmann::json& container : pod["spec"]["containers"]) {
    nlohmann::json kept = nlohmann::json::array();
    for (const nlohmann::json& variable : container["env"]) {
      const nlohmann::json& name = variable.at("name");
      if (!name.is_string() || std::ranges::count(kNames, name.get<std::string>()) == 0)
        kept.push_back(variable);
    }
    container["env"] = std::move(kept);
  }
  program.pod = pod.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Returns the limit on restarts, if the policy sets one.
std::optional<std::int32_t> read_run_policy(const Document& policy, JobSpec& spec, Notes& notes) {
  policy.allow_keys({"backoffLimit", "activeDeadlineSeconds", "cleanPodPolicy", "ttlSecondsAfterFinished",
                     "schedulingPolicy", "suspend", "managedBy"});
  spec.deadline = deadline_of(policy);
  if (policy.text_at({"cleanPodPolicy"}) == "None")
    notes.emplace_back("cleanPodPolicy has no effect: pods are deleted once their logs are copied");
  if (const auto scheduling = policy.find("schedulingPolicy")) {
    for (const std::string& key : scheduling->keys()) {
      if (key == "queue") {
        spec.job.queue = scheduling->at(key).text();
      } else {
        notes.push_back(
            fmt::format("schedulingPolicy's {} has no effect: the job is one gang", printable(key)));
      }
    }
  }
  return count_at(policy, "backoffLimit", 0, kAnyNumber);
}

}  // namespace

void read_pytorch_job(const Document& entry, JobSpec& spec, Notes& notes) {
  entry.allow_keys({"pytorchReplicaSpecs", "runPolicy", "nprocPerNode", "elasticPolicy"});
  const std::optional<Document> policy = entry.find("runPolicy");
  const std::optional<std::int32_t> limit = policy ? read_run_policy(*policy, spec, notes) : std::nullopt;
  if (entry.find("elasticPolicy"))
    notes.emplace_back("elasticPolicy has no effect: the gang always has all its replicas");
  std::string processes = entry.text_at({"nprocPerNode"});
  if (processes.empty()) processes = entry.text_at({"elasticPolicy", "nProcPerNode"});

  const Document roles = entry.at("pytorchReplicaSpecs");
  roles.allow_keys({"Master", "Worker"});
  for (const char* role : {"Master", "Worker"}) {
    const std::optional<Document> replicas = roles.find(role);
    if (!replicas) continue;
    replicas->allow_keys({"replicas", "restartPolicy", "template"});
    const std::int32_t count = count_at(*replicas, "replicas", 0, kMaxJobInstances).value_or(1);
    if (count == 0) continue;
    add_pod_task(replicas->at("template"), spec.job.name + "-" + lower_case(role), spec);
    Task& task = spec.job.tasks.back();
    task.instances = count;
    task.gang = true;
    task.gang_name = "replicas";

    TaskProgram& program = spec.programs.back();
    const std::string restart = replicas->text_at({"restartPolicy"});
    if (restart == "ExitCode" || restart == "Always")
      notes.push_back(fmt::format("the restartPolicy {} counts as OnFailure", restart));
    program.retries = restart == "Never" ? 0 : std::min(limit.value_or(kUsualBackoffLimit), kMaxRetries);
    program.shares_retries = program.indexed = true;
    program.master_port = spec.programs.size() == 1 ? master_port_of(replicas->at("template"))
                                                    : spec.programs.front().master_port;
    program.env = {{"PYTHONUNBUFFERED", "1"}, {"PET_NPROC_PER_NODE", processes.empty() ? "auto" : processes}};
    drop_rendezvous_variables(program);
    add_pod_labels({{"training.kubeflow.org/job-name", spec.job.name},
                    {"training.kubeflow.org/replica-type", lower_case(role)}},
                   program);
  }
}

}  // namespace fedsched::kubernetes
