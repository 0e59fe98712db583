#pragma once

#include <deque>

#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// RetriedRequests send requests whose answers nobody waits for, such as deletions: a few at a time, and
/// again after a failure.
class RetriedRequests {
 public:
  /// What happens to a request that the server forbids, or finds invalid.
  enum class IfForbidden : std::uint8_t { kRetry, kDrop };

  /// `failure` begins the text of a `problem`. The API must outlive this object.
  RetriedRequests(Api& api, std::string failure, IfForbidden if_forbidden)
      : api_(api), failure_(std::move(failure)), if_forbidden_(if_forbidden) {}

  void add(ClientRequest request) { queue_.push_back(std::move(request)); }
  void add_first(ClientRequest request) { queue_.push_front(std::move(request)); }

  /// Sends what is due.
  void pump();
  [[nodiscard]] Time wake_time() const;
  /// Why the last request failed; empty if it did not.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  Api& api_;
  std::string failure_;
  IfForbidden if_forbidden_;
  std::deque<ClientRequest> queue_;
  int in_flight_ = 0;
  Time not_before_ = 0;
  std::string problem_;
};

}  // namespace fedsched::kubernetes
