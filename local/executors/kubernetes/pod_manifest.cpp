#include "local/executors/kubernetes/pod_manifest.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/model/elastic.hpp"
#include "common/model/pieces.hpp"
#include "common/parse/quantity.hpp"
#include "local/executors/kubernetes/own_pod.hpp"

namespace fedsched::kubernetes {
namespace {

using nlohmann::json;
using Test = LabelRule::Test;

constexpr const char* kCompletionIndexKey = "batch.kubernetes.io/job-completion-index";

constexpr const char* kGangLabel = "fedsched/gang";
constexpr const char* kSubdomainLabel = "fedsched/subdomain";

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
    } else if (rule.key != kNamespaceLabel && rule.key != kElasticLabel) {
      terms.back()[rule.key == kNameLabel ? "matchFields" : "matchExpressions"].push_back(
          requirement_of(rule));
    }
  }
  if (std::ranges::none_of(terms, [](const json& term) { return term.is_null(); }))
    spec["affinity"]["nodeAffinity"][kRequiredAffinity]["nodeSelectorTerms"] = terms;
}

Selector node_rules_of(const PodPlan& plan) {
  Selector selector = plan.request.task().selector;
  if (!plan.is_unbound) return selector;
  for (const std::string& node : plan.request.avoided_nodes)
    require_in_every_alternative({kNameLabel, {node}, /*excludes=*/true}, selector);
  return selector;
}

void add_placement(json& spec, const PodPlan& plan) {
  if (!plan.is_unbound) spec["nodeName"] = plan.request.node_name;
  if (!plan.has_priority_class) spec.erase("priorityClassName");
  add_node_rules(spec, node_rules_of(plan));
  if (plan.pool == nullptr) return;
  for (const auto& label : plan.pool->labels) {
    if (!is_taint(label)) spec["nodeSelector"][label.first] = label.second;
  }
}

json headless_service(const std::string& name, const char* label, const Pod& owner) {
  const json reference = {{"apiVersion", "v1"}, {"kind", "Pod"}, {"name", owner.name}, {"uid", owner.uid}};
  return {
      {"apiVersion", "v1"},
      {"kind", "Service"},
      {"metadata", {{"name", name}, {"ownerReferences", json::array({reference})}}},
      {"spec", {{"clusterIP", "None"}, {"publishNotReadyAddresses", true}, {"selector", {{label, name}}}}}};
}

/// Our variables come first, so that the template's can refer to them. Those that `give_way` yield to
/// the template's of the same names.
void add_variables(json& container, std::map<std::string, std::string> variables,
                   const std::map<std::string, std::string>& give_way, bool knows_node) {
  for (const json& entry : container["env"]) {
    if (const json& name = entry.at("name"); name.is_string() && give_way.contains(name.get<std::string>()))
      variables.erase(name.get<std::string>());
  }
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

Labels labels_of(const RunRequest& request, const PodNeeds& needs, const std::string& owner) {
  Labels labels = needs.labels;
  labels[kOwnerLabel] = owner;
  labels["fedsched/job"] = std::to_string(whole_of(request.id.attempt.job));
  return labels;
}

std::string subdomain_of(const TaskProgram& program) {
  if (program.pod.empty()) return {};
  return Document::parse_json(program.pod, "the pod template").text_at({"spec", "subdomain"});
}

std::string pod_manifest(const PodPlan& plan, const PodSettings& settings) {
  const RunRequest& request = plan.request;
  const bool knows_node = !plan.is_unbound;
  const TaskProgram& program = request.program();
  json pod = program.pod.empty() ? plain_pod(request, settings.kubernetes.image) : json::parse(program.pod);
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  json& metadata = pod["metadata"];
  metadata["name"] = plan.name;
  if (!plan.namespace_uid.empty())
    metadata["ownerReferences"].push_back({{"apiVersion", "v1"},
                                           {"kind", "Namespace"},
                                           {"name", plan.kube_namespace},
                                           {"uid", plan.namespace_uid},
                                           {"controller", true}});
  for (const auto& [key, value] : labels_of(request, {}, settings.owner)) metadata["labels"][key] = value;
  metadata["annotations"][kRunAnnotation] = run_annotation(request.id);

  json& spec = pod["spec"];
  spec["restartPolicy"] = "Never";
  if (spec.contains("subdomain")) metadata["labels"][kSubdomainLabel] = spec["subdomain"];
  if (program.time_limit != kNever)
    spec["activeDeadlineSeconds"] = (program.time_limit + kSecond - 1) / kSecond;
  add_placement(spec, plan);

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
      add_variables(container, variables, rendezvous_of(request, address), knows_node);
      if (!request.spec->directory.empty()) container["workingDir"] = request.spec->directory;
    }
  }
  return pod.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::vector<ClientRequest> service_requests(const RunRequest& request, const Pod& pod,
                                            const std::string& owner) {
  std::vector<ClientRequest> requests;
  if (request.id.instance > 0) return requests;
  if (const std::optional<GangPlace> place = gang_place(request);
      place && place->rank == 0 && place->size > 1)
    requests.push_back({"POST", path_of(pod.kube_namespace, "services"),
                        headless_service(gang_service_name(*place, owner), kGangLabel, pod).dump()});
  const std::string subdomain = subdomain_of(request.program());
  if (subdomain.empty()) return requests;
  // The name is the same for each try. With server-side apply, each pod adds itself to the owners, and a
  // Service that the user has made answers with a conflict and stays as it is.
  requests.push_back({.method = "PATCH",
                      .path = path_of(pod.kube_namespace, "services", subdomain) + "?fieldManager=" + pod.uid,
                      .body = headless_service(subdomain, kSubdomainLabel, pod).dump(),
                      .headers = {"Content-Type: application/apply-patch+yaml"}});
  return requests;
}

std::string deletion_options(const Pod& pod, std::optional<std::int64_t> grace_seconds) {
  json options = {{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", {{"uid", pod.uid}}}};
  if (grace_seconds) options["gracePeriodSeconds"] = *grace_seconds;
  return options.dump();
}

}  // namespace fedsched::kubernetes
