#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/model/task.hpp"
#include "common/parse/document.hpp"

namespace fedsched {

/// A KubernetesRecord is what one pod, Job or Kueue Workload says of the job that it belongs to. Several
/// records may describe the same work, each from its own side. Times count from 1970.
struct KubernetesRecord {
  /// From the most exact to the least.
  enum class Source : std::uint8_t { kPod, kJob, kWorkload };
  struct Part {
    Task task;
    Time start = 0;
    Time end = 0;
  };

  Source source = Source::kPod;
  /// The same for an object in every list that has it.
  std::string identity;
  /// NAMESPACE/NAME and the uid are the same for all objects of one job, such as a PyTorchJob's pods and its
  /// Workload. The uid is empty if the object does not tell.
  std::string job_name;
  std::string job_uid;
  /// Whether the job is of a kind whose pods need each other.
  bool is_gang = false;
  std::string kube_namespace;
  /// Empty unless the object names one.
  std::string queue;
  std::optional<std::int32_t> priority;
  Time created = 0;
  /// How many pods the object stands for.
  std::int64_t pods = 1;
  std::vector<Part> parts;
  /// Why it has no parts, if it has none.
  const char* objection = nullptr;
};

/// Returns nothing for any other kind of object. Throws InputError.
std::optional<KubernetesRecord> read_kubernetes_record(const Document& object);

}  // namespace fedsched
