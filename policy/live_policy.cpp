#include "policy/live_policy.hpp"

#include <fmt/format.h>

#include "common/base/files.hpp"

namespace fedsched {
namespace {

constexpr std::uint64_t kSeed = 1;

void check_size(const SerializedPolicy& policy) {
  std::size_t bytes = 0;
  for (const auto& [name, content] : policy.models) bytes += content.size();
  if (bytes > kMaxFrameBytes / 4)
    throw InputError("the models together exceed 8 MiB, which is the most that a live federation takes");
}

}  // namespace

Policy policy_of(const SerializedPolicy& text) {
  Models models;
  for (const auto& [name, content] : text.models)
    add_model(models, name, decode_model(content, "the model for " + name));
  Policy policy = parse_policy(text.name, models);
  if (!text.service.empty()) policy.service = {text.service, text.service_deadline};
  return policy;
}

SerializedPolicy describe_policy(const std::string& name,
                                 const std::map<std::string, std::filesystem::path>& models,
                                 const ServiceAddress& service) {
  Policy policy = parse_policy(name, load_models(models));
  policy.service = service;
  if (!service.endpoint.empty() && !policy.asks_service())
    throw InputError("--policy-service is only for a policy whose place is ppo");
  for (const std::string& part : policy.learned_parts()) {
    if (!policy.models.contains(part))
      policy.check({{{"any", {{"node", 1, {kCore, 0, 0}}}}}});  // says how to get one
  }
  SerializedPolicy text{name, {}, service.endpoint, service.deadline};
  for (const auto& [part, file] : models) {
    if (uses_model(name, part)) text.models[part] = read_file(file);
  }
  check_size(text);
  return text;
}

void check_policy(const SerializedPolicy& policy, const std::vector<Hello>& clusters) {
  check_size(policy);
  Federation federation;
  for (const Hello& hello : clusters)
    federation.clusters.push_back({hello.name, {{"node", static_cast<std::int32_t>(hello.nodes), {}}}});
  policy_of(policy).check(federation);
}

GlobalPolicy make_global_parts(const SerializedPolicy& policy, std::size_t clusters) {
  const Policy parts = policy_of(policy);
  return {parts.make_router(kSeed, clusters), parts.make_order(kSeed), parts.make_controller(kSeed)};
}

LocalParts make_local_parts(const SerializedPolicy& policy, const Cluster& cluster) {
  const Policy parts = policy_of(policy);
  return {parts.make_order(kSeed), parts.make_placer(stable_hash(cluster.name), 0, cluster.node_count()),
          parts.make_service_link(), !parts.controller.empty()};
}

SerializedPolicy with_model(SerializedPolicy policy, const std::string& name, const std::string& model,
                            const std::vector<Hello>& clusters) {
  if (!uses_model(policy.name, name))
    throw InputError(
        fmt::format("no part of the running policy {} goes by the name {}", quote(policy.name), quote(name)));
  policy.models[name] = model;
  check_policy(policy, clusters);
  return policy;
}

}  // namespace fedsched
