#pragma once

#include <functional>

#include "common/model/live_messages.hpp"
#include "common/storage/database.hpp"
#include "global/global_agent.hpp"

namespace fedsched {

/// The parts of a policy that the global agent runs.
struct GlobalPolicy {
  std::unique_ptr<Router> router;
  std::unique_ptr<Order> order;
  std::unique_ptr<Controller> controller;
};

/// Makes a policy's parts. Throws InputError if the policy does not suit that many clusters.
using GlobalPolicyMaker = std::function<GlobalPolicy(const SerializedPolicy&, std::size_t clusters)>;

/// An ActivePolicy is the policy that a live federation runs: the one from the command line, or the same with
/// the models that `fedsched reload` has loaded since. It stores such a replacement, and falls back on a
/// heuristic while the policy does not suit the number of clusters. Only the daemon's loop thread may call
/// it.
class ActivePolicy {
 public:
  /// Uses the stored replacement if that was made for the same `configured` policy, and otherwise deletes it.
  /// The database must outlive this object.
  ActivePolicy(Database& database, SerializedPolicy configured, GlobalPolicyMaker maker);

  [[nodiscard]] const SerializedPolicy& serialized() const { return policy_; }
  /// The replacement lasts until the global agent is started with another policy or other models.
  void replace(const SerializedPolicy& policy);

  /// Makes the policy's parts or, if it does not suit that many clusters, the fallback's.
  GlobalPolicy make_parts(std::size_t clusters);
  /// Why the last `make_parts` used the fallback; empty if it did not.
  [[nodiscard]] const std::string& fallback_reason() const { return fallback_reason_; }
  /// The name of the policy whose parts were made last.
  [[nodiscard]] std::string name_in_use() const;

 private:
  Database& database_;
  SerializedPolicy configured_;
  GlobalPolicyMaker maker_;
  SerializedPolicy policy_;
  std::string fallback_reason_;
};

}  // namespace fedsched
