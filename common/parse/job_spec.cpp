#include "common/parse/job_spec.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/failure_policy.hpp"
#include "common/kubernetes/manifest.hpp"
#include "common/kubernetes/pod_needs.hpp"
#include "common/kubernetes/pod_template.hpp"
#include "common/model/gang.hpp"
#include "common/parse/document.hpp"
#include "common/parse/named_resources.hpp"

namespace fedsched {
namespace {

using Names = std::vector<std::string>;

constexpr const char* kTooLarge = "the job is larger than 1 MiB; put long scripts in files";

template <class Fields>
Names with_names_of(const Fields& fields, Names names) {
  for (const auto& field : fields) names.emplace_back(field.name);
  return names;
}

/// A Reader reads one job. It counts what it reads, since YAML's aliases can make a small file stand for a
/// huge job.
class Reader {
 public:
  JobSpec read(const Document& root) {
    static const Names known =
        with_names_of(job_fields(), with_names_of(spec_fields_of_job(), {"tasks", "success_rules"}));
    root.allow_keys(known);
    spec_.job.movable = false;
    const std::vector<Document> tasks = root.at("tasks").items();
    if (tasks.size() > kMaxJobTasks)
      throw root.error(fmt::format("a job has at most {} tasks; split it", with_commas(kMaxJobTasks)));
    read_fields(root, spec_fields_of_job(), 0);
    for (const JobField& field : job_fields()) {
      if (const auto value = root.find(field.name))
        value->read(join(words(*value), "|"), [&](const std::string& text) { field.set(spec_.job, text); });
    }
    for (const Document& task : tasks) read_task(task);
    name_tasks(tasks);
    for (std::size_t i = 0; i < tasks.size(); ++i) link(tasks[i], spec_.job.tasks[i]);

    if (const auto rules = root.find("success_rules"))
      spec_.success_rules = read_success_rules(*rules, spec_.job.tasks);
    return std::move(spec_);
  }

 private:
  std::string counted_text(const Document& value) {
    std::string text = value.any_text();
    bytes_ += text.size() + 1;
    if (bytes_ > kMaxJobBytes) throw value.error(kTooLarge);
    return text;
  }

  /// Accepts a single value or a list.
  Names words(const Document& value) {
    if (value.is_single()) return {counted_text(value)};
    Names result;
    for (const Document& item : value.any_items()) result.push_back(counted_text(item));
    return result;
  }

  void read_fields(const Document& parent, std::span<const SpecField> fields, std::size_t task) {
    for (const SpecField& field : fields) {
      if (const auto value = parent.find(field.name))
        value->read(counted_text(*value), [&](const std::string& text) { field.set(spec_, task, text); });
    }
  }

  void read_task(const Document& entry) {
    static const Names known = with_names_of(
        task_fields(), with_names_of(spec_fields_of_task(),
                                     {"name", "command", "env", "after", "pod", "pod_failure_policy"}));
    entry.allow_keys(known);
    Task& task = spec_.job.tasks.emplace_back(JobSpec::of_command({}).job.tasks.front());
    TaskProgram& program = spec_.programs.emplace_back();
    if (const auto pod = entry.find("pod")) {
      kubernetes::read_template(*pod, spec_);
      bytes_ += program.pod.size();
      if (bytes_ > kMaxJobBytes) throw pod->error(kTooLarge);
      if (entry.find("node_labels") && std::ranges::any_of(task.selector, &LabelRule::picks_nodes))
        throw entry.error("both the pod and node_labels pick nodes; keep one");
    }
    if (const auto policy = entry.find("pod_failure_policy"))
      program.pod_failure_policy = kubernetes::read_failure_policy(*policy);
    bytes_ += program.pod_failure_policy.size();
    read_fields(entry, spec_fields_of_task(), spec_.programs.size() - 1);
    for (const TaskField& field : task_fields()) {
      const std::optional<Document> value = entry.find(field.name);
      if (!value) continue;
      const bool is_mapping = field.name == std::string_view("resources") && !value->is_single();
      const std::string text =
          is_mapping ? format_named_resources(read_named_resources(*value)) : counted_text(*value);
      value->read(text, [&](const std::string& each) { field.set(task, each); });
    }
    if (const auto name = entry.find("name")) task.name = counted_text(*name);
    if (const auto command = entry.find("command")) {
      program.command = words(*command);
      if (command->is_single()) program.command.insert(program.command.begin(), {"sh", "-c"});
    }
    if (program.command.empty() && program.duration == kNever && program.image.empty() && program.pod.empty())
      throw entry.error("a task needs a `command`; add one, such as [echo, hello]");
    const std::optional<Document> env = entry.find("env");
    for (const std::string& key : env ? env->keys() : Names()) {
      bytes_ += key.size();
      if (env) program.env[key] = counted_text(env->at(key));
    }
  }

