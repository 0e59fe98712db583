#pragma once

#include <unordered_set>

#include "common/parse/document.hpp"
#include "common/storage/event_log.hpp"
#include "local/executors/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// A Watch follows all Kubernetes objects of one kind, like an informer: it lists them, watches from there,
/// and lists again when the watch has expired.
class Watch {
 public:
  struct Listener {
    /// Called for an object that is new or may have changed. If it throws InputError, the object is skipped.
    std::function<void(const Document&)> put;
    /// Called with a deleted object's UID, also if the object went while nothing was watching.
    std::function<void(const std::string&)> remove;
  };

  /// `kind` is such as "pods". The API and the events must outlive it.
  Watch(Api& api, std::string kind, Listener listener, std::vector<LogEvent>& events);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  /// Sends its next request if one is due.
  void pump();
  [[nodiscard]] Time wake_time() const { return busy_ ? kNever : due_; }

  /// Whether a list has ever been read to its end.
  [[nodiscard]] bool has_listed() const { return has_listed_; }
  /// Why the watch is behind the server; empty if it is not.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void take_page(const ClientResponse& reply);
  void take_piece(std::string_view piece);
  void take_event(const Document& event);
  void end_watch(const ClientResponse& reply);
  void put(const Document& object);
  void start_over();
  void fail(const std::string& why);
  void recover();

  Api& api_;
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
  /// The rest of this watch is ignored.
  bool broken_ = false;
  Time due_ = 0;
  Time backoff_ = 0;
  std::string problem_;
};

}  // namespace fedsched::kubernetes
