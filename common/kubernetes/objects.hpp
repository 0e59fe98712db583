// Node, Pod and PodStatus are an API server's objects, cut down to what scheduling needs. The Kubernetes
// executor and the reader of kubectl's lists share them. The readers throw InputError.
#pragma once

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
  /// The kubelet did not admit the pod.
  bool refused = false;
  /// The pod is being ended by an eviction, a preemption or its node's shutdown.
  bool disrupted = false;
  bool past_deadline = false;
  /// The exit code of the first container that failed; -1 if none did.
  std::int32_t exit_code = -1;
  /// When the node accepted the pod, and when its last container ended; 0 if that has not happened.
  Time start = 0;
  Time end = 0;
  /// Init containers come first.
  std::vector<Container> containers;
};

PodStatus read_pod_status(const Document& object);

}  // namespace fedsched::kubernetes
