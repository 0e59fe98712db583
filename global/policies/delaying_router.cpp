#include "global/policies/delaying_router.hpp"

#include <utility>

namespace fedsched {

void DelayingRouter::route(RoutingContext& context) {
  const RoutedJob* const first = context.turn().first();
  if (first == nullptr) return;
  if (context.now() >= delayed_until_ || context.federation_idle()) {
    const RoutedJob* const preferred = preferred_job(context);
    const RoutedJob& job = preferred != nullptr ? *preferred : *first;
    const auto [cluster, delay] = judge(job, context);
    const bool was_waiting = std::exchange(awaits_event_, !cluster && delay == 0);
    delayed_until_ = cluster ? 0 : context.now() + delay;
    if (cluster) {
      context.send(job, *cluster);
    } else if (delay > 0 || !was_waiting) {
      ++delays_;
    }
  }
  if (delayed_until_ > context.now()) context.wake_at(delayed_until_);
}

}  // namespace fedsched
