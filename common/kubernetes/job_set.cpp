// This file reads the `spec` of a JobSet. Each of its child Jobs becomes a task, and those with the same
// place in the order of `dependsOn` become one gang.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "common/base/text.hpp"
#include "common/kubernetes/workload_kinds.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr std::int32_t kTorchPort = 29'500;

/// A JobSetReader reads one JobSet.
class JobSetReader {
 public:
  JobSetReader(Document entry, JobSpec& spec, Notes& notes)
      : entry_(std::move(entry)), spec_(spec), notes_(notes) {}

  void read() {
    entry_.allow_keys({"replicatedJobs", "network", "successPolicy", "failurePolicy", "startupPolicy",
                       "coordinator", "suspend", "managedBy", "ttlSecondsAfterFinished"});
    if (const auto network = entry_.find("network"))
      network->allow_keys({"enableDNSHostnames", "subdomain", "publishNotReadyAddresses"});
    subdomain_ = entry_.text_at({"network", "subdomain"});
    if (subdomain_.empty()) subdomain_ = spec_.job.name;
    if (const auto policy = entry_.find("failurePolicy")) {
      policy->allow_keys({"maxRestarts", "restartStrategy", "rules"});
      restarts_ = count_at(*policy, "maxRestarts", 0, kAnyNumber).value_or(0);
      if (policy->find("rules"))
        notes_.emplace_back("the rules of failurePolicy have no effect: every failure counts as a restart");
    }
    if (entry_.text_at({"startupPolicy", "startupPolicyOrder"}) == "InOrder")
      notes_.emplace_back("startupPolicy has no effect: a gang's pods all start together");
    for (const Document& replicated : entry_.at("replicatedJobs").items()) read_replicated(replicated);
    form_gangs();
    if (const auto policy = entry_.find("successPolicy")) read_success(*policy);
  }

 private:
  struct Replicated {
    std::vector<TaskIndex> tasks;
    /// The tasks that must complete before it starts, and the replicated jobs that wait for it in turn.
    std::set<TaskIndex> parents;
    std::set<std::string> dependents;
  };

  [[nodiscard]] Replicated& named(const Document& name) {
    const auto found = replicated_.find(name.text());
    if (found == replicated_.end())
      throw name.error(
          fmt::format("no replicated job named {} stands before this; check it", quote(name.text())));
    return found->second;
  }

  void read_replicated(const Document& entry) {
    entry.allow_keys({"name", "groupName", "replicas", "template", "dependsOn"});
    const std::string name = entry.at("name").text();
    if (replicated_.contains(name))
      throw entry.error(fmt::format("two replicated jobs are named {}; rename one", quote(name)));
    Replicated own;
    for (const Document& dependency : entry.items_at({"dependsOn"})) {
      Replicated& earlier = named(dependency.at("name"));
      if (dependency.at("status").text() == "Complete") {
        own.parents.insert(earlier.tasks.begin(), earlier.tasks.end());
        earlier.dependents.insert(name);
      } else {
        own.parents.insert(earlier.parents.begin(), earlier.parents.end());
        notes_.push_back(fmt::format("{} does not wait for {} to be ready: a gang's pods all start together",
                                     quote(name), quote(dependency.text_at({"name"}))));
      }
    }
    const std::int32_t replicas = count_at(entry, "replicas", 0, kMaxJobTasks).value_or(1);
    for (std::int32_t index = 0; index < replicas; ++index) {
      own.tasks.push_back(static_cast<TaskIndex>(spec_.job.tasks.size()));
      add_child(entry.at("template").at("spec"), fmt::format("{}-{}-{}", spec_.job.name, name, index));
      spec_.job.tasks.back().after.assign(own.parents.begin(), own.parents.end());
      name_pods({{"jobset-name", spec_.job.name},
                 {"replicatedjob-name", name},
                 {"replicatedjob-replicas", std::to_string(replicas)},
                 {"job-index", std::to_string(index)},
                 {"job-global-index", std::to_string(own.tasks.back())}});
      bytes_ += spec_.programs.back().pod.size() + own.parents.size();
      if (bytes_ > kMaxJobBytes)
        throw entry.error("the JobSet is larger than 1 MiB with all its replicas; use fewer, with more pods");
    }
    replicated_[name] = std::move(own);
  }

