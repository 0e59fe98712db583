#include "local/executors/kubernetes/pod_creator.hpp"

#include <utility>

#include "common/base/text.hpp"
#include "local/executors/kubernetes/own_pod.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr int kMostCreations = 16;

std::string take_first(std::deque<std::string>& queue) {
  std::string key = std::move(queue.front());
  queue.pop_front();
  return key;
}

ClientRequest creation_of(const PodPlan& plan, const PodSettings& settings) {
  // A misspelt field of a user's template is an error, and not ignored.
  const char* const validation = plan.request.program().pod.empty() ? "Ignore" : "Strict";
  // The watch brings the pod, so the reply need only be a row of a table.
  return {.method = "POST",
          .path = path_of(plan.kube_namespace, "pods") + "?includeObject=None&fieldValidation=" + validation,
          .body = pod_manifest(plan, settings),
          .headers = {"Accept: application/json;as=Table;g=meta.k8s.io;v=v1, application/json"}};
}

}  // namespace

PodCreator::PodCreator(Api& api, const PodSettings& settings, Absent absent)
    : api_(api), settings_(settings), absent_(std::move(absent)) {}

void PodCreator::create(PodPlan plan) {
  const std::string key = key_of(plan.kube_namespace, plan.name);
  if (entries_.try_emplace(key, Entry{std::move(plan)}).second) fresh_.push_back(key);
}

void PodCreator::withdraw(const std::string& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end() || (found->second.stage == Stage::kQueued && !found->second.may_exist)) {
    give_up(key, std::nullopt);
  } else {
    found->second.withdrawn = true;
  }
}

void PodCreator::give_up(const std::string& key, std::optional<RunResult> why) {
  entries_.erase(key);
  absent_(key, std::move(why));
}

Time PodCreator::wake_time() const {
  if (in_flight_ >= kMostCreations) return kNever;
  if (!fresh_.empty()) return 0;
  return retries_.empty() ? kNever : next_try_;
}

void PodCreator::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    const bool is_retry = fresh_.empty();
    const std::string key = take_first(is_retry ? retries_ : fresh_);
    if (!entries_.contains(key)) continue;
    if (is_retry) next_try_ = api_.now() + (kSecond / 2);
    send(key);
  }
}

void PodCreator::send(const std::string& key) {
  Entry& entry = entries_.at(key);
  const bool is_lookup = entry.exists || entry.withdrawn;
  entry.stage = Stage::kSent;
  ++in_flight_;
  api_.send(is_lookup ? ClientRequest{"GET", path_of(entry.plan.kube_namespace, "pods", entry.plan.name)}
                      : creation_of(entry.plan, settings_),
            [this, key, is_lookup](const ClientResponse& reply) {
              --in_flight_;
              for (int more = 0; more < 2 && reply.ok() && !retries_.empty(); ++more)
                fresh_.push_back(take_first(retries_));
              if (reply.ok() && !is_lookup) denied_until_ = 0;
              const auto found = entries_.find(key);
              if (found == entries_.end()) return;
              is_lookup ? take_lookup(key, found->second, reply) : take_creation(key, found->second, reply);
            });
}

void PodCreator::take_creation(const std::string& key, Entry& entry, const ClientResponse& reply) {
  if (reply.ok()) {
    note_created(entry);
    return;
  }
  std::string why = describe_failure(reply);
  entry.may_exist |= reply.status == 0 || (reply.status >= 500 && !says(why, "failed calling webhook"));
  if (reply.status == 409 && says(reply.body, "AlreadyExists")) {
    entry.exists = entry.may_exist = true;
    entry.stage = Stage::kQueued;
    fresh_.push_back(key);
    return;
  }
  const RunRequest& request = entry.plan.request;
  CreateRefusal refusal = classify_refusal(reply, request);
  if (refusal == CreateRefusal::kMissingPriorityClass) {
    // A class that the hub has turned into the job's priority need not exist in every cluster.
    if (request.spec->job.priority != 0 && std::exchange(entry.plan.has_priority_class, false)) {
      entry.stage = Stage::kQueued;
      fresh_.push_back(key);
      return;
    }
    refusal = CreateRefusal::kMissing;
  }
  if (refusal == CreateRefusal::kAccess) {
    denial_ = why;
    denied_until_ = api_.now() + (60 * kSecond);
  }
  if (refusal == CreateRefusal::kInvalid || (refusal == CreateRefusal::kMissing && request.is_committed)) {
    give_up(key, RunResult{RunResult::Kind::kFailed, -1, "could not be created: " + why, 0});
  } else {
    retry_later(key, entry, std::move(why), refusal);
  }
}

void PodCreator::take_lookup(const std::string& key, Entry& entry, const ClientResponse& reply) {
  if (reply.status == 404) {
    give_up(key, std::nullopt);
    return;
  }
  std::optional<RunId> run;
  try {
    if (!reply.ok()) throw InputError(describe_failure(reply));
    run = run_of(Document::parse_json(reply.body, "the API server's answer"), settings_.owner);
  } catch (const InputError& failure) {
    retry_later(key, entry, failure.what(), CreateRefusal::kTransient);
    return;
  }
  run == entry.plan.request.id ? note_created(entry)
                               : give_up(key, lost_result("found its pod's name taken by another pod"));
}

void PodCreator::note_created(Entry& entry) {
  entry.exists = entry.may_exist = true;
  entry.stage = Stage::kCreated;
  entry.answered = api_.now();
  entry.blocked_reason.clear();
  entry.refusal = CreateRefusal::kTransient;
}

void PodCreator::retry_later(const std::string& key, Entry& entry, std::string why, CreateRefusal refusal) {
  if (entry.withdrawn && !entry.may_exist) {
    give_up(key, std::nullopt);
    return;
  }
  entry.stage = Stage::kQueued;
  entry.blocked_reason = std::move(why);
  entry.refusal = refusal;
  retries_.push_back(key);
  next_try_ = api_.now() + (kSecond / 2);
}

void PodCreator::review() {
  for (auto& [key, entry] : entries_) {
    if (entry.stage != Stage::kCreated || api_.now() < entry.answered + (10 * kSecond)) continue;
    entry.stage = Stage::kQueued;
    retries_.push_back(key);
  }
}

std::string PodCreator::blocked_reason(const std::string& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second.blocked_reason : "";
}

CreateRefusal PodCreator::refusal(const std::string& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second.refusal : CreateRefusal::kTransient;
}

bool PodCreator::may_exist(const std::string& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() && found->second.may_exist;
}

std::string PodCreator::blocker(bool in_use) const {
  const Time timeout = settings_.kubernetes.start_timeout;
  if (settings_.kubernetes.namespaces.size() > 1) return {};
  if (api_.now() < denied_until_) return "pods cannot be created: " + denial_;
  for (const auto& [key, entry] : entries_) {
    if (entry.refusal == CreateRefusal::kQuota && in_use && api_.now() - entry.plan.request.start < timeout)
      return "pods cannot be created: " + entry.blocked_reason;
  }
  return {};
}

}  // namespace fedsched::kubernetes
