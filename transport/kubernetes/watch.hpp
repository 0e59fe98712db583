#pragma once

#include <unordered_set>

#include "common/parse/document.hpp"
#include "common/storage/event_log.hpp"
#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// A Watch follows all Kubernetes objects of one kind, like an informer: it lists them, watches from there,
/// and lists again when the watch has expired.
///
/// A server whose store was restored from a backup accepts a watch from a version that it has not reached,
/// and stays silent. So a Watch also lists again after any failure, when a probe finds the server behind it,
/// and every few minutes.
class Watch {
 public:
  struct Listener {
    /// Called for an object that is new or may have changed. If it throws InputError, the object is skipped.
    std::function<void(const Document&)> put;
    /// Called with a deleted object's UID, also if the object went while nothing was watching.
    std::function<void(const std::string&)> remove;
  };

  /// `path` is the collection's, such as "/api/v1/pods". The API and the events must outlive it.
  Watch(Api& api, std::string path, Listener listener, std::vector<LogEvent>& events);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  /// Sends its next request if one is due.
  void pump();
  [[nodiscard]] Time wake_time() const { return busy_ ? probe_at_ : due_; }

  /// Whether a list has ever been read to its end.
  [[nodiscard]] bool has_listed() const { return has_listed_; }
  /// Why the watch is behind the server; empty if it is not.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void send_list();
  void send_watch();
  void send_probe();
  void take_page(const ClientResponse& reply);
  void take_piece(std::string_view piece);
  void take_event(const Document& event);
  void end_watch(const ClientResponse& reply);
  void put(const Document& object);
  /// Lists again, and ignores the rest of the open watch.
  void start_over();
  void expire();
  void fail(const std::string& why);
  void recover();

  Api& api_;
  std::string path_;
  /// Such as "pods".
  std::string kind_;
  Listener listener_;
  std::vector<LogEvent>& events_;

  /// The resource version to watch from; empty during a list.
  std::string version_;
  /// During a list: the token of the next page, and the UIDs listed so far.
  std::string page_;
  std::unordered_set<std::string> listed_;
  std::unordered_set<std::string> known_;
  /// The start of an event whose line has not arrived whole.
  std::string partial_;

  bool busy_ = false;
  bool has_listed_ = false;
  /// Counts the fresh starts. Replies to the requests of an earlier one are ignored.
  std::uint64_t epoch_ = 0;
  /// When to probe the open watch; kNever without one, and during a probe.
  Time probe_at_ = kNever;
  Time relist_at_ = kNever;
  Time due_ = 0;
  Time backoff_ = 0;
  std::string problem_;
};

}  // namespace fedsched::kubernetes
