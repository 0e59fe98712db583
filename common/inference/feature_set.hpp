#pragma once

namespace fedsched {

/// A FeatureSet names the meaning of a network's inputs. A model records the id of the set that each of its
/// networks was trained on, so that weights are never run on other features, even if there are as many.
///
/// Each set is defined once, beside the code that computes it, and is listed in policy/feature_sets.cpp. Make
/// a new id whenever the same situation would give a network other inputs: when a feature is added, removed,
/// moved, rescaled or computed from something else. Do the same when an output changes its meaning. Never
/// reuse an id, and keep the old set and its code for as long as its models must load.
struct FeatureSet {
  /// The name, within a model, of the network that reads these features.
  const char* network;
  /// METHOD-NETWORK-vN, such as "learned-route-v1".
  const char* id;
};

}  // namespace fedsched
