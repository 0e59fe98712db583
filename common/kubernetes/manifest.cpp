#include "common/kubernetes/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/kubernetes/annotations.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/kubernetes/workload_kinds.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr const char* kKueuePriorityLabel = "kueue.x-k8s.io/priority-class";

void read_bare_pod(const Document& root, JobSpec& spec, Notes& /*notes*/) {
  add_pod_task(root, spec.job.name, spec);
  if (root.text_at({"spec", "restartPolicy"}) == "OnFailure")
    spec.programs.back().retries = kUsualBackoffLimit;
}

using ManifestReader = void (*)(const Document& root, JobSpec& spec, Notes& notes);

template <ManifestReader Read>
void read_own_spec(const Document& root, JobSpec& spec, Notes& notes) {
  Read(root.at("spec"), spec, notes);
}

/// Returns null for a kind that is no job.
ManifestReader reader_for(const Document& root) {
  const std::string version = root.at("apiVersion").text();
  const std::string kind = root.at("kind").text();
  if (version == "v1" && kind == "Pod") return read_bare_pod;
  if (version == "batch/v1" && kind == "Job") return read_own_spec<read_batch_job>;
  if (version.starts_with("jobset.x-k8s.io/") && kind == "JobSet") return read_own_spec<read_job_set>;
  if (version == "kubeflow.org/v1" && kind == "PyTorchJob") return read_own_spec<read_pytorch_job>;
  return nullptr;
}

/// Notes the labels and annotations that would mean something to Kueue or to JobSet's controller, and ours if
/// they stand where they are not read.
void note_unused_metadata(const Document& object, bool is_read, Notes& notes) {
  for (const std::string part : {"label", "annotation"}) {
    const std::optional<Document> entries =
        object.find_path({"metadata", part == "label" ? "labels" : "annotations"});
    for (const std::string& key : entries ? entries->keys() : std::vector<std::string>()) {
      if (key == kKueueQueueLabel || key == kKueuePriorityLabel) continue;
      const bool is_misplaced = !is_read && part == "annotation" && key.starts_with("fedsched/");
      if (is_misplaced || key.starts_with("kueue.x-k8s.io/") || key.starts_with("alpha.jobset.sigs.k8s.io/"))
        notes.push_back(fmt::format("the {} {} has no effect{}", part, printable(key),
                                    is_misplaced ? " on a template: move it to the top" : ""));
    }
  }
}

/// The templates within a JobSet or a PyTorchJob.
std::vector<Document> inner_templates(const Document& root) {
  std::vector<Document> templates;
  for (const Document& replicated : root.items_at({"spec", "replicatedJobs"})) {
    templates.push_back(replicated.at("template"));
    if (const auto pod = replicated.find_path({"template", "spec", "template"})) templates.push_back(*pod);
  }
  for (const char* role : {"Master", "Worker"}) {
    if (const auto pod = root.find_path({"spec", "pytorchReplicaSpecs", role, "template"}))
      templates.push_back(*pod);
  }
  return templates;
}

JobSpec read_any_kind(const Document& root, ManifestReader read_tasks, Notes& notes) {
  root.allow_keys({"apiVersion", "kind", "metadata", "spec", "status"});
  JobSpec spec;
  spec.job.movable = false;
  std::string name = root.text_at({"metadata", "name"});
  if (name.empty()) name = root.text_at({"metadata", "generateName"});
  name.erase(name.find_last_not_of('-') + 1);
  spec.job.name = name.empty() ? "job" : name;
  read_tasks(root, spec, notes);
  if (spec.job.tasks.empty()) throw root.error("the job has no pods; raise its replicas");

  if (const auto space = root.find_path({"metadata", "namespace"}))
    spec.job.kube_namespace = space->read(parse_namespace);
  if (const auto queue = root.find_path({"metadata", "labels", kKueueQueueLabel}))
    spec.job.queue = queue->text();
  for (const std::optional<Document>& object : {root.find_path({"spec", "template"}), std::optional(root)}) {
    if (!object) continue;
    apply_annotations(*object, spec);
    note_unused_metadata(*object, /*is_read=*/true, notes);
  }
  for (const Document& inner : inner_templates(root)) note_unused_metadata(inner, /*is_read=*/false, notes);
  return spec;
}

