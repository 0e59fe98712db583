#include "transport/kubernetes/watch.hpp"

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
/// This is half of a usual object, and nothing here reads it.
constexpr const char* kBulkyKey = "managedFields";
constexpr Time kProbePeriod = 10 * kSecond;
constexpr Time kRelistPeriod = 600 * kSecond;

/// After a store is restored from a backup, the server is behind the version that we have.
bool is_expiry(int status, std::string_view text) {
  return status == kGone || text.find("Too large resource version") != std::string_view::npos;
}

}  // namespace

Watch::Watch(Api& api, std::string path, Listener listener, std::vector<LogEvent>& events)
    : api_(api),
      path_(std::move(path)),
      kind_(path_.substr(path_.rfind('/') + 1)),
      listener_(std::move(listener)),
      events_(events) {}

void Watch::pump() {
  if (api_.now() < wake_time() || !api_.ready()) return;
  if (busy_) {
    send_probe();
    return;
  }
  if (!version_.empty() && api_.now() >= relist_at_) start_over();
  busy_ = true;
  version_.empty() ? send_list() : send_watch();
}

void Watch::send_list() {
  api_.send({"GET",
             fmt::format("{}?limit={}&continue={}", path_, kPageSize, percent_encoded(page_)),
             {},
             60 * kSecond},
            [this](const ClientResponse& reply) { take_page(reply); });
}

void Watch::send_watch() {
  partial_.clear();
  due_ = api_.now() + (kSecond / 2);
  probe_at_ = api_.now() + kProbePeriod;
  api_.send({"GET",
             fmt::format("{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}", path_,
                         kWatchSeconds, percent_encoded(version_)),
             {},
             (kWatchSeconds + 15) * kSecond,
             [this, epoch = epoch_](std::string_view piece) {
               if (epoch == epoch_) take_piece(piece);
             }},
            [this, epoch = epoch_](const ClientResponse& reply) {
              if (epoch == epoch_) end_watch(reply);
            });
}

// Unlike a watch, a list refuses a version that the server has not reached. This one asks for no object.
void Watch::send_probe() {
  probe_at_ = kNever;
  api_.send({"GET", fmt::format("{}?fieldSelector=metadata.name%3D-&resourceVersion={}", path_,
                                percent_encoded(version_))},
            [this, epoch = epoch_](const ClientResponse& reply) {
              if (epoch != epoch_ || reply.ok()) return;
              probe_at_ = busy_ ? api_.now() + kProbePeriod : kNever;
              if (is_expiry(reply.status, reply.body)) expire();
            });
}

void Watch::take_page(const ClientResponse& reply) {
  busy_ = false;
  if (reply.status == kGone && !page_.empty()) {
    expire();
    return;
  }
  try {
    if (!reply.ok()) throw InputError(describe_failure(reply));
    const Document list = Document::parse_json_without(kBulkyKey, reply.body, "the API server's list");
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
  relist_at_ = api_.now() + kRelistPeriod;
  recover();
}

void Watch::take_piece(std::string_view piece) {
  if (piece.empty()) recover();
  const std::uint64_t epoch = epoch_;
  for (std::size_t end = piece.find('\n'); end != std::string_view::npos && epoch == epoch_;
       end = piece.find('\n')) {
    const std::string line = std::exchange(partial_, {}).append(piece.substr(0, end));
    piece.remove_prefix(end + 1);
    try {
      if (!trim(line).empty())
        take_event(Document::parse_json_without(kBulkyKey, line, "the API server's event"));
    } catch (const InputError& failure) {
      fail(failure.what());
    }
  }
  if (epoch == epoch_) partial_ += piece;
}

void Watch::take_event(const Document& event) {
  const std::string type = event.at("type").text();
  const Document object = event.at("object");
  if (type == "ERROR") {
    const ClientResponse reply{static_cast<int>(to_number(object.text_at({"code"})).value_or(500)),
                               object.text_at({"message"})};
    is_expiry(reply.status, reply.body) ? expire() : fail(describe_failure(reply));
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
  probe_at_ = kNever;
  if (reply.ok()) return;
  is_expiry(reply.status, reply.body) ? expire() : fail(describe_failure(reply));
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
  ++epoch_;
  busy_ = false;
  probe_at_ = kNever;
  version_.clear();
  page_.clear();
  listed_.clear();
}

void Watch::expire() {
  events_.push_back({LogEvent::Level::kInfo, "watch_expired", {{"kind", kind_}}});
  start_over();
}

void Watch::fail(const std::string& why) {
  if (!version_.empty()) expire();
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
