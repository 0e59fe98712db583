#include "global/daemon/active_policy.hpp"

#include <utility>

#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

constexpr const char* kFallbackGlobalPolicy = "late/shortest/best-fit";

}  // namespace

ActivePolicy::ActivePolicy(Database& database, SerializedPolicy configured, GlobalPolicyMaker maker)
    : database_(database),
      configured_(std::move(configured)),
      maker_(std::move(maker)),
      policy_(configured_) {
  const std::optional<std::string> stored = database.get("policy");
  if (!stored) return;
  if (database.get("policy_given") == to_bytes(configured_)) policy_ = from_bytes<SerializedPolicy>(*stored);
  if (policy_ == configured_) database.change("DELETE FROM meta WHERE key = 'policy'");
}

void ActivePolicy::replace(const SerializedPolicy& policy) {
  policy_ = policy;
  database_.put("policy", to_bytes(policy_));
  database_.put("policy_given", to_bytes(configured_));
}

GlobalPolicy ActivePolicy::make_parts(std::size_t clusters) {
  fallback_reason_.clear();
  try {
    return maker_(policy_, clusters);
  } catch (const InputError& problem) {
    fallback_reason_ = problem.what();
    return maker_({kFallbackGlobalPolicy, {}, {}, 0}, clusters);
  }
}

std::string ActivePolicy::name_in_use() const {
  return fallback_reason_.empty() ? policy_.name : kFallbackGlobalPolicy;
}

}  // namespace fedsched
