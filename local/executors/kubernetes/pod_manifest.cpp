#include "local/executors/kubernetes/pod_manifest.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/model/pieces.hpp"
#include "common/parse/quantity.hpp"
#include "local/executors/kubernetes/own_pod.hpp"

namespace fedsched::kubernetes {
namespace {

using nlohmann::json;
using Test = LabelRule::Test;

constexpr const char* kCompletionIndexKey = "batch.kubernetes.io/job-completion-index";

constexpr const char* kGangLabel = "fedsched/gang";

std::string gang_service_name(const GangPlace& place, const std::string& owner) {
  return fmt::format("gang-{}-{:016x}", whole_of(place.first.attempt.job),
                     stable_hash(run_annotation(place.first) + owner));
}

/// Kubernetes would take `$(NAME)` for a variable, and `$$` for `$`.
std::string verbatim(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '$' ? 2 : 1, c);
  return escaped;
}

json plain_pod(const RunRequest& request, const std::string& usual_image) {
  const TaskProgram& program = request.program();
  const Resources& demand = request.task().demand;
  json amounts = json::object();
  if (demand.cpu > 0) amounts["cpu"] = fmt::format("{}m", demand.cpu);
  if (demand.memory > 0) amounts["memory"] = format_memory(demand.memory);
  if (demand.gpu > 0) amounts[kGpuResource] = format_milli(demand.gpu);
  for (const auto& [name, amount] : demand.named.entries()) amounts[name] = format_whole(amount);
  json container = {{"name", "main"},
                    {"image", program.image.empty() ? usual_image : program.image},
                    {"resources", {{"requests", amounts}, {"limits", amounts}}}};
  for (const std::string& word : program.command) container["command"].push_back(verbatim(word));
  return {{"spec", {{"containers", json::array({container})}, {"automountServiceAccountToken", false}}}};
}

json requirement_of(const LabelRule& rule) {
  const char* name = rule.excludes ? "NotIn" : "In";
  if (rule.test == Test::kPresent) name = rule.excludes ? "DoesNotExist" : "Exists";
  if (rule.test == Test::kAbove || rule.test == Test::kBelow) name = rule.test == Test::kAbove ? "Gt" : "Lt";
  return {{"key", rule.key}, {"operator", name}, {"values", rule.values}};
}

void add_toleration(json& spec, const LabelRule& rule) {
  const auto is_same = [&](const json& given) {
    const auto has = [&](const char* key, const std::string& value) {
      return given.value(key, json("")) == value;
    };
    return given.is_object() && has("key", rule.key) && has("effect", rule.effect) &&
           (rule.values.empty() ? has("operator", "Exists") : has("value", rule.values.front()));
  };
  json& list = spec["tolerations"];
  if (std::any_of(list.begin(), list.end(), is_same)) return;
  list.push_back({{"key", rule.key},
                  {"operator", rule.values.empty() ? "Exists" : "Equal"},
                  {"value", rule.values.empty() ? "" : rule.values.front()},
                  {"effect", rule.effect}});
}

/// Writes the selector as tolerations and node affinity. The cluster's own scheduler needs them, and a
/// kubelet checks them once more.
void add_node_rules(json& spec, const Selector& selector) {
  std::vector<json> terms(1);
  for (const LabelRule& rule : selector) {
    if (rule.test == Test::kTolerates) {
      add_toleration(spec, rule);
    } else if (rule.test == Test::kOr) {
      terms.emplace_back();
    } else if (rule.key != kNamespaceLabel) {
      terms.back()[rule.key == kNameLabel ? "matchFields" : "matchExpressions"].push_back(
          requirement_of(rule));
    }
  }
  if (std::ranges::none_of(terms, [](const json& term) { return term.is_null(); }))
    spec["affinity"]["nodeAffinity"][kRequiredAffinity]["nodeSelectorTerms"] = terms;
}

/// Our variables come first, so that the template's can refer to them.
void add_variables(json& container, const std::map<std::string, std::string>& variables, bool knows_node) {
  json list = json::array();
  for (const auto& [name, value] : variables) list.push_back({{"name", name}, {"value", verbatim(value)}});
  if (!knows_node)
    list.push_back(
        {{"name", "FEDSCHED_NODE"}, {"valueFrom", {{"fieldRef", {{"fieldPath", "spec.nodeName"}}}}}});
  for (const json& entry : container["env"]) {
    if (const json& name = entry.at("name");
        !name.is_string() || !variables.contains(name.get<std::string>()))
      list.push_back(entry);
  }
  container["env"] = std::move(list);
}

}  // namespace

