#include "common/kubernetes/objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr auto kStuckReasons = std::to_array<std::string_view>(
    {"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError",
     "RegistryUnavailable", "CreateContainerConfigError", "CreateContainerError"});
/// With these, and with "OutOf" and a resource, a kubelet refuses any pod for a while.
constexpr auto kBusyReasons =
    std::to_array<std::string_view>({"UnexpectedAdmissionError", "NodeShutdown", "Shutdown", "Terminated",
                                     "NodeLost", "Evicted", "Preempting"});
/// Kubelets before 1.26 give these without the condition DisruptionTarget.
constexpr auto kDisruptionReasons =
    std::to_array<std::string_view>({"NodeShutdown", "Shutdown", "Terminated", "NodeLost", "Preempting"});

std::vector<AntiAffinityTerm> anti_affinity_of(const Document& spec, const std::string& own_namespace) {
  std::vector<AntiAffinityTerm> terms;
  for (const Document& entry : spec.items_at({"affinity", "podAntiAffinity", kRequiredAffinity})) {
    const std::optional<Document> selector = entry.find("labelSelector");
    if (!selector) continue;  // it matches no pod
    AntiAffinityTerm& term = terms.emplace_back(AntiAffinityTerm{label_selector_of(*selector), {}});
    if (entry.find("namespaceSelector")) continue;
    for (const Document& name : entry.items_at({"namespaces"})) term.namespaces.push_back(name.text());
    if (term.namespaces.empty()) term.namespaces = {own_namespace};
  }
  return terms;
}

std::optional<Document> condition_of(const Document& object, std::string_view type) {
  for (const Document& condition : object.items_at({"status", "conditions"})) {
    if (condition.text_at({"type"}) == type) return condition;
  }
  return std::nullopt;
}

/// Returns "Reason: message" from a mapping with those two keys.
std::string reason_in(const Document& state) {
  constexpr std::size_t kLongest = 1000;
  const std::string reason = state.text_at({"reason"});
  const std::string message = state.text_at({"message"}).substr(0, kLongest);
  return reason.empty() || message.empty() ? reason + message : reason + ": " + message;
}

void read_container(const Document& entry, bool is_sidecar, PodStatus& status) {
  const std::optional<Document> ended = entry.find_path({"state", "terminated"});
  status.containers.push_back({entry.text_at({"name"}), ended || entry.find_path({"state", "running"})});
  if (const auto waiting = entry.find_path({"state", "waiting"});
      waiting && !status.stuck && status.exit_code < 0) {
    status.stuck = std::ranges::count(kStuckReasons, waiting->text_at({"reason"})) > 0;
    status.reason = reason_in(*waiting);
  }
  if (!ended) return;
  status.end = std::max(status.end, to_moment(ended->text_at({"finishedAt"})).value_or(0));
  const double code = to_number(ended->text_at({"exitCode"})).value_or(0);
  status.containers.back().exit_code = static_cast<std::int32_t>(std::clamp(code, -1e9, 1e9));
  if (code == 0 || status.exit_code >= 0 || is_sidecar) return;
  status.exit_code = static_cast<std::int32_t>(std::clamp(code, 1.0, 255.0));
  status.reason = ended->text_at({"reason"}) == "Error" ? "" : reason_in(*ended);
}

}  // namespace

