#include "local/executors/kubernetes/watch.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr int kGone = 410;
constexpr int kPageSize = 500;
/// A connection that has died in silence is noticed after this at the latest.
constexpr int kWatchSeconds = 120;

/// After a store is restored from a backup, the server is behind the version that we have.
bool is_expiry(int status, std::string_view text) {
  return status == kGone || text.find("Too large resource version") != std::string_view::npos;
}

}  // namespace

Watch::Watch(Api& api, std::string kind, Listener listener, std::vector<LogEvent>& events)
    : api_(api), kind_(std::move(kind)), listener_(std::move(listener)), events_(events) {}

void Watch::pump() {
  if (api_.now() < wake_time() || !api_.ready()) return;
  busy_ = true;
  if (version_.empty()) {
    api_.send({"GET",
               fmt::format("/api/v1/{}?limit={}&continue={}", kind_, kPageSize, percent_encoded(page_)),
               {},
               60 * kSecond},
              [this](const ClientResponse& reply) { take_page(reply); });
    return;
  }
  partial_.clear();
  broken_ = false;
  due_ = api_.now() + (kSecond / 2);
  api_.send(
      {"GET",
       fmt::format("/api/v1/{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                   kind_, kWatchSeconds, percent_encoded(version_)),
       {},
       (kWatchSeconds + 15) * kSecond,
       [this](std::string_view piece) { take_piece(piece); }},
      [this](const ClientResponse& reply) { end_watch(reply); });
}

void Watch::take_page(const ClientResponse& reply) {
  busy_ = false;
  if (reply.status == kGone && !page_.empty()) {
    start_over();
    return;
  }
  try {
    if (!reply.ok()) throw InputError(describe_failure(reply));
    const Document list = Document::parse_json(reply.body, "the API server's list");
    const std::string version = list.at("metadata").at("resourceVersion").text();
    for (const Document& object : list.items_at({"items"})) {
      listed_.insert(object.text_at({"metadata", "uid"}));
      put(object);
    }
    page_ = list.text_at({"metadata", "continue"});
    if (!page_.empty()) return;
    version_ = version;
  } catch (const InputError& failure) {
    fail(failure.what());
    return;
  }
  for (const std::string& uid : known_) {
    if (!listed_.contains(uid)) listener_.remove(uid);
  }
  known_ = std::exchange(listed_, {});
  has_listed_ = true;
  recover();
}

void Watch::take_piece(std::string_view piece) {
  if (piece.empty()) recover();
  for (std::size_t end = piece.find('\n'); end != std::string_view::npos && !broken_;
       end = piece.find('\n')) {
    const std::string line = std::exchange(partial_, {}).append(piece.substr(0, end));
    piece.remove_prefix(end + 1);
    try {
      if (!trim(line).empty()) take_event(Document::parse_json(line, "the API server's event"));
    } catch (const InputError& failure) {
      start_over();
      fail(failure.what());
    }
  }
  if (!broken_) partial_ += piece;
}

void Watch::take_event(const Document& event) {
  const std::string type = event.at("type").text();
  const Document object = event.at("object");
  if (type == "ERROR") {
    broken_ = true;
    const ClientResponse reply{static_cast<int>(to_number(object.text_at({"code"})).value_or(500)),
                               object.text_at({"message"})};
    is_expiry(reply.status, reply.body) ? start_over() : fail(describe_failure(reply));
    return;
  }
  version_ = object.at("metadata").at("resourceVersion").text();
  if (type == "BOOKMARK") return;
  put(object);
  if (const std::string uid = object.text_at({"metadata", "uid"}); type == "DELETED" && known_.erase(uid) > 0)
    listener_.remove(uid);
}

void Watch::end_watch(const ClientResponse& reply) {
  busy_ = false;
  if (reply.ok() || broken_) return;
  is_expiry(reply.status, reply.body) ? start_over() : fail(describe_failure(reply));
}

void Watch::put(const Document& object) {
  known_.insert(object.text_at({"metadata", "uid"}));
  try {
    listener_.put(object);
  } catch (const InputError& failure) {
    events_.push_back(
        {LogEvent::Level::kWarning,
         "object_skipped",
         {{"kind", kind_}, {"name", object.text_at({"metadata", "name"})}, {"reason", failure.what()}}});
  }
}

void Watch::start_over() {
  events_.push_back({LogEvent::Level::kInfo, "watch_expired", {{"kind", kind_}}});
  version_.clear();
  page_.clear();
  listed_.clear();
  broken_ = true;
}

void Watch::fail(const std::string& why) {
  backoff_ = std::clamp<Time>(2 * backoff_, kSecond / 4, 5 * kSecond);
  due_ = api_.now() + backoff_;
  if (problem_.empty())
    events_.push_back({LogEvent::Level::kWarning, "watch_failed", {{"kind", kind_}, {"reason", why}}});
  problem_ = fmt::format("its {} cannot be followed: {}", kind_, why);
}

void Watch::recover() {
  if (!std::exchange(problem_, {}).empty())
    events_.push_back({LogEvent::Level::kInfo, "watch_resumed", {{"kind", kind_}}});
  backoff_ = 0;
}

}  // namespace fedsched::kubernetes
