#pragma once

#include <map>

#include "local/executors/kubernetes/own_pod.hpp"
#include "local/executors/run_folder.hpp"
#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// PodLogs copies pods' logs into a RunFolder, so that they outlast the pods. A log that cannot be read gets
/// a line that says why.
class PodLogs {
 public:
  /// The API and the folder must outlive it. Of each container's log, the first `limit` bytes are kept, and a
  /// little of the end.
  PodLogs(Api& api, const RunFolder& folder, std::int64_t limit)
      : api_(api), folder_(folder), limit_(limit) {}
  PodLogs(const PodLogs&) = delete;
  PodLogs& operator=(const PodLogs&) = delete;

  /// Queues a copy of the pod's logs. Afterwards it calls `then`, if set, whether or not the copy has worked.
  void copy(const OwnPod& own, std::function<void()> then);
  [[nodiscard]] bool is_copying(const Attempt& attempt) const { return unfinished_.contains(attempt); }
  /// Whether a running attempt's logs are due for another copy. Each copy is whole, so long logs are copied
  /// seldom.
  [[nodiscard]] bool is_stale(const Attempt& attempt) const;

  void pump();
  [[nodiscard]] Time wake_time() const;

 private:
  struct Copy {
    RunId run;
    /// The URL path of its pod.
    std::string pod;
    std::vector<Container> containers;
    std::function<void()> then;
    std::size_t next = 0;
    int failures = 0;
    /// The start of a log that is beyond the limit, while its end is fetched.
    std::string head = {};
  };

  /// Goes on to the next container that has a log, or ends the copy.
  void advance(Copy copy);
  void take(Copy copy, const ClientResponse& reply);
  void save(const Copy& copy, std::string_view text, bool replaces) const;

  Api& api_;
  const RunFolder& folder_;
  std::int64_t limit_;
  /// The waiting copies, by when they may be tried.
  std::multimap<Time, Copy> queue_;
  /// The pods with a request under way, each with its later copies. Those wait, so that an earlier copy
  /// cannot overwrite them.
  std::map<std::string, std::vector<Copy>> in_flight_;
  std::map<Attempt, std::int64_t> unfinished_;
  std::map<Attempt, Time> fresh_until_;
};

}  // namespace fedsched::kubernetes