std::string pod_manifest(const RunRequest& request, const PodSettings& settings) {
  const bool knows_node = !settings.kubernetes.places_itself;
  const TaskProgram& program = request.program();
  json pod = program.pod.empty() ? plain_pod(request, settings.kubernetes.image) : json::parse(program.pod);
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  json& metadata = pod["metadata"];
  metadata["name"] = pod_name(request, settings.owner);
  metadata["labels"][kOwnerLabel] = settings.owner;
  metadata["labels"]["fedsched/job"] = std::to_string(whole_of(request.id.attempt.job));
  metadata["annotations"][kRunAnnotation] = run_annotation(request.id);

  json& spec = pod["spec"];
  spec["restartPolicy"] = "Never";
  if (knows_node) spec["nodeName"] = request.node_name;
  if (program.time_limit != kNever)
    spec["activeDeadlineSeconds"] = (program.time_limit + kSecond - 1) / kSecond;
  add_node_rules(spec, request.task().selector);

  const std::optional<GangPlace> place = gang_place(request);
  const bool has_service = place && place->size > 1;
  const std::string address = has_service ? gang_service_name(*place, settings.owner) : "127.0.0.1";
  if (has_service && place->rank == 0) metadata["labels"][kGangLabel] = address;
  std::map<std::string, std::string> variables = environment_of(request, settings.cluster, address);
  if (!knows_node) variables.erase("FEDSCHED_NODE");
  if (program.indexed) {
    const std::string index = std::to_string(request.id.instance);
    metadata["labels"][kCompletionIndexKey] = metadata["annotations"][kCompletionIndexKey] =
        variables["JOB_COMPLETION_INDEX"] = index;
    const std::string host = fmt::format("{}-{}", request.task().name, index);
    if (host.size() <= 63 &&
        host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos)
      spec["hostname"] = host;
  }
  for (const char* list : {"initContainers", "containers"}) {
    if (!spec.contains(list)) continue;
    for (json& container : spec[list]) {
      add_variables(container, variables, knows_node);
      if (!request.spec->directory.empty()) container["workingDir"] = request.spec->directory;
    }
  }
  return pod.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::optional<std::string> gang_service_manifest(const RunRequest& request, const Pod& pod,
                                                 const std::string& owner) {
  const std::optional<GangPlace> place = gang_place(request);
  if (!place || place->rank > 0 || place->size == 1) return std::nullopt;
  const std::string name = gang_service_name(*place, owner);
  const json reference = {{"apiVersion", "v1"}, {"kind", "Pod"}, {"name", pod.name}, {"uid", pod.uid}};
  return json{
      {"apiVersion", "v1"},
      {"kind", "Service"},
      {"metadata", {{"name", name}, {"ownerReferences", json::array({reference})}}},
      {"spec",
       {{"clusterIP", "None"}, {"publishNotReadyAddresses", true}, {"selector", {{kGangLabel, name}}}}}}
      .dump();
}

std::string deletion_options(const Pod& pod, std::optional<std::int64_t> grace_seconds) {
  json options = {{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", {{"uid", pod.uid}}}};
  if (grace_seconds) options["gracePeriodSeconds"] = *grace_seconds;
  return options.dump();
}

}  // namespace fedsched::kubernetes
