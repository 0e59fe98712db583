// Node, Pod and PodStatus are an API server's objects, cut down to what scheduling needs. The Kubernetes
// executor and the reader of kubectl's lists share them. The readers throw InputError.
#pragma once

#include <map>

#include "common/kubernetes/pod_spec.hpp"
#include "common/model/federation.hpp"

namespace fedsched::kubernetes {

struct Node {
  /// A group of this one node, with its allocatable resources, labels and lasting taints.
  NodeGroup group;
  /// Why the node takes no pods just now, such as "cordoned"; empty if it takes them.
  std::string unavailable_reason;
};

Node read_node(const Document& object);

struct Container {
  std::string name;
  bool has_started = false;
  /// 0 also for a container that has not ended.
  std::int32_t exit_code = 0;
};

/// An AntiAffinityTerm says which pods must keep away from the pod that has it.
struct AntiAffinityTerm {
  Selector selector;
  /// Empty if they may be in any namespace.
  std::vector<std::string> namespaces;
};

struct Pod {
  /// The pod's namespace.
  std::string kube_namespace;
  std::string name;
  std::string uid;
  /// The node's name; empty until the pod is bound.
  std::string node;
  Resources request;
  std::string phase;
  /// Whether the pod's deletion has been requested.
  bool terminating = false;
  /// How long its containers get to stop.
  Time grace = 0;
  /// The node on which the cluster's scheduler is making room for the pod, by preemption.
  std::string nominated_node = {};
  /// Only the required terms.
  std::vector<AntiAffinityTerm> anti_affinity = {};

  [[nodiscard]] bool ended() const { return phase == "Succeeded" || phase == "Failed"; }
};

Pod read_pod(const Document& object);

/// A PodStatus is what a pod's `status` tells beyond its phase.
struct PodStatus {
  /// Why the pod has not started, or has failed, in the cluster's words; empty if the cluster gives no
  /// reason.
  std::string reason;
  /// The pod waits for something that may never come, such as an image that cannot be pulled.
  bool stuck = false;
  /// The cluster's scheduler has tried to place the pod, and found no node.
  bool unschedulable = false;
  /// The kubelet did not admit the pod.
  bool refused = false;
  /// With `refused`: the node would take other pods, and only does not suit this one.
  bool unsuited = false;
  /// The pod is being ended by an eviction, a preemption or its node's shutdown.
  bool disrupted = false;
  /// With `disrupted`: that makes room for a pod of higher priority.
  bool preempted = false;
  /// The kubelet has ended the pod, so that an exit code of 0 does not mean that its work is done.
  bool cut_short = false;
  bool past_deadline = false;
  /// The exit code of the first container that failed; -1 if none did.
  std::int32_t exit_code = -1;
  /// When the node accepted the pod, and when its last container ended; 0 if that has not happened.
  Time start = 0;
  Time end = 0;
  /// Init containers come first.
  std::vector<Container> containers;
  /// The status of each condition, by its type.
  std::map<std::string, std::string> conditions;
};

PodStatus read_pod_status(const Document& object);

}  // namespace fedsched::kubernetes
