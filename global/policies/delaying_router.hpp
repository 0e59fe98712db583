#pragma once

#include "global/router.hpp"

namespace fedsched {

/// A DelayingRouter decides on one held job at a time: it sends that job, or delays it and the queue behind
/// it. A delay ends early once the federation is idle.
class DelayingRouter : public Router {
 public:
  void route(RoutingContext& context) final;
  void count(Counts& counts) const final { counts[Count::kDelays] += delays_; }

 protected:
  struct Verdict {
    /// An eligible cluster, or nothing for a delay.
    std::optional<ClusterId> cluster;
    /// How long the delay lasts. With 0 it lasts until something happens.
    Time delay = 0;
  };

 private:
  /// The job to decide on in place of the first, or null.
  [[nodiscard]] virtual const RoutedJob* preferred_job(const RoutingContext& /*context*/) const {
    return nullptr;
  }
  virtual Verdict judge(const RoutedJob& job, RoutingContext& context) = 0;

  Time delayed_until_ = 0;
  /// Whether the last verdict was a delay of 0. A run of those counts as one delay.
  bool awaits_event_ = false;
  std::int64_t delays_ = 0;
};

}  // namespace fedsched