  void name_tasks(const std::vector<Document>& entries) {
    Job& job = spec_.job;
    if (job.name.empty()) job.name = job.tasks.front().name;
    if (job.name.empty()) job.name = JobSpec::of_command(spec_.programs.front().command).job.name;
    if (job.name.empty()) job.name = "job";
    for (TaskIndex i = 0; i < job.tasks.size(); ++i) {
      std::string& name = job.tasks[i].name;
      if (name.empty()) name = i == 0 ? job.name : fmt::format("{}-{}", job.name, i + 1);
      if (!positions_.emplace(name, i).second)
        throw entries[i].error(fmt::format("two tasks are named {}; rename one", quote(name)));
    }
  }

  void link(const Document& entry, Task& task) {
    constexpr std::size_t kMostListed = 20;
    const std::optional<Document> after = entry.find("after");
    if (!after) return;
    Names parents = words(*after);
    if (after->is_single() && !positions_.contains(parents.front())) parents = split(parents.front(), " ");
    for (const std::string& parent : parents) {
      if (const auto found = positions_.find(parent); found != positions_.end()) {
        task.after.push_back(found->second);
        continue;
      }
      Names known;
      for (std::size_t i = 0; i < std::min(spec_.job.tasks.size(), kMostListed); ++i)
        known.push_back(spec_.job.tasks[i].name.substr(0, kMaxNameBytes));
      throw after->error("after: " + unknown_word("task", parent.substr(0, kMaxNameBytes), known));
    }
    std::ranges::sort(task.after);
    task.after.erase(std::unique(task.after.begin(), task.after.end()), task.after.end());
  }

