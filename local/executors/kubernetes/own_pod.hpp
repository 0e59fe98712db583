// An OwnPod is a pod that this agent created for a run. These functions give its name, the label and
// annotation by which the agent knows it again, and the run's result.
#pragma once

#include "common/kubernetes/objects.hpp"
#include "local/executors/executor.hpp"

namespace fedsched::kubernetes {

inline constexpr const char* kOwnerLabel = "fedsched/owner";
inline constexpr const char* kRunAnnotation = "fedsched/run";

struct OwnPod {
  RunId run;
  Pod pod;
  PodStatus status;
  /// Only for a pod that does not suit its node: its rules for nodes, with what admission has added.
  Selector admitted = {};
};

/// Returns "NAMESPACE/NAME", by which the executor indexes its pods.
inline std::string key_of(const std::string& kube_namespace, const std::string& name) {
  return kube_namespace + "/" + name;
}
inline std::string key_of(const Pod& pod) { return key_of(pod.kube_namespace, pod.name); }

/// The namespace that the run's job names, or else `usual`.
std::string namespace_of(const RunRequest& request, const std::string& usual);

/// The name is always the same for one run of one agent, so that a repeated create cannot make a second pod.
std::string pod_name(const RunRequest& request, const std::string& owner);
/// The value of `kRunAnnotation`.
std::string run_annotation(const RunId& run);
/// Reads a pod's run from its annotation. Returns nothing unless the pod has this owner's label.
std::optional<RunId> run_of(const Document& pod, const std::string& owner);

/// The result of a run whose pod has ended.
RunResult result_of(const OwnPod& own, const RunRequest& request, Time end);
RunResult lost_result(std::string text);
RunResult disrupted_result(std::string text);
RunResult rejected_result(std::string text, Time patience);

}  // namespace fedsched::kubernetes
