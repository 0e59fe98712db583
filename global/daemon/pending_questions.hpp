#pragma once

#include <functional>
#include <map>

#include "common/model/live_messages.hpp"

namespace fedsched {

/// PendingQuestions remembers who waits for each JobQuestion that has been sent to a cluster, such as a
/// request for logs, so that the daemon's loop never waits for an answer itself. Only the loop's thread may
/// call it, and the callbacks run on that thread.
class PendingQuestions {
 public:
  /// Is called with the answer, or with nothing if the cluster is or becomes disconnected.
  using Callback = std::function<void(std::optional<JobAnswer>)>;

  /// Returns the id that the question must be sent with.
  std::uint64_t add(ClusterId cluster, Callback callback);
  /// Passes an answer to its callback. An answer to a question that this cluster was not asked is ignored.
  void resolve(ClusterId cluster, JobAnswer answer);
  /// Tells all who wait for this cluster that no answer will come.
  void cancel_all(ClusterId cluster);

 private:
  std::map<ClusterId, std::map<std::uint64_t, Callback>> callbacks_;
  std::uint64_t last_id_ = 0;
};

}  // namespace fedsched
