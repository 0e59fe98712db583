#include "local/executors/kubernetes/pod_creator.hpp"

#include <utility>

#include "local/executors/kubernetes/own_pod.hpp"
#include "local/executors/kubernetes/pod_manifest.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr int kMostCreations = 16;

bool says(const std::string& text, std::string_view words) { return text.find(words) != std::string::npos; }

std::string take_first(std::deque<std::string>& line) {
  std::string name = std::move(line.front());
  line.pop_front();
  return name;
}

}  // namespace

PodCreator::PodCreator(Api& api, Cluster cluster, std::string owner, Absent absent)
    : api_(api), cluster_(std::move(cluster)), owner_(std::move(owner)), absent_(std::move(absent)) {}

void PodCreator::create(const std::string& name, const RunOrder& order) {
  if (entries_.try_emplace(name, Entry{order}).second) fresh_.push_back(name);
}

void PodCreator::withdraw(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end() || (found->second.stage == Stage::kInLine && !found->second.may_exist)) {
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
  if (under_way_ >= kMostCreations) return kNever;
  if (!fresh_.empty()) return 0;
  return held_.empty() ? kNever : next_try_;
}

void PodCreator::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    const bool is_retry = fresh_.empty();
    const std::string name = take_first(is_retry ? held_ : fresh_);
    if (!entries_.contains(name)) continue;
    if (is_retry) next_try_ = api_.now() + (kSecond / 2);
    send(name);
  }
}

void PodCreator::send(const std::string& name) {
  Entry& entry = entries_.at(name);
  const bool looks = entry.exists || entry.withdrawn;
  entry.stage = Stage::kSent;
  ++under_way_;
  // A misspelt field of a user's template is an error, and not ignored.
  const char* const options = entry.order.program().pod.empty() ? "" : "?fieldValidation=Strict";
  api_.send(looks
                ? WebRequest{"GET", api_.pod_path(name)}
                : WebRequest{"POST", api_.pod_path() + options, pod_manifest(entry.order, cluster_, owner_)},
            [this, name, looks](const WebReply& reply) {
              --under_way_;
              for (int more = 0; more < 2 && reply.ok() && !held_.empty(); ++more)
                fresh_.push_back(take_first(held_));
              const auto found = entries_.find(name);
              if (found == entries_.end()) return;
              looks ? take_lookup(name, found->second, reply) : take_creation(name, found->second, reply);
            });
}

void PodCreator::take_creation(const std::string& name, Entry& entry, const WebReply& reply) {
  if (reply.ok()) {
    note_created(entry);
    return;
  }
  std::string why = describe_failure(reply);
  entry.may_exist |= reply.status == 0 || reply.status >= 500;
  if (reply.status == 409 && says(reply.body, "AlreadyExists")) {
    entry.exists = entry.may_exist = true;
    entry.stage = Stage::kInLine;
    fresh_.push_back(name);
  } else if (reply.status == 403 && (says(why, "exceeded quota") || says(why, "status unknown for quota"))) {
    hold(name, entry, std::move(why), Block::kQuota);
  } else if (reply.status == 404 || says(why, "cannot create resource") || says(why, "is being terminated")) {
    hold(name, entry, std::move(why), Block::kAccess);
  } else if (reply.status == 400 || reply.status == 403 || reply.status == 413 || reply.status == 422) {
    give_up(name, RunResult{RunResult::Kind::kFailed, -1, "could not be created: " + why, 0});
  } else {
    hold(name, entry, std::move(why), Block::kPassing);
  }
}

void PodCreator::take_lookup(const std::string& name, Entry& entry, const WebReply& reply) {
  if (reply.status == 404) {
    give_up(name, std::nullopt);
    return;
  }
  std::optional<RunId> run;
  try {
    if (!reply.ok()) throw InputError(describe_failure(reply));
    run = run_of(Document::parse_json(reply.body, "the API server's answer"), owner_);
  } catch (const InputError& failure) {
    hold(name, entry, failure.what(), Block::kPassing);
    return;
  }
  run == entry.order.id ? note_created(entry)
                        : give_up(name, lost_result("found its pod's name taken by another pod"));
}

void PodCreator::note_created(Entry& entry) {
  entry.exists = entry.may_exist = true;
  entry.stage = Stage::kCreated;
  entry.answered = api_.now();
  entry.obstacle.clear();
  entry.block = Block::kPassing;
}

void PodCreator::hold(const std::string& name, Entry& entry, std::string why, Block block) {
  if (entry.withdrawn && !entry.may_exist) {
    give_up(name, std::nullopt);
    return;
  }
  entry.stage = Stage::kInLine;
  entry.obstacle = std::move(why);
  entry.block = block;
  held_.push_back(name);
  next_try_ = api_.now() + (kSecond / 2);
}

void PodCreator::review() {
  for (auto& [name, entry] : entries_) {
    if (entry.stage != Stage::kCreated || api_.now() < entry.answered + (10 * kSecond)) continue;
    entry.stage = Stage::kInLine;
    held_.push_back(name);
  }
}

std::string PodCreator::obstacle(const std::string& name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() ? found->second.obstacle : "";
}

std::string PodCreator::barrier(bool in_use) const {
  const Time timeout = cluster_.kubernetes.value_or(KubernetesCluster()).start_timeout;
  for (const auto& [name, entry] : entries_) {
    if (entry.block == Block::kAccess ||
        (entry.block == Block::kQuota && in_use && api_.now() - entry.order.start < timeout))
      return "pods cannot be created: " + entry.obstacle;
  }
  return {};
}

}  // namespace fedsched::kubernetes
