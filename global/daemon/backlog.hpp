#pragma once

#include <deque>
#include <map>
#include <optional>

#include "global/daemon/job_store.hpp"

namespace fedsched {

/// Keeps a long queue out of memory. The global agent gets a window of the unstarted jobs, and the rest wait
/// here as ids. Each priority and queue has a few in the window even when it is full, so the rules between
/// them hold.
class Backlog {
 public:
  explicit Backlog(std::size_t window) : window_(window) {}

  /// Whether a new job may go straight to the agent.
  [[nodiscard]] bool admits(const JobRecord& job) const;
  void push(const JobRecord& job) { waiting_[class_of(job)].push_back(job.id); }
  /// The next that may go. It may have been cancelled since.
  std::optional<JobId> pop();
  /// An unstarted job has come to the agent or, with -1, is no longer one of those.
  void count(const JobRecord& job, std::int64_t change);

 private:
  using Class = std::pair<Tier, std::string>;

  static Class class_of(const JobRecord& job) { return {priority_tier(job.priority), job.queue}; }
  [[nodiscard]] std::int64_t admitted(const Class& key) const;
  [[nodiscard]] bool has_room(std::int64_t of_its_class) const;

  std::size_t window_;
  std::map<Class, std::deque<JobId>> waiting_;
  std::map<Class, std::int64_t> admitted_;
  std::int64_t total_ = 0;
};

}  // namespace fedsched
