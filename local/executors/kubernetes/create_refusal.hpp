// These functions tell from the API server's words why it has not created a pod.
#pragma once

#include "local/executors/executor.hpp"
#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

enum class CreateRefusal : std::uint8_t {
  /// The server is away or busy.
  kTransient,
  /// A ResourceQuota is used up for now.
  kQuota,
  /// A quota is too small for the pod even when it is unused.
  kPodBeyondQuota,
  /// The same for the pod's whole gang.
  kGangBeyondQuota,
  /// The agent may create no pod in the namespace, or there is no such namespace.
  kAccess,
  /// The pod names something that this cluster lacks, such as a service account or a RuntimeClass.
  kMissing,
  kMissingPriorityClass,
  /// The pod is malformed, or admission denies it.
  kInvalid
};

/// `reply` is a failure, other than that the pod exists already.
CreateRefusal classify_refusal(const ClientResponse& reply, const RunRequest& request);

/// Whether the reply to a create says that the agent may create no pod in that namespace.
bool denies_all_pods(const ClientResponse& reply);

inline bool says(const std::string& text, std::string_view words) {
  return text.find(words) != std::string::npos;
}

}  // namespace fedsched::kubernetes