  JobSpec spec_;
  std::map<std::string, TaskIndex> positions_;
  std::size_t bytes_ = 0;
};

void check_text(const std::string& text) {
  if (text.find('\0') != std::string::npos) throw InputError(quote(text) + " has a NUL character; remove it");
}

void check_name(const std::string& name) {
  check_text(name);
  if (name.empty() || name.size() > kMaxNameBytes)
    throw InputError(fmt::format("the name {} must have 1 to {} bytes", quote(name), kMaxNameBytes));
}

void check_program(const TaskProgram& program) {
  std::ranges::for_each(program.command, check_text);
  if (!program.command.empty() && program.command.front().empty())
    throw InputError("a command's first word is empty; name a program");
  for (const auto& [key, value] : program.env) {
    check_text(key + value);
    if (key.empty() || key.find('=') != std::string::npos)
      throw InputError(quote(key) + " cannot name an environment variable");
  }
}

void check_task(const Job& job, const Task& task, const TaskProgram& program) {
  check_text(program.image);
  if (task.parallelism < task.unit())
    throw InputError(fmt::format("task {} is a gang, whose instances all run at once; remove its parallelism",
                                 quote(task.name)));
  if (job.has_images && program.image.empty() && program.pod.empty())
    throw InputError(
        fmt::format("task {} has no image, and another has; give each task one", quote(task.name)));
  if (program.master_port > 0 && !task.gang)
    throw InputError(
        fmt::format("task {} has a master_port, which is for a gang; add `gang`", quote(task.name)));
  if (!program.pod.empty()) kubernetes::check_template(task, program);
}

nlohmann::json with_fields(const JobSpec& spec, std::span<const SpecField> fields, std::size_t task) {
  nlohmann::json object = nlohmann::json::object();
  for (const SpecField& field : fields) {
    if (std::string text = field.format(spec, task); !text.empty()) object[field.name] = std::move(text);
  }
  return object;
}

}  // namespace

JobSpec read_job_spec(const Document& root) {
  Notes notes;
  return read_job_spec(root, notes);
}

JobSpec read_job_spec(const Document& root, Notes& notes) {
  JobSpec spec = kubernetes::is_manifest(root) ? kubernetes::read_manifest(root, notes) : Reader().read(root);
  complete_job_spec(root, spec);
  return spec;
}

bool needs_current_agent(const JobSpec& spec) {
  const auto is_recent = [](const TaskProgram& program) {
    return !program.pod_failure_policy.empty() || program.master_port > 0 ||
           kubernetes::needs_of(program).scheduler == kubernetes::PodNeeds::Scheduler::kRequired;
  };
  return !spec.success_rules.empty() || std::ranges::any_of(spec.programs, is_recent);
}

void complete_job_spec(const Document& root, JobSpec& spec) {
  if (spec.job.has_images) std::ranges::for_each(spec.job.tasks, kubernetes::tolerate_device_taints);
  try {
    join_gangs(spec.job);
    check_job_spec(spec);
  } catch (const InputError& problem) {
    throw root.error(problem.what());
  }
}

void check_job_spec(const JobSpec& spec) {
  const Job& job = spec.job;
  check_name(job.name);
  check_name(job.queue);
  if (!job.user.empty()) check_name(job.user);
  check_text(spec.directory + spec.submitted_from);
  for (const Task& task : job.tasks) check_name(task.name);
  std::ranges::for_each(spec.programs, check_program);
  if (job.instances() > kMaxJobInstances)
    throw InputError(fmt::format("a job has at most {} instances; split it", with_commas(kMaxJobInstances)));
  if (spec.programs.size() != job.tasks.size()) throw InputError("each task needs one program");
  for (std::size_t i = 0; i < job.tasks.size(); ++i) check_task(job, job.tasks[i], spec.programs[i]);
  check_success_rules(spec.success_rules, job);
  if (well_formed(job)) return;
  const auto is_linked = [&](const Task& task) {
    return std::ranges::all_of(task.after, [&](TaskIndex parent) { return parent < job.tasks.size(); });
  };
  const std::vector<TaskIndex> cycle =
      std::ranges::all_of(job.tasks, is_linked) ? find_cycle(job) : std::vector<TaskIndex>();
  if (cycle.empty()) throw InputError("the job's amounts are not sound");
  throw InputError(fmt::format("task {} comes after itself through a cycle; remove it from an `after`",
                               quote(job.tasks[cycle.front()].name)));
}

std::string format_job_spec(const JobSpec& spec) {
  nlohmann::json root = with_fields(spec, spec_fields_of_job(), 0);
  for (const JobField& field : job_fields()) {
    if (std::string text = field.format(spec.job); text != field.format(Job()))
      root[field.name] = std::move(text);
  }
  for (std::size_t i = 0; i < spec.programs.size(); ++i) {
    nlohmann::json task = with_fields(spec, spec_fields_of_task(), i);
    for (const TaskField& field : task_fields()) {
      if (std::string text = field.format(spec.job.tasks[i]); !text.empty())
        task[field.name] = std::move(text);
    }
    task["name"] = spec.job.tasks[i].name;
    if (!spec.programs[i].command.empty()) task["command"] = spec.programs[i].command;
    if (!spec.programs[i].env.empty()) task["env"] = spec.programs[i].env;
    if (!spec.programs[i].pod.empty()) task["pod"] = nlohmann::json::parse(spec.programs[i].pod);
    if (const std::string& policy = spec.programs[i].pod_failure_policy; !policy.empty())
      task["pod_failure_policy"] = nlohmann::json::parse(policy);
    for (const TaskIndex parent : spec.job.tasks[i].after)
      task["after"].push_back(spec.job.tasks[parent].name);
    root["tasks"].push_back(std::move(task));
  }
  for (const SuccessRule& rule : spec.success_rules)
    root["success_rules"].push_back({{"of", indexes_by_task(rule, spec.job.tasks)}, {"count", rule.count}});
  try {
    return root.dump();
  } catch (const nlohmann::json::type_error&) {
    throw InputError("the job has text that is not UTF-8; convert it");
  }
}

}  // namespace fedsched
