#include "traces/formats/kubernetes/record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/objects.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"
#include "traces/workload.hpp"

namespace fedsched {
namespace {

using RecordSource = KubernetesRecord::Source;

/// The items of the API's own lists do not say what they are.
std::optional<RecordSource> source_of(const Document& object) {
  const std::string kind = object.text_at({"kind"});
  if ((kind.empty() || kind == "Workload") && object.find_path({"spec", "podSets"}))
    return RecordSource::kWorkload;
  if ((kind.empty() || kind == "Job") && object.find_path({"spec", "template"})) return RecordSource::kJob;
  return kind.empty() || kind == "Pod" ? std::optional(RecordSource::kPod) : std::nullopt;
}

std::string label_of(const Document& object, const char* key) {
  return object.text_at({"metadata", "labels", key});
}

/// Finds the job that an object belongs to, which is its owner if that is something that runs to an end.
void find_job(const Document& object, KubernetesRecord& record) {
  constexpr auto kEndless = std::to_array<std::string_view>(
      {"ReplicaSet", "ReplicationController", "DaemonSet", "StatefulSet", "Node", "ConfigMap"});
  std::string name = object.text_at({"metadata", "name"});
  std::string uid = object.text_at({"metadata", "uid"});
  // Without a uid, only its creation tells an object from a later one of the same name.
  record.identity = fmt::format("{}/{}/{}/{}", static_cast<int>(record.source), record.kube_namespace, name,
                                uid.empty() ? std::to_string(record.created) : uid);
  for (const Document& owner : object.items_at({"metadata", "ownerReferences"})) {
    const std::string kind = owner.text_at({"kind"});
    const std::string api = owner.text_at({"apiVersion"});
    const bool is_gang = api.find("kubeflow.org/") != std::string::npos ||
                         api.starts_with("batch.volcano.sh/") || kind == "JobSet" || kind == "RayCluster" ||
                         kind == "RayJob";
    // A Job is a job in its own right, unless it is part of a gang.
    if (record.source == RecordSource::kJob ? !is_gang : std::ranges::count(kEndless, kind) > 0) continue;
    name = owner.text_at({"name"});
    uid = owner.text_at({"uid"});
    record.is_gang = is_gang;
    // A RayJob's pods belong to its RayCluster, which is named NAME-raycluster-SUFFIX.
    if (const std::size_t mark = name.rfind("-raycluster-");
        kind == "RayCluster" && mark != std::string::npos) {
      name.resize(mark);
      uid.clear();
    }
  }
  // A JobSet's pods belong to its Jobs, and only their labels name the JobSet itself.
  if (const std::string set = label_of(object, "jobset.sigs.k8s.io/jobset-name");
      !set.empty() && record.source == RecordSource::kPod) {
    name = set;
    uid = label_of(object, "jobset.sigs.k8s.io/jobset-uid");
    record.is_gang = true;
  }
  // Kueue names a pod group's Workload after the group, and makes all the pods its owners.
  const std::string group = label_of(object, "kueue.x-k8s.io/pod-group-name");
  const bool is_groups_workload =
      record.source == RecordSource::kWorkload &&
      (object.items_at({"metadata", "ownerReferences"}).size() > 1 ||
       object.text_at({"metadata", "annotations", "kueue.x-k8s.io/is-group-workload"}) == "true");
  if (is_groups_workload || (!group.empty() && record.source == RecordSource::kPod)) {
    name = is_groups_workload ? object.text_at({"metadata", "name"}) : group;
    uid = is_groups_workload ? object.text_at({"metadata", "uid"}) : "";
    record.is_gang = true;
  }
  record.job_name = record.kube_namespace.empty() ? name : record.kube_namespace + "/" + name;
  record.job_uid = uid;
}

std::string queue_of(const Document& object) {
  for (const std::string& queue :
       {object.text_at({"spec", "queueName"}), label_of(object, kubernetes::kKueueQueueLabel),
        object.text_at({"metadata", "annotations", "fedsched/queue"}),
        object.text_at({"metadata", "annotations", "scheduling.volcano.sh/queue-name"}),
        label_of(object, "queue")}) {
    if (!queue.empty()) return queue;
  }
  return {};
}

/// When a condition became true; 0 if it is not.
Time true_since(const Document& object, std::string_view type) {
  for (const Document& condition : object.items_at({"status", "conditions"})) {
    if (condition.text_at({"type"}) == type && condition.text_at({"status"}) == "True")
      return to_moment(condition.text_at({"lastTransitionTime"})).value_or(0);
  }
  return 0;
}

std::int32_t pod_count(const std::string& text, double otherwise) {
  return static_cast<std::int32_t>(std::clamp<double>(to_number(text).value_or(otherwise), 0, kMaxInstances));
}

void add_part(std::string name, const Document& pod_spec, std::int32_t instances, Time start, Time end,
              KubernetesRecord& record) {
  if (instances == 0) return;
  Task task{std::move(name), kubernetes::request_of(pod_spec), instances, kNoEstimate, record.created, {}};
  task.selector = kubernetes::selector_of(pod_spec);
  if (task.demand.gpu % kDevice != 0) record.objection = "with a fractional GPU";
  if (task.demand.gpu > kMaxDevices * kDevice || task.demand.cpu > 1'000'000 * kCore)
    record.objection = "larger than any node";
  if (start == 0) record.objection = "never ran";
  if (end == 0) record.objection = "not ended";
  record.parts.push_back({std::move(task), start, std::max(end, start + kSecond)});
}

void read_pod_record(const Document& object, KubernetesRecord& record) {
  const kubernetes::Pod pod = kubernetes::read_pod(object);
  const kubernetes::PodStatus status = kubernetes::read_pod_status(object);
  add_part(pod.name, object.at("spec"), 1, status.start, status.end, record);
  if (status.end == 0) record.objection = "never ran";
  if (!pod.ended()) record.objection = "not ended";
}

// A Job does not say when each pod ran. So as many run as it allows at once, each from its start to its end.
void read_job_record(const Document& object, KubernetesRecord& record) {
  const std::int32_t parallelism = pod_count(object.text_at({"spec", "parallelism"}), 1);
  const std::int32_t completions = pod_count(object.text_at({"spec", "completions"}), parallelism);
  record.pods = pod_count(object.text_at({"status", "succeeded"}), 0);
  const Time end = to_moment(object.text_at({"status", "completionTime"}))
                       .value_or(std::max(true_since(object, "Complete"), true_since(object, "Failed")));
  add_part(object.text_at({"metadata", "name"}), object.at("spec").at("template").at("spec"),
           std::min(parallelism, completions), to_moment(object.text_at({"status", "startTime"})).value_or(0),
           end, record);
  const double deadline = to_number(object.text_at({"spec", "activeDeadlineSeconds"})).value_or(0);
  if (deadline > 0 && deadline < 1e9 && !record.parts.empty())
    record.parts.back().task.estimate = from_seconds(deadline);
}

// Kueue admits all of a Workload's pod sets at once, and holds their quota until it has finished.
void read_workload_record(const Document& object, KubernetesRecord& record) {
  const Time admitted = true_since(object, "Admitted");
  const Time start = admitted != 0 ? admitted : true_since(object, "QuotaReserved");
  record.is_gang = true;
  record.pods = 0;
  for (const Document& set : object.items_at({"spec", "podSets"})) {
    const std::string name = set.text_at({"name"});
    std::int32_t count = pod_count(set.text_at({"count"}), 1);
    for (const Document& given : object.items_at({"status", "admission", "podSetAssignments"})) {
      if (given.text_at({"name"}) == name) count = pod_count(given.text_at({"count"}), count);
    }
    record.pods += count;
    add_part(name.empty() ? "main" : name, set.at("template").at("spec"), count, start,
             true_since(object, "Finished"), record);
  }
}

}  // namespace

std::optional<KubernetesRecord> read_kubernetes_record(const Document& object) {
  const std::optional<RecordSource> source = source_of(object);
  if (!source) return std::nullopt;
  KubernetesRecord record;
  record.source = *source;
  record.kube_namespace = object.text_at({"metadata", "namespace"});
  const std::optional<Time> created = to_moment(object.text_at({"metadata", "creationTimestamp"}));
  if (!created)
    throw object.error(quote(object.at("metadata").at("name").text()) +
                       " has no creationTimestamp; save the list again");
  record.created = *created;
  find_job(object, record);
  record.queue = queue_of(object);
  if (const std::optional<double> priority = to_number(object.text_at({"spec", "priority"})))
    record.priority = static_cast<std::int32_t>(std::clamp(*priority, -2e9, 2.1e9));

  if (*source == RecordSource::kPod) read_pod_record(object, record);
  if (*source == RecordSource::kJob) read_job_record(object, record);
  if (*source == RecordSource::kWorkload) read_workload_record(object, record);
  if (record.parts.empty()) record.objection = "never ran";
  if (record.objection != nullptr) record.parts.clear();
  return record;
}

}  // namespace fedsched
