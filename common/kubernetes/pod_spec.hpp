// What a pod's `spec` asks of a node. Each function throws InputError for a malformed one.
#pragma once

#include "common/model/labels.hpp"
#include "common/model/resources.hpp"
#include "common/parse/document.hpp"

namespace fedsched::kubernetes {

inline constexpr const char* kGpuResource = "nvidia.com/gpu";
/// Stands for a node's name among its labels.
inline constexpr const char* kNameLabel = "metadata.name";
/// Stands for the namespace in which a cluster's pods run, among the labels of each of its nodes.
inline constexpr const char* kNamespaceLabel = "fedsched/namespace";
/// The key of the part of an affinity that must hold.
inline constexpr const char* kRequiredAffinity = "requiredDuringSchedulingIgnoredDuringExecution";

/// Of a mapping such as `requests` or `allocatable`.
Resources resources_in(const Document& amounts);

/// What Kubernetes reserves for the pod, with its init containers, sidecars and overhead.
Resources request_of(const Document& spec);

/// Its node selector, required node affinity and tolerations. It leaves out `nodeName`.
Selector selector_of(const Document& spec);

/// Removes the rules on this label. An alternative that has no other then allows every node.
void drop_rules_on(std::string_view key, Selector& selector);

/// Whether a taint only says how a node is just now, as that of a cordon does.
bool is_passing_taint(std::string_view key);

}  // namespace fedsched::kubernetes
