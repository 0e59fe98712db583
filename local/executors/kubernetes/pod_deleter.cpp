#include "local/executors/kubernetes/pod_deleter.hpp"

#include <nlohmann/json.hpp>

namespace fedsched::kubernetes {

void PodDeleter::remove(const Pod& pod, std::optional<int> grace_seconds) {
  nlohmann::json options = {
      {"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", {{"uid", pod.uid}}}};
  if (grace_seconds) options["gracePeriodSeconds"] = *grace_seconds;
  queue_.insert(grace_seconds ? queue_.begin() : queue_.end(),
                {"DELETE", api_.pod_path(pod.name), options.dump()});
}

Time PodDeleter::wake_time() const {
  constexpr int kMostDeletions = 8;
  return queue_.empty() || in_flight_ >= kMostDeletions ? kNever : not_before_;
}

void PodDeleter::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    const ClientRequest request = std::move(queue_.front());
    queue_.pop_front();
    ++in_flight_;
    api_.send(request, [this, request](const ClientResponse& reply) {
      --in_flight_;
      problem_.clear();
      // 409 means that the name is now another pod's.
      if (reply.ok() || reply.status == 404 || reply.status == 409) return;
      problem_ = "pods cannot be deleted: " + describe_failure(reply);
      not_before_ = api_.now() + kSecond;
      queue_.push_back(request);
    });
  }
}

}  // namespace fedsched::kubernetes
