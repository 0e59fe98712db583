#pragma once

#include <unordered_set>

#include "common/parse/document.hpp"
#include "common/storage/event_log.hpp"
#include "local/executors/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// Follows all objects of one kind: it lists them, watches from there, and lists again when the watch has
/// expired.
class Watch {
 public:
  struct Listener {
    /// For an object that is new or may have changed. An InputError skips it.
    std::function<void(const Document&)> put;
    /// By its UID, also for one that went while nothing was watching.
    std::function<void(const std::string&)> remove;
  };

  /// `kind` is such as "pods". The API and the events must outlive it.
  Watch(Api& api, std::string kind, Listener listener, std::vector<LogEvent>& events);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  /// Sends its next request if one is due.
  void pump();
  [[nodiscard]] Time wake_time() const { return busy_ ? kNever : due_; }

  /// Whether a list has ever been whole.
  [[nodiscard]] bool has_listed() const { return has_listed_; }
  /// Why it is behind; empty if it is not.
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

  /// To watch from; empty while it lists.
  std::string version_;
  /// During a list: its next page, and what it has had so far.
  std::string page_;
  std::unordered_set<std::string> listed_;
  std::unordered_set<std::string> known_;
  /// The start of an event.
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
