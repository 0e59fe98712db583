#include "local/executors/kubernetes/pod_creator.hpp"

#include <utility>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "local/executors/kubernetes/own_pod.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr int kMostCreations = 16;

bool says(const std::string& text, std::string_view words) { return text.find(words) != std::string::npos; }

std::string take_first(std::deque<std::string>& queue) {
  std::string name = std::move(queue.front());
  queue.pop_front();
  return name;
}

/// Parses the list after `label` in a message such as "... requested: cpu=8,pods=1, used: cpu=1,pods=1,
/// limited: cpu=4,pods=9".
std::map<std::string, std::int64_t> amounts_after(const std::string& message, std::string_view label) {
  std::map<std::string, std::int64_t> amounts;
  const std::vector<std::string> words =
      split(message.substr(std::min(message.find(label), message.size())), " ");
  for (const std::string& entry : split(words.size() > 1 ? words[1] : "", ",")) {
    if (const std::vector<std::string> parts = split(entry, "="); parts.size() == 2)
      amounts[parts[0]] = parse_quantity(parts[1], 1000);
  }
  return amounts;
}

bool exceeds_whole_quota(const std::string& message) {
  try {
    const std::map<std::string, std::int64_t> limits = amounts_after(message, "limited: ");
    return std::ranges::any_of(amounts_after(message, "requested: "), [&](const auto& asked) {
      return limits.contains(asked.first) && asked.second > limits.at(asked.first);
    });
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

bool denies_all_pods(const ClientResponse& reply) {
  return reply.status == 404 || (reply.status == 403 && (says(reply.body, "cannot create resource") ||
                                                         says(reply.body, "is being terminated")));
}

PodCreator::PodCreator(Api& api, const PodSettings& settings, Absent absent)
    : api_(api), settings_(settings), absent_(std::move(absent)) {}

void PodCreator::create(const std::string& name, const RunRequest& request) {
  if (entries_.try_emplace(name, Entry{request}).second) fresh_.push_back(name);
}

void PodCreator::withdraw(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end() || (found->second.stage == Stage::kQueued && !found->second.may_exist)) {
    give_up(name, std::nullopt);
  } else {
    found->second.withdrawn = true;
  }
}

void PodCreator::give_up(const std::string& name, std::optional<RunResult> why) {
  entries_.erase(name);
  absent_(name, std::move(why));
}

Time PodCreator::wake_time() const {
  if (in_flight_ >= kMostCreations) return kNever;
  if (!fresh_.empty()) return 0;
  return retries_.empty() ? kNever : next_try_;
}

void PodCreator::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    const bool is_retry = fresh_.empty();
    const std::string name = take_first(is_retry ? retries_ : fresh_);
    if (!entries_.contains(name)) continue;
    if (is_retry) next_try_ = api_.now() + (kSecond / 2);
    send(name);
  }
}

void PodCreator::send(const std::string& name) {
  Entry& entry = entries_.at(name);
  const bool is_lookup = entry.exists || entry.withdrawn;
  entry.stage = Stage::kSent;
  ++in_flight_;
  // A misspelt field of a user's template is an error, and not ignored.
  const char* const options = entry.request.program().pod.empty() ? "" : "?fieldValidation=Strict";
  api_.send(is_lookup
                ? ClientRequest{"GET", api_.pod_path(name)}
                : ClientRequest{"POST", api_.pod_path() + options, pod_manifest(entry.request, settings_)},
            [this, name, is_lookup](const ClientResponse& reply) {
              --in_flight_;
              for (int more = 0; more < 2 && reply.ok() && !retries_.empty(); ++more)
                fresh_.push_back(take_first(retries_));
              if (reply.ok() && !is_lookup) denied_until_ = 0;
              const auto found = entries_.find(name);
              if (found == entries_.end()) return;
              is_lookup ? take_lookup(name, found->second, reply) : take_creation(name, found->second, reply);
            });
}

void PodCreator::take_creation(const std::string& name, Entry& entry, const ClientResponse& reply) {
  if (reply.ok()) {
    note_created(entry);
    return;
  }
  std::string why = describe_failure(reply);
  entry.may_exist |= reply.status == 0 || (reply.status >= 500 && !says(why, "failed calling webhook"));
  if (reply.status == 409 && says(reply.body, "AlreadyExists")) {
    entry.exists = entry.may_exist = true;
    entry.stage = Stage::kQueued;
    fresh_.push_back(name);
  } else if (reply.status == 403 && (says(why, "exceeded quota") || says(why, "status unknown for quota"))) {
    retry_later(name, entry, why, exceeds_whole_quota(why) ? Block::kOversize : Block::kQuota);
  } else if (denies_all_pods(reply)) {
    denial_ = why;
    denied_until_ = api_.now() + (60 * kSecond);
    retry_later(name, entry, std::move(why), Block::kAccess);
  } else if (reply.status == 400 || reply.status == 403 || reply.status == 413 || reply.status == 422) {
    give_up(name, RunResult{RunResult::Kind::kFailed, -1, "could not be created: " + why, 0});
  } else {
    retry_later(name, entry, std::move(why), Block::kTransient);
  }
}

void PodCreator::take_lookup(const std::string& name, Entry& entry, const ClientResponse& reply) {
  if (reply.status == 404) {
    give_up(name, std::nullopt);
    return;
  }
  std::optional<RunId> run;
  try {
    if (!reply.ok()) throw InputError(describe_failure(reply));
    run = run_of(Document::parse_json(reply.body, "the API server's answer"), settings_.owner);
  } catch (const InputError& failure) {
    retry_later(name, entry, failure.what(), Block::kTransient);
    return;
  }
  run == entry.request.id ? note_created(entry)
                          : give_up(name, lost_result("found its pod's name taken by another pod"));
}

void PodCreator::note_created(Entry& entry) {
  entry.exists = entry.may_exist = true;
  entry.stage = Stage::kCreated;
  entry.answered = api_.now();
  entry.blocked_reason.clear();
  entry.block = Block::kTransient;
}

void PodCreator::retry_later(const std::string& name, Entry& entry, std::string why, Block block) {
  if (entry.withdrawn && !entry.may_exist) {
    give_up(name, std::nullopt);
    return;
  }
  entry.stage = Stage::kQueued;
  entry.blocked_reason = std::move(why);
  entry.block = block;
  retries_.push_back(name);
  next_try_ = api_.now() + (kSecond / 2);
}

void PodCreator::review() {
  for (auto& [name, entry] : entries_) {
    if (entry.stage != Stage::kCreated || api_.now() < entry.answered + (10 * kSecond)) continue;
    entry.stage = Stage::kQueued;
    retries_.push_back(name);
  }
}

std::string PodCreator::blocked_reason(const std::string& name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() ? found->second.blocked_reason : "";
}

Time PodCreator::retry_timeout(const std::string& name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && found->second.block >= Block::kOversize ? 30 * kSecond : kNever;
}

bool PodCreator::may_exist(const std::string& name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && found->second.may_exist;
}

std::string PodCreator::blocker(bool in_use) const {
  const Time timeout = settings_.kubernetes.start_timeout;
  if (api_.now() < denied_until_) return "pods cannot be created: " + denial_;
  for (const auto& [name, entry] : entries_) {
    if (entry.block == Block::kQuota && in_use && api_.now() - entry.request.start < timeout)
      return "pods cannot be created: " + entry.blocked_reason;
  }
  return {};
}

}  // namespace fedsched::kubernetes
