#pragma once

#include <deque>

#include "common/kubernetes/objects.hpp"
#include "local/executors/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// Deletes pods, and tries again until the server has agreed. It never hits another pod of the same name.
class PodDeleter {
 public:
  /// The API must outlive it.
  explicit PodDeleter(Api& api) : api_(api) {}
  PodDeleter(const PodDeleter&) = delete;
  PodDeleter& operator=(const PodDeleter&) = delete;

  /// Without `grace_seconds`, the pod's own count. With them it goes before the others.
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
