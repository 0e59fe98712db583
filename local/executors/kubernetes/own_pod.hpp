// The pod of a run: its name, the marks by which its agent knows it again, and what its end means.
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
};

/// The same for the same run of the same agent, so that a repeated create cannot make a second pod.
std::string pod_name(const RunRequest& request, const std::string& owner);
/// The value of `kRunAnnotation`.
std::string run_annotation(const RunId& run);
/// Nothing unless the pod is this owner's.
std::optional<RunId> run_of(const Document& pod, const std::string& owner);

/// For a pod that has ended.
RunResult result_of(const OwnPod& own, const RunRequest& request, Time end);
RunResult lost_result(std::string text);

}  // namespace fedsched::kubernetes
