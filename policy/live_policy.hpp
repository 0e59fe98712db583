// These functions turn a policy into the form that a live federation stores and sends, and make the same
// parts from it as a replay uses. All of them throw InputError.
#pragma once

#include "global/daemon/live_global_agent.hpp"
#include "local/daemon/cluster_jobs.hpp"
#include "policy/policy.hpp"

namespace fedsched {

Policy policy_of(const SerializedPolicy& text);
/// Reads the model files, and checks that every part has what it needs.
SerializedPolicy describe_policy(const std::string& name,
                                 const std::map<std::string, std::filesystem::path>& models,
                                 const ServiceAddress& service);
/// Checks that the policy suits these clusters.
void check_policy(const SerializedPolicy& policy, const std::vector<Hello>& clusters);

/// These three are the daemons' GlobalPolicyMaker, LocalPartsMaker and ModelLoader.
GlobalPolicy make_global_parts(const SerializedPolicy& policy, std::size_t clusters);
LocalParts make_local_parts(const SerializedPolicy& policy, const Cluster& cluster);
SerializedPolicy with_model(SerializedPolicy policy, const std::string& name, const std::string& model,
                            const std::vector<Hello>& clusters);

}  // namespace fedsched
