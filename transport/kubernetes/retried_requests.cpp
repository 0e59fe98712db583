#include "transport/kubernetes/retried_requests.hpp"

namespace fedsched::kubernetes {

Time RetriedRequests::wake_time() const {
  constexpr int kMostInFlight = 8;
  return queue_.empty() || in_flight_ >= kMostInFlight ? kNever : not_before_;
}

void RetriedRequests::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    const ClientRequest request = std::move(queue_.front());
    queue_.pop_front();
    ++in_flight_;
    api_.send(request, [this, request](const ClientResponse& reply) {
      --in_flight_;
      problem_.clear();
      // 409 means that the object exists already, or that the name of one to delete is now another's.
      if (reply.ok() || reply.status == 404 || reply.status == 409) return;
      problem_ = failure_ + ": " + describe_failure(reply);
      const bool is_final = reply.status == 400 || reply.status == 403 || reply.status == 422;
      if (is_final && if_forbidden_ == IfForbidden::kDrop) return;
      not_before_ = api_.now() + kSecond;
      queue_.push_back(request);
    });
  }
}

}  // namespace fedsched::kubernetes
