#pragma once

#include <deque>

#include "local/executors/kubernetes/create_refusal.hpp"
#include "local/executors/kubernetes/pod_manifest.hpp"
#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// A PodCreator creates each run's pod, and follows it until the watch has seen it.
///
/// A pod that the server cannot take just now waits in a retry queue. One is retried at a time, and each
/// success lets two more follow, so a full quota or an outage costs few requests.
class PodCreator {
 public:
  /// Called for a pod that does not exist and will not. The result says why; without one, the pod was
  /// withdrawn or deleted.
  using Absent = std::function<void(const std::string& key, std::optional<RunResult>)>;

  /// The API and the settings must outlive it.
  PodCreator(Api& api, const PodSettings& settings, Absent absent);
  PodCreator(const PodCreator&) = delete;
  PodCreator& operator=(const PodCreator&) = delete;

  // A pod's `key` is from `key_of`.

  void create(PodPlan plan);
  /// Stops trying to create the pod. If the pod turns out not to exist, `absent` is called.
  void withdraw(const std::string& key);
  void forget(const std::string& key) { entries_.erase(key); }

  /// Sends the requests that are due.
  void pump();
  [[nodiscard]] Time wake_time() const;
  /// Looks up the created pods that the watch is slow to see. Call it about twice a second.
  void review();

  /// Why the pod has not been created; empty if nothing has gone wrong.
  [[nodiscard]] std::string blocked_reason(const std::string& key) const;
  [[nodiscard]] CreateRefusal refusal(const std::string& key) const;
  [[nodiscard]] bool may_exist(const std::string& key) const;
  /// Why no more pods should be requested for now; empty if they may. A full quota counts only if it is
  /// `in_use` by pods of ours, which will end, and only for the start timeout. In a cluster that serves
  /// several namespaces, no one of them holds up the others.
  [[nodiscard]] std::string blocker(bool in_use) const;

 private:
  enum class Stage : std::uint8_t { kQueued, kSent, kCreated };

  struct Entry {
    PodPlan plan;
    Stage stage = Stage::kQueued;
    /// The server has said that the pod exists.
    bool exists = false;
    /// The pod exists, or a create may have got through without an answer.
    bool may_exist = false;
    bool withdrawn = false;
    Time answered = 0;
    std::string blocked_reason = {};
    CreateRefusal refusal = CreateRefusal::kTransient;
  };

  void send(const std::string& key);
  void take_creation(const std::string& key, Entry& entry, const ClientResponse& reply);
  void take_lookup(const std::string& key, Entry& entry, const ClientResponse& reply);
  void note_created(Entry& entry);
  void retry_later(const std::string& key, Entry& entry, std::string why, CreateRefusal refusal);
  void give_up(const std::string& key, std::optional<RunResult> why);

  Api& api_;
  const PodSettings& settings_;
  Absent absent_;
  std::map<std::string, Entry> entries_;
  /// The keys to send at once, and those to retry. Both queues may hold keys that have been forgotten.
  std::deque<std::string> fresh_;
  std::deque<std::string> retries_;
  Time next_try_ = 0;
  int in_flight_ = 0;
  /// The server's last refusal to create any pod at all, which stands for a while after its job has gone.
  std::string denial_;
  Time denied_until_ = 0;
};

}  // namespace fedsched::kubernetes
