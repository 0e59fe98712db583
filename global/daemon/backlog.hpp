#pragma once

#include <deque>
#include <map>
#include <optional>

#include "global/daemon/job_store.hpp"

namespace fedsched {

/// A Backlog keeps a long queue out of memory. The GlobalAgent gets only a window of the unstarted jobs, and
/// the rest wait here as ids. Each pair of a priority and a queue may have a few jobs in the window even when
/// that is full, so priorities and fair share still hold. Only the daemon's loop thread may call it.
class Backlog {
 public:
  explicit Backlog(std::size_t window) : window_(window) {}

  /// Whether a new job may go straight to the agent.
  [[nodiscard]] bool admits(const JobRecord& job) const;
  void push(const JobRecord& job) { waiting_[class_of(job)].push_back(job.id); }
  /// Removes and returns the next job that has room in the window. The job may have been cancelled since its
  /// `push`.
  std::optional<JobId> pop();
  /// Counts a job into the window with +1, or out of it with -1 when it starts or ends.
  void count(const JobRecord& job, std::int64_t change);

 private:
  using Class = std::pair<Tier, std::string>;

  static Class class_of(const JobRecord& job) { return {priority_tier(job.priority), job.queue}; }
  [[nodiscard]] std::int64_t admitted(const Class& key) const;
  [[nodiscard]] bool has_room(std::int64_t admitted_of_class) const;

  std::size_t window_;
  std::map<Class, std::deque<JobId>> waiting_;
  /// How many unstarted jobs the agent has, by class and in total.
  std::map<Class, std::int64_t> admitted_;
  std::int64_t total_ = 0;
};

}  // namespace fedsched
