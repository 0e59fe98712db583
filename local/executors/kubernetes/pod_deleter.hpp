#pragma once

#include <deque>

#include "common/kubernetes/objects.hpp"
#include "local/executors/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// A PodDeleter deletes pods, and retries until the server has agreed. Each request names the pod's UID, so
/// it never hits another pod of the same name.
class PodDeleter {
 public:
  /// The API must outlive it.
  explicit PodDeleter(Api& api) : api_(api) {}
  PodDeleter(const PodDeleter&) = delete;
  PodDeleter& operator=(const PodDeleter&) = delete;

  /// Queues a deletion with the pod's own grace period. One with `grace_seconds` goes to the front of the
  /// queue.
  void remove(const Pod& pod, std::optional<int> grace_seconds = std::nullopt);

  void pump();
  [[nodiscard]] Time wake_time() const;
  /// Why the last deletion failed; empty if it did not.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  Api& api_;
  std::deque<ClientRequest> queue_;
  int in_flight_ = 0;
  Time not_before_ = 0;
  std::string problem_;
};

}  // namespace fedsched::kubernetes
