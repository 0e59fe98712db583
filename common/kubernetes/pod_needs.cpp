#include "common/kubernetes/pod_needs.hpp"

#include <algorithm>

#include "common/kubernetes/pod_spec.hpp"

namespace fedsched::kubernetes {
namespace {

std::vector<Document> all_containers(const Document& spec) {
  std::vector<Document> containers = spec.items_at({"containers"});
  std::ranges::copy(spec.items_at({"initContainers"}), std::back_inserter(containers));
  return containers;
}

bool uses_host_ports(const Document& spec) {
  const bool on_host_network = spec.text_at({"hostNetwork"}) == "true";
  return std::ranges::any_of(all_containers(spec), [&](const Document& container) {
    return std::ranges::any_of(container.items_at({"ports"}), [&](const Document& port) {
      return on_host_network || port.find("hostPort");
    });
  });
}

PodNeeds::Scheduler scheduler_need(const Document& spec) {
  const auto has_affinity = [&](const char* kind, const char* part) {
    return !spec.items_at({"affinity", kind, part}).empty();
  };
  const auto has_volume = [&](const char* kind) {
    return std::ranges::any_of(spec.items_at({"volumes"}),
                               [&](const Document& volume) { return volume.find(kind).has_value(); });
  };
  const std::vector<Document> spreads = spec.items_at({"topologySpreadConstraints"});
  const auto is_binding = [](const Document& spread) {
    return spread.text_at({"whenUnsatisfiable"}) != "ScheduleAnyway";
  };
  const std::string scheduler = spec.text_at({"schedulerName"});
  if (has_affinity("podAffinity", kRequiredAffinity) || has_affinity("podAntiAffinity", kRequiredAffinity) ||
      std::ranges::any_of(spreads, is_binding) || !spec.items_at({"resourceClaims"}).empty() ||
      !spec.items_at({"schedulingGates"}).empty() || has_volume("ephemeral") || uses_host_ports(spec) ||
      (!scheduler.empty() && scheduler != "default-scheduler"))
    return PodNeeds::Scheduler::kRequired;

  constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
  const bool is_advised =
      has_volume("persistentVolumeClaim") || !spreads.empty() || has_affinity("nodeAffinity", kPreferred) ||
      has_affinity("podAffinity", kPreferred) || has_affinity("podAntiAffinity", kPreferred);
  return is_advised ? PodNeeds::Scheduler::kAdvised : PodNeeds::Scheduler::kNo;
}

std::set<NeededObject> objects_of(const Document& spec) {
  std::set<NeededObject> objects;
  const auto add = [&](const char* kind, const std::optional<Document>& reference, const char* key = "name") {
    if (reference && reference->text_at({"optional"}) != "true" && !reference->text_at({key}).empty())
      objects.insert({kind, reference->text_at({key})});
  };
  add("ServiceAccount", spec, spec.find("serviceAccountName") ? "serviceAccountName" : "serviceAccount");
  objects.erase({"ServiceAccount", "default"});  // Kubernetes makes that one itself
  for (const Document& volume : spec.items_at({"volumes"})) {
    add("Secret", volume.find("secret"), "secretName");
    add("ConfigMap", volume.find("configMap"));
    add("PersistentVolumeClaim", volume.find("persistentVolumeClaim"), "claimName");
    for (const Document& source : volume.items_at({"projected", "sources"})) {
      add("Secret", source.find("secret"));
      add("ConfigMap", source.find("configMap"));
    }
  }
  for (const Document& claim : spec.items_at({"resourceClaims"})) {
    add("ResourceClaim", claim, "resourceClaimName");
    add("ResourceClaimTemplate", claim, "resourceClaimTemplateName");
  }
  for (const Document& container : all_containers(spec)) {
    for (const Document& variable : container.items_at({"env"})) {
      add("Secret", variable.find_path({"valueFrom", "secretKeyRef"}));
      add("ConfigMap", variable.find_path({"valueFrom", "configMapKeyRef"}));
    }
    for (const Document& source : container.items_at({"envFrom"})) {
      add("Secret", source.find("secretRef"));
      add("ConfigMap", source.find("configMapRef"));
    }
  }
  return objects;
}

}  // namespace

PodNeeds needs_of(const TaskProgram& program) {
  if (program.pod.empty()) return {};
  const Document pod = Document::parse_json(program.pod, "the pod template");
  PodNeeds needs{scheduler_need(pod.at("spec")), objects_of(pod.at("spec")), {}};
  if (const auto labels = pod.find_path({"metadata", "labels"})) {
    for (const std::string& key : labels->keys()) needs.labels[key] = labels->text_at({key.c_str()});
  }
  return needs;
}

}  // namespace fedsched::kubernetes
