// A policy for a live federation, made of the same parts as in a replay. All of these throw InputError.
#pragma once

#include "global/daemon/live_global_agent.hpp"
#include "local/daemon/cluster_jobs.hpp"
#include "policy/policy.hpp"

namespace fedsched {

/// Reads the model files, and sees that every part has what it needs.
SerializedPolicy describe_policy(const std::string& name,
                                 const std::map<std::string, std::filesystem::path>& models,
                                 const ServiceAddress& service);
/// Sees that it suits these clusters.
void check_policy(const SerializedPolicy& policy, const std::vector<Hello>& clusters);

/// A GlobalPolicyMaker, a LocalPartsMaker and a ModelLoader.
GlobalPolicy make_global_parts(const SerializedPolicy& policy, std::size_t clusters);
LocalParts make_local_parts(const SerializedPolicy& policy, const Cluster& cluster);
SerializedPolicy with_model(SerializedPolicy policy, const std::string& name, const std::string& model,
                            const std::vector<Hello>& clusters);

}  // namespace fedsched