Node read_node(const Document& object) {
  Node node{{object.at("metadata").at("name").text(), 1, {}}, {}};
  NodeGroup& group = node.group;
  group.is_one_node = true;
  if (const auto allocatable = object.find_path({"status", "allocatable"})) {
    const Resources amounts = resources_in(*allocatable);
    group.capacity = {std::min(amounts.cpu, 1'000'000 * kCore), amounts.memory / kMebibyte * kMebibyte,
                      std::min<std::int64_t>(amounts.gpu / kDevice, kMaxDevices) * kDevice,
                      amounts.named.transformed([](const std::string& name, std::int64_t amount) {
                        return name == kEphemeralStorage ? amount / kMebibyte * kMebibyte : amount;
                      })};
    const std::optional<Document> pods = allocatable->find("pods");
    group.max_instances = static_cast<std::int32_t>(
        std::min<std::int64_t>(pods ? parse_quantity(pods->text(), 1) : 0, kMaxNodes));
  }
  if (const auto labels = object.find_path({"metadata", "labels"})) {
    for (const std::string& key : labels->keys()) group.labels[key] = labels->text_at({key.c_str()});
  }
  for (const Document& taint : object.items_at({"spec", "taints"})) {
    const std::string key = taint.text_at({"key"});
    const std::string value = taint.text_at({"value"});
    const std::string effect = taint.text_at({"effect"});
    if (effect == "PreferNoSchedule") continue;
    if (is_transient_taint(key)) {
      node.unavailable_reason = "tainted " + key;
    } else {
      add_taint(group.labels, fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, effect));
    }
  }
  if (const auto ready = condition_of(object, "Ready"); !ready || ready->text_at({"status"}) != "True")
    node.unavailable_reason = "not ready";
  if (object.text_at({"spec", "unschedulable"}) == "true") node.unavailable_reason = "cordoned";
  return node;
}

Pod read_pod(const Document& object) {
  const Document metadata = object.at("metadata");
  const Document spec = object.at("spec");
  return {metadata.text_at({"namespace"}),
          metadata.at("name").text(),
          metadata.text_at({"uid"}),
          spec.text_at({"nodeName"}),
          request_of(spec),
          object.text_at({"status", "phase"}),
          metadata.find("deletionTimestamp").has_value(),
          from_seconds(std::clamp(to_number(spec.text_at({"terminationGracePeriodSeconds"})).value_or(0), 0.0,
                                  3600.0)),
          object.text_at({"status", "nominatedNodeName"}),
          anti_affinity_of(spec, metadata.text_at({"namespace"}))};
}

PodStatus read_pod_status(const Document& object) {
  PodStatus status;
  status.start = to_moment(object.text_at({"status", "startTime"})).value_or(0);
  const std::vector<Document> inits = object.items_at({"spec", "initContainers"});
  for (const Document& entry : object.items_at({"status", "initContainerStatuses"})) {
    const auto is_its_sidecar_spec = [&](const Document& init) {
      return init.text_at({"name"}) == entry.text_at({"name"}) && init.text_at({"restartPolicy"}) == "Always";
    };
    read_container(entry, std::ranges::any_of(inits, is_its_sidecar_spec), status);
  }
  for (const Document& entry : object.items_at({"status", "containerStatuses"}))
    read_container(entry, false, status);
  for (const Document& condition : object.items_at({"status", "conditions"}))
    status.conditions[condition.text_at({"type"})] = condition.text_at({"status"});
  if (const auto bound = condition_of(object, "PodScheduled");
      bound && bound->text_at({"status"}) == "False") {
    status.unschedulable = bound->text_at({"reason"}) == "Unschedulable";
    status.reason = reason_in(*bound);
  }
  if (const auto target = condition_of(object, "DisruptionTarget");
      target && target->text_at({"status"}) == "True") {
    status.disrupted = true;
    status.preempted = target->text_at({"reason"}) == "PreemptionByScheduler";
    status.reason = reason_in(*target);
  }

  const std::string reason = object.text_at({"status", "reason"});
  if (reason.empty()) return status;
  status.reason = reason_in(object.at("status"));
  status.cut_short = true;
  status.past_deadline = reason == "DeadlineExceeded";
  status.refused =
      reason.starts_with("OutOf") ||
      (!status.past_deadline && std::ranges::none_of(status.containers, &Container::has_started));
  status.unsuited =
      status.refused && !reason.starts_with("OutOf") && std::ranges::count(kBusyReasons, reason) == 0;
  status.disrupted |= !status.refused && std::ranges::count(kDisruptionReasons, reason) > 0;
  return status;
}

}  // namespace fedsched::kubernetes
