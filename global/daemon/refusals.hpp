#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/model/federation.hpp"

namespace fedsched {

/// Refusals remember which clusters have given one job back because they could not start it, as for the lack
/// of a Secret. Each such cluster is barred for a while. They are not stored, so after a restart the job
/// tries every cluster anew.
class Refusals {
 public:
  struct Refusal {
    ClusterId cluster = 0;
    std::string why = {};
    /// When the job fails if this refusal is still met; kNever if it may always wait.
    Time fatal_from = kNever;
    Time pause = 0;
    Time barred_until = 0;
  };

  /// `patience` is as in a RunResult, and `possible` are the clusters that could hold the job.
  void add(Time now, ClusterId cluster, std::string why, Time patience, std::span<const ClusterId> possible);

  /// Whether each of these clusters has been refusing the job for longer than its patience.
  [[nodiscard]] bool are_final(Time now, std::span<const ClusterId> possible) const;
  [[nodiscard]] std::vector<ClusterId> barred(Time now) const;
  /// The bar that ends first after `now`; null if there is none.
  [[nodiscard]] const Refusal* next_to_end(Time now) const;

 private:
  std::map<ClusterId, Refusal> refusals_;
};

}  // namespace fedsched
