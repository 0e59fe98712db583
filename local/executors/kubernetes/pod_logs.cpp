#include "local/executors/kubernetes/pod_logs.hpp"

#include <fmt/format.h>

#include <fstream>
#include <utility>

#include "common/base/text.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr std::size_t kMostCopies = 8;

}  // namespace

void PodLogs::copy(const OwnPod& own, std::function<void()> then) {
  ++unfinished_[own.run.attempt];
  advance({own.run, path_of(own.pod.kube_namespace, "pods", own.pod.name), own.status.containers,
           std::move(then)});
}

void PodLogs::advance(Copy copy) {
  while (copy.next < copy.containers.size() && !copy.containers[copy.next].has_started) ++copy.next;
  if (copy.next < copy.containers.size()) {
    queue_.emplace(0, std::move(copy));
    return;
  }
  if (--unfinished_[copy.run.attempt] == 0) unfinished_.erase(copy.run.attempt);
  if (copy.then) copy.then();
}

bool PodLogs::is_stale(const Attempt& attempt) const {
  const auto fresh = fresh_until_.find(attempt);
  return !is_copying(attempt) && (fresh == fresh_until_.end() || api_.now() >= fresh->second);
}

Time PodLogs::wake_time() const {
  return queue_.empty() || in_flight_.size() >= kMostCopies ? kNever : queue_.begin()->first;
}

void PodLogs::pump() {
  while (api_.now() >= wake_time() && api_.ready()) {
    Copy copy = std::move(queue_.extract(queue_.begin()).mapped());
    if (const auto [others, is_first] = in_flight_.try_emplace(copy.pod); !is_first) {
      others->second.push_back(std::move(copy));
      continue;
    }
    const std::string part = copy.head.empty()
                                 ? fmt::format("limitBytes={}", std::max<std::int64_t>(limit_, 1))
                                 : "tailLines=200&limitBytes=65536";
    const std::string path = fmt::format("{}/log?container={}&{}", copy.pod,
                                         percent_encoded(copy.containers[copy.next].name), part);
    api_.send({"GET", path, {}, 15 * kSecond},
              [this, copy](const ClientResponse& reply) { take(copy, reply); });
  }
}

void PodLogs::take(Copy copy, const ClientResponse& reply) {
  // A kubelet that restarts has half a minute. Nobody waits as long for a running pod's log.
  const int most_failures = copy.then ? 5 : 0;
  const auto waiting = in_flight_.extract(copy.pod);
  for (Copy& later : waiting.mapped()) queue_.emplace(0, std::move(later));
  const bool is_transient =
      reply.status == 0 || reply.status == 401 || reply.status == 429 || reply.status >= 500;
  if (is_transient && copy.failures < most_failures) {
    const Time due = api_.now() + (kSecond << copy.failures);
    copy.failures += reply.status == 429 ? 0 : 1;
    queue_.emplace(due, std::move(copy));
    return;
  }
  if (reply.ok() && copy.head.empty() && std::ssize(reply.body) >= limit_) {
    copy.head = reply.body + "\n[fedsched: the log is beyond its limit]\n";
    if (copy.then) {
      queue_.emplace(0, std::move(copy));
      return;
    }
    save(copy, std::exchange(copy.head, {}), true);
  } else {
    const bool has_text = reply.ok() || !copy.head.empty();
    save(copy,
         std::exchange(copy.head, {}) +
             (reply.ok()
                  ? reply.body
                  : fmt::format("[fedsched: the log could not be read: {}]\n", describe_failure(reply))),
         has_text);
  }
  const Time now = api_.now();
  std::erase_if(fresh_until_, [&](const auto& entry) { return entry.second < now; });
  Time& fresh = fresh_until_[copy.run.attempt];
  fresh = std::min(std::max(fresh, now + (kSecond / 4)) + (std::ssize(reply.body) * kSecond / kMebibyte),
                   now + (30 * kSecond));
  ++copy.next;
  copy.failures = 0;
  advance(std::move(copy));
}

// On a full disk the log is lost, and the job goes on. Logs are not synced, since the agent's loop saves one
// for each container.
void PodLogs::save(const Copy& copy, std::string_view text, bool replaces) const {
  namespace fs = std::filesystem;
  const fs::path file =
      folder_.file(copy.run, copy.next == 0 ? ".log" : fmt::format(".{}.log", copy.next).c_str());
  const fs::path draft = file.string() + ".part";
  std::error_code ignored;
  if (!replaces && fs::exists(file, ignored)) return;
  fs::create_directories(file.parent_path(), ignored);
  std::ofstream out(draft, std::ios::binary);
  if (copy.containers.size() > 1) out << "[container " << copy.containers[copy.next].name << "]\n";
  if (out << text << std::flush) fs::rename(draft, file, ignored);
  fs::remove(draft, ignored);
}

}  // namespace fedsched::kubernetes
