// Nodes and pods as an API server gives them, cut down to what scheduling needs. Readers throw InputError.
#pragma once

#include "common/kubernetes/pod_spec.hpp"
#include "common/model/federation.hpp"

namespace fedsched::kubernetes {

struct Node {
  /// One node, with its allocatable resources, labels and lasting taints.
  NodeGroup group;
  /// Why it takes no pods just now, such as "cordoned"; empty if it does.
  std::string hindrance;
};

Node read_node(const Document& object);

struct Container {
  std::string name;
  bool has_started = false;
};

struct Pod {
  std::string space;
  std::string name;
  std::string uid;
  /// Empty until it is bound.
  std::string node;
  Resources request;
  std::string phase;
  /// Its deletion has been asked for.
  bool terminating = false;
  /// How long its containers get to stop.
  Time grace = 0;

  [[nodiscard]] bool ended() const { return phase == "Succeeded" || phase == "Failed"; }
};

Pod read_pod(const Document& object);

/// What a pod's `status` tells beyond its phase.
struct PodStatus {
  /// Why it has not started, or why it has failed, in the cluster's words; empty if it gives none.
  std::string reason;
  /// It waits for what may never come, such as an image that cannot be pulled.
  bool stuck = false;
  /// Its node did not admit it.
  bool refused = false;
  /// It is being ended by an eviction, a preemption or its node's shutdown.
  bool disrupted = false;
  bool past_deadline = false;
  /// Of the first container that failed; -1 if none did.
  std::int32_t exit_code = -1;
  /// When its node took it on, and when its last container ended; 0 if that has not happened.
  Time start = 0;
  Time end = 0;
  /// Init containers first.
  std::vector<Container> containers;
};

PodStatus read_pod_status(const Document& object);

}  // namespace fedsched::kubernetes