  /// A gang ends as one, so a replicated job that others wait for cannot share one with a job that may run
  /// on.
  void form_gangs() {
    std::map<std::pair<std::set<TaskIndex>, std::set<std::string>>, TaskIndex> first_tasks;
    for (const auto& [name, each] : replicated_) {
      if (each.tasks.empty()) continue;
      const TaskIndex first =
          first_tasks.try_emplace({each.parents, each.dependents}, each.tasks.front()).first->second;
      for (const TaskIndex task : each.tasks)
        spec_.job.tasks[task].gang_name = fmt::format("stage-{}", first + 1);
    }
  }

  void add_child(const Document& job, const std::string& name) {
    add_batch_task(job, name, spec_);
    Task& task = spec_.job.tasks.back();
    TaskProgram& program = spec_.programs.back();
    if (task.parallelism < task.instances)
      throw refusal(job, "a parallelism below completions",
                    "a gang's pods all run at once, so make them equal");
    for (const char* key : {"successPolicy", "backoffLimitPerIndex", "maxFailedIndexes"}) {
      if (const auto value = job.find(key)) throw refusal(*value, std::string(key) + " within a JobSet");
    }
    task.gang = true;
    program.indexed = job.text_at({"completionMode"}) != "NonIndexed";
    program.master_port = kTorchPort;
    program.time_limit = std::min(program.time_limit, deadline_of(job));
    // Any failure starts the whole gang again, so the two limits become one.
    program.retries = static_cast<std::int32_t>(
        std::min<std::int64_t>(((std::int64_t{restarts_} + 1) * (program.retries + 1)) - 1, kMaxRetries));
    if (restarts_ > 0 && !program.pod_failure_policy.empty())
      notes_.emplace_back("FailJob in a podFailurePolicy fails the whole JobSet, without a restart");
  }

  /// Gives the last task's pods the labels, annotations and DNS names that JobSet's controller would.
  void name_pods(Labels facts) {
    if (const auto coordinator = entry_.find("coordinator")) {
      facts["coordinator"] =
          fmt::format("{}-{}-{}-{}.{}", spec_.job.name, coordinator->at("replicatedJob").text(),
                      count_at(*coordinator, "jobIndex", 0, kAnyNumber).value_or(0),
                      count_at(*coordinator, "podIndex", 0, kAnyNumber).value_or(0), subdomain_);
    }
    std::string& stored = spec_.programs.back().pod;
    nlohmann::json pod = nlohmann::json::parse(stored);
    for (const auto& [key, value] : facts) {
      for (const char* part : {"labels", "annotations"})
        pod["metadata"][part]["jobset.sigs.k8s.io/" + key] = value;
    }
    const std::optional<Document> has_names = entry_.find_path({"network", "enableDNSHostnames"});
    if (!has_names || has_names->read(parse_switch)) pod["spec"]["subdomain"] = subdomain_;
    stored = pod.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  void read_success(const Document& policy) {
    policy.allow_keys({"operator", "targetReplicatedJobs"});
    const std::string name = policy.at("operator").text();
    if (name != "All" && name != "Any") throw policy.error(unknown_word("operator", name, {"All", "Any"}));
    std::set<TaskIndex> targets;
    for (const Document& target : policy.items_at({"targetReplicatedJobs"}))
      targets.insert(named(target).tasks.begin(), named(target).tasks.end());
    if (targets.empty() && name == "All") return;
    for (const InstanceRange& child : all_instances(spec_.job.tasks)) {
      if (!targets.empty() && !targets.contains(child.task)) continue;
      if (name == "Any" || spec_.success_rules.empty()) spec_.success_rules.emplace_back();
      spec_.success_rules.back().instances.push_back(child);
      spec_.success_rules.back().count += child.count;
    }
  }

  Document entry_;
  JobSpec& spec_;
  Notes& notes_;
  std::string subdomain_;
  std::int32_t restarts_ = 0;
  std::size_t bytes_ = 0;
  std::map<std::string, Replicated> replicated_;
};

}  // namespace

void read_job_set(const Document& entry, JobSpec& spec, Notes& notes) {
  JobSetReader(entry, spec, notes).read();
}

}  // namespace fedsched::kubernetes
