#include "local/executors/kubernetes/pod_deleter.hpp"

#include <nlohmann/json.hpp>

namespace fedsched::kubernetes {

void PodReaper::remove(const Pod& pod, std::optional<int> grace_seconds) {
  nlohmann::json options = {
      {"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", {{"uid", pod.uid}}}};
  if (grace_seconds) options["gracePeriodSeconds"] = *grace_seconds;
  line_.insert(grace_seconds ? line_.begin() : line_.end(),
               {"DELETE", api_.pod_path(pod.name), options.dump()});
}

Time PodReaper::wake_time() const {
  constexpr int kMostDeletions = 8;
  return line_.empty() || under_way_ >= kMostDeletions ? kNever : not_before_;
}

void PodReaper::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    const ClientRequest request = std::move(line_.front());
    line_.pop_front();
    ++under_way_;
    api_.send(request, [this, request](const ClientResponse& reply) {
      --under_way_;
      problem_.clear();
      // 409 means that the name is now another pod's.
      if (reply.ok() || reply.status == 404 || reply.status == 409) return;
      problem_ = "pods cannot be deleted: " + describe_failure(reply);
      not_before_ = api_.now() + kSecond;
      line_.push_back(request);
    });
  }
}

}  // namespace fedsched::kubernetes