/// Without an object in a cluster, nobody could resume a job, and no other controller takes it.
void check_control(const Document& root, Notes& notes) {
  const Document control = root.find_path({"spec", "runPolicy"}).value_or(root.at("spec"));
  // For Kueue, a suspended job is one that waits for its turn.
  const bool waits_for_turn = root.find_path({"metadata", "labels", kKueueQueueLabel}).has_value();
  if (const auto suspend = control.find("suspend"); suspend && suspend->read(parse_switch) && !waits_for_turn)
    throw refusal(*suspend, "suspend", "remove it, or apply the Job to the hub with kubectl");
  if (const std::string manager = control.text_at({"managedBy"}); !manager.empty() && manager != kManagerName)
    notes.push_back(
        fmt::format("managedBy has no effect: fedsched runs the job, and not {}", quote(manager)));
  if (control.find("ttlSecondsAfterFinished"))
    notes.emplace_back("ttlSecondsAfterFinished has no effect: pods are deleted once their logs are copied");
}

void note_priority_classes(const Document& root, const JobSpec& spec, Notes& notes) {
  const auto note_class = [&](const std::string& name) {
    if (!name.empty() && spec.job.priority == 0)
      notes.push_back(fmt::format(
          "the priority class {} goes to the pods, but only --priority orders the queue", quote(name)));
  };
  note_class(root.text_at({"metadata", "labels", kKueuePriorityLabel}));
  for (const TaskProgram& program : spec.programs)
    note_class(Document::parse_json(program.pod, "the pod template").text_at({"spec", "priorityClassName"}));
}

}  // namespace

bool is_manifest(const Document& root) { return root.find("apiVersion") || root.find("kind"); }

std::vector<Document> jobs_among(const std::vector<Document>& documents, Notes& notes) {
  std::vector<Document> objects;
  for (const Document& document : documents) {
    if (document.text_at({"kind"}) == "List") {
      std::ranges::copy(document.items_at({"items"}), std::back_inserter(objects));
    } else {
      objects.push_back(document);
    }
  }
  const auto is_job = [](const Document& object) {
    return !is_manifest(object) || reader_for(object) != nullptr;
  };
  // If there is none, reading the first object gives the error.
  if (std::ranges::none_of(objects, is_job)) return objects;
  std::vector<Document> jobs;
  for (const Document& object : objects) {
    if (is_job(object)) {
      jobs.push_back(object);
    } else {
      notes.push_back(
          fmt::format("the {} {} is no job, and was not created; apply it in each cluster with kubectl",
                      printable(object.text_at({"kind"})), quote(object.text_at({"metadata", "name"}))));
    }
  }
  return jobs;
}

JobSpec read_manifest(const Document& root, Notes& notes) {
  const ManifestReader reader = reader_for(root);
  if (reader == nullptr)
    throw root.error(fmt::format("this is a {}; submit a batch/v1 Job, a v1 Pod, a JobSet or a PyTorchJob{}",
                                 quote(root.at("apiVersion").text() + " " + root.at("kind").text()),
                                 root.at("kind").text() == "CronJob" ? ", or apply it to the hub" : ""));
  Notes own;
  JobSpec spec = read_any_kind(root, reader, own);
  check_control(root, own);
  note_priority_classes(root, spec, own);
  for (const std::string& note : own) {
    std::string text = fmt::format("in job {}, {}", quote(spec.job.name), note);
    if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
  }
  return spec;
}

JobSpec read_managed_job(const Document& root, Notes& notes) {
  JobSpec spec = read_any_kind(root, read_own_spec<read_batch_job>, notes);
  // With these, `kubectl logs job/NAME` finds the pods that run in the hub itself.
  const std::string uid = root.text_at({"metadata", "uid"});
  add_pod_labels({{"controller-uid", uid}, {"batch.kubernetes.io/controller-uid", uid}},
                 spec.programs.front());
  complete_job_spec(root, spec);
  return spec;
}

std::string priority_class_of(const Document& job) {
  const std::string labelled = job.text_at({"metadata", "labels", kKueuePriorityLabel});
  return labelled.empty() ? job.text_at({"spec", "template", "spec", "priorityClassName"}) : labelled;
}

}  // namespace fedsched::kubernetes
