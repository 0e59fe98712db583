#include "common/kubernetes/pod_template.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/pod_needs.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/model/federation.hpp"
#include "common/parse/named_resources.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

using nlohmann::json;

void check_resources(const Document& owner) {
  const std::optional<Document> resources = owner.find("resources");
  if (!resources) return;
  resources->allow_keys({"requests", "limits", "claims"});
  for (const char* list : {"requests", "limits"}) {
    const std::optional<Document> amounts = resources->find(list);
    if (!amounts) continue;
    for (const std::string& name : amounts->keys()) {
      if (name == "cpu" || name == "memory" || name == kGpuResource) continue;
      // Kubernetes wants a domain before the name of any resource that is not its own.
      if (name != kEphemeralStorage && !name.starts_with("hugepages-") && name.find('/') == std::string::npos)
        throw amounts->error(unknown_word("resource", name, {"cpu", "memory", kEphemeralStorage}) +
                             ", hugepages-SIZE, and any with a domain, such as " + kGpuResource);
      amounts->read(amounts->at(name).text(),
                    [&](std::string_view text) { return parse_named_resource(name, text); });
    }
    if (resources_in(*amounts).gpu % kDevice != 0)
      throw refusal(*amounts, "a fractional GPU", "Kubernetes gives only whole ones");
  }
}

void check_container(const Document& container) {
  check_resources(container);
  (void)container.at("name").text();
  (void)container.at("image").text();
  for (const Document& variable : container.items_at({"env"})) (void)variable.at("name").text();
}

void check_pod(const Document& spec) {
  if (const auto affinity = spec.find("affinity"))
    affinity->allow_keys({"nodeAffinity", "podAffinity", "podAntiAffinity"});
  if (const auto own = spec.find_path({"affinity", "nodeAffinity"}))
    own->allow_keys({kRequiredAffinity, "preferredDuringSchedulingIgnoredDuringExecution"});
  check_resources(spec);
  std::ranges::for_each(spec.at("containers").items(), check_container);
  std::ranges::for_each(spec.items_at({"initContainers"}), check_container);
  if (const auto policy = spec.find("restartPolicy");
      policy && policy->text() != "Never" && policy->text() != "OnFailure")
    throw refusal(*policy, "the restartPolicy " + quote(policy->text()),
                  "a job must end, so write Never or OnFailure");
}

/// Returns the pod template to store: without the fields that the executor writes anew, or that the Job
/// controller added to an exported manifest.
std::string stored_form(const Document& pod) {
  (void)pod.at("spec").keys();
  json result = {{"spec", json::parse(pod.at("spec").to_json(kMaxJobBytes / 2))}};
  json& spec = result["spec"];
  for (const char* key : {"nodeName", "nodeSelector", "activeDeadlineSeconds", "restartPolicy"})
    spec.erase(key);
  if (pod.find_path({"spec", "affinity", "nodeAffinity", kRequiredAffinity}))
    spec["affinity"]["nodeAffinity"].erase(kRequiredAffinity);
  for (const char* part : {"labels", "annotations"}) {
    const std::optional<Document> entries = pod.find_path({"metadata", part});
    if (!entries) continue;
    (void)entries->to_json(kMaxJobBytes / 4);
    for (const std::string& key : entries->keys()) {
      if (!key.ends_with("controller-uid") && !key.starts_with("kubectl.kubernetes.io/last-applied"))
        result["metadata"][part][key] = entries->text_at({key.c_str()});
    }
  }
  return result.dump();
}

}  // namespace

InputError refusal(const Document& where, std::string_view what, std::string_view advice) {
  return where.error(fmt::format("fedsched cannot honour {}; {}", what, advice));
}

std::optional<std::int32_t> count_at(const Document& parent, const char* key, std::int64_t least,
                                     std::int64_t most) {
  const std::optional<Document> value = parent.find(key);
  if (!value) return std::nullopt;
  return static_cast<std::int32_t>(
      value->read([&](std::string_view text) { return parse_count(text, least, most); }));
}

Time deadline_of(const Document& spec) {
  const std::optional<std::int32_t> seconds = count_at(spec, "activeDeadlineSeconds", 1, 315'360'000);
  return seconds ? *seconds * kSecond : kNever;
}

void read_template(const Document& pod, JobSpec& spec) {
  const Document own = pod.at("spec");
  Task& task = spec.job.tasks.back();
  TaskProgram& program = spec.programs.back();
  program.pod = stored_form(pod);
  check_pod(own);
  (void)own.read(program.pod, [&](const std::string& /*text*/) { return needs_of(program); });
  program.time_limit = deadline_of(own);
  task.demand = request_of(own);
  if (!task.demand.fits_in(
          {1'000'000 * kCore, std::int64_t{1} << 49, kMaxDevices * kDevice, task.demand.named}))
    throw own.error("the pod asks for more than any node has; check the units");
  task.selector = selector_of(own);
  if (!own.text_at({"nodeName"}).empty())
    require_in_every_alternative({kNameLabel, {own.at("nodeName").read(parse_label_word)}}, task.selector);
  spec.job.has_images = true;
}

void add_pod_labels(const Labels& labels, TaskProgram& program) {
  json pod = json::parse(program.pod);
  for (const auto& [key, value] : labels) pod["metadata"]["labels"][key] = value;
  program.pod = pod.dump(-1, ' ', false, json::error_handler_t::replace);
}

void tolerate_device_taints(Task& task) {
  const auto tolerate = [&](const std::string& resource) {
    const LabelRule rule{resource, {}, false, LabelRule::Test::kTolerates, "NoSchedule"};
    if (std::ranges::count(task.selector, rule) == 0) task.selector.push_back(rule);
  };
  if (task.demand.gpu > 0) tolerate(kGpuResource);
  for (const auto& [name, amount] : task.demand.named.entries()) {
    if (name.find('/') != std::string::npos) tolerate(name);
  }
}

void check_template(const Task& task, const TaskProgram& program) {
  if (!program.command.empty() || !program.image.empty())
    throw InputError(
        fmt::format("task {} has a pod template; set its command and image there", quote(task.name)));
  const Resources request = request_of(Document::parse_json(program.pod, "the pod template").at("spec"));
  if (request != task.demand)
    throw InputError(fmt::format("task {} has a pod template that asks for {}; change its resources there",
                                 quote(task.name), describe(request)));
}

}  // namespace fedsched::kubernetes
