// These functions read what a pod's `spec` asks of a node: its resource requests and its selector. Each
// throws InputError for a malformed spec.
#pragma once

#include "common/model/labels.hpp"
#include "common/model/resources.hpp"
#include "common/parse/document.hpp"

namespace fedsched::kubernetes {

inline constexpr const char* kGpuResource = "nvidia.com/gpu";
/// This pseudo-label holds a node's name, so that selectors can match it.
inline constexpr const char* kNameLabel = "metadata.name";
/// This pseudo-label, on each node of a cluster, holds the namespaces that the cluster serves, joined by `|`.
inline constexpr const char* kNamespaceLabel = "fedsched/namespace";
/// The key of the part of an affinity that must hold.
inline constexpr const char* kRequiredAffinity = "requiredDuringSchedulingIgnoredDuringExecution";

/// The label with which people name a team's queue for Kueue.
inline constexpr const char* kKueueQueueLabel = "kueue.x-k8s.io/queue-name";

/// Checks and returns a namespace's name.
std::string parse_namespace(std::string_view text);

/// Reads a `labelSelector`.
Selector label_selector_of(const Document& selector);

/// Reads a mapping such as `requests` or `allocatable`.
Resources resources_in(const Document& amounts);

/// What Kubernetes reserves for the pod, with its init containers, sidecars and overhead.
Resources request_of(const Document& spec);

/// Combines the pod's node selector, required node affinity and tolerations. It leaves out `nodeName`.
Selector selector_of(const Document& spec);

/// Removes the rules on this label. An alternative that is left without rules allows every node.
void drop_rules_on(std::string_view key, Selector& selector);

/// Whether a taint only reflects a node's present condition, as that of a cordon does.
bool is_transient_taint(std::string_view key);

}  // namespace fedsched::kubernetes
