#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>

#include "common/model/messages.hpp"
#include "global/held_jobs.hpp"

namespace fedsched {

/// What the global agent knows of one cluster: its last summary, plus the jobs sent since. So a stale summary
/// never makes a cluster look emptier than it is.
class ClusterView {
 public:
  explicit ClusterView(Hello hello);

  [[nodiscard]] const Hello& hello() const { return hello_; }
  [[nodiscard]] const Resources& capacity() const { return hello_.capacity; }

  /// What is neither parked nor down.
  [[nodiscard]] Resources usable() const { return most_of(capacity() - power_.parked - down_, {}); }
  /// Whether it takes new jobs.
  [[nodiscard]] bool in_service() const { return accepts_ && (down_ != capacity() || down_ == Resources()); }
  [[nodiscard]] bool accepts() const { return accepts_; }
  void set_accepts(bool accepts) { accepts_ = accepts; }
  /// Whether commands reach it.
  [[nodiscard]] bool connected() const { return connected_; }
  void disconnect() { connected_ = false; }
  /// Starts over as an empty, connected cluster, but for `accepts` and `queued`.
  void renew(Hello hello);

  /// The reserved share of each resource, with what the jobs on their way may take, up to 1.
  [[nodiscard]] Amounts utilization() const;
  [[nodiscard]] const Amounts& used() const { return used_; }
  /// All that instances wait for.
  [[nodiscard]] Amounts ready() const { return ready_ + to_amounts(kept_); }
  // As last reported, and only to a controller:
  [[nodiscard]] const PowerState& power() const { return power_; }
  [[nodiscard]] std::int64_t waiting_jobs() const { return waiting_jobs_; }
  [[nodiscard]] double network() const { return network_; }

  /// Running plus ready demand, as the dominant share of what is usable. Above 1, work is queueing.
  [[nodiscard]] double load() const { return load_; }
  /// Estimated amount x seconds that its jobs have left.
  [[nodiscard]] Amounts outstanding_work(Time now) const;
  /// The part of that which has not started.
  [[nodiscard]] const Amounts& unstarted_work() const { return unstarted_work_; }
  /// Rooms that are free after the jobs on their way have landed: certainly if one node has most of the room,
  /// and else if they fill the roomy nodes one by one.
  [[nodiscard]] const Frontier& rooms() const { return rooms_; }
  /// Whether one of the job's first tasks has room now, beside any reservation. For a gang that goes by the
  /// totals, so it may be wrong either way.
  [[nodiscard]] bool has_room_for(const JobProfile& job) const { return judge_room(job) == Verdict::kTake; }
  /// The same, and kNotThis if it would with a shorter estimate.
  [[nodiscard]] Verdict judge_room(const JobProfile& job) const;
  /// The rooms of the nodes that the selector allows.
  [[nodiscard]] Frontier rooms_for(const Selector& selector) const;
  /// What is usable and not reserved, as far as is known.
  [[nodiscard]] Amounts unreserved() const {
    return at_least_zero(to_amounts(usable()) - used_ - unreported_demand_);
  }
  [[nodiscard]] const std::optional<Backfill>& backfill() const { return backfill_; }
  [[nodiscard]] const std::vector<JobId>& stuck() const { return stuck_; }
  void set_time(Time now) { now_ = now; }

  /// Whether the job's `allowed_clusters` let it come here.
  [[nodiscard]] bool is_allowed_by(const Job& job) const;
  /// Why its executor cannot run the job; null if it can.
  [[nodiscard]] const char* inability(const Job& job) const;
  /// Whether neither of those bars it, and the empty nodes hold every task.
  [[nodiscard]] bool can_ever_hold(const Job& job) const;
  /// How many instances of the task they hold, up to its unit.
  [[nodiscard]] std::int64_t ever_fitting(const Task& task) const;

  /// The jobs that it was sent and has not reported started, by size.
  using Queued = std::map<std::pair<double, JobId>, const RoutedJob*>;
  [[nodiscard]] const Queued& queued() const { return queued_; }
  /// Whether its last report includes every job that it was sent.
  [[nodiscard]] bool up_to_date() const { return unreported_.empty(); }

  /// Whether nothing takes or wants any of it. It may still have jobs whose next tasks are not submitted yet.
  [[nodiscard]] bool idle() const { return load_ == 0; }

  /// The job must last until it is dequeued.
  void note_assign(const RoutedJob& job);
  /// The same for one that its summaries will include.
  void note_queued(const RoutedJob& job) { queued_[{job.size, job.id()}] = &job; }
  /// The job has started, or has come back.
  void note_dequeue(const RoutedJob& job) { queued_.erase({job.size, job.id()}); }
  void note_command() { ++commands_sent_; }
  [[nodiscard]] std::uint64_t commands_sent() const { return commands_sent_; }
  [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
  void update(const Report& report);

 private:
  struct Unreported {
    std::uint64_t command;
    Amounts demand;
    Amounts work;
    /// That of its first task with one.
    Selector selector;
  };

  [[nodiscard]] bool suits_all(const Selector& selector) const { return selector.empty() && !has_taints_; }
  void count(const Unreported& job);
  void bound_kinds();
  void update_load();

  Hello hello_;
  /// The last summary, with the unreported jobs added.
  Time reported_at_ = 0;
  Amounts used_;
  Amounts ready_;
  Amounts unstarted_work_;
  Amounts running_work_;
  Frontier rooms_;
  Resources ample_;
  double load_ = 0;
  PowerState power_;
  Resources kept_;
  std::int64_t waiting_jobs_ = 0;
  double network_ = 0;
  Resources down_;
  std::vector<Frontier> rooms_by_kind_;
  /// By kind: the most that its nodes can have free together.
  std::vector<Resources> free_by_kind_;
  std::optional<Backfill> backfill_;
  std::vector<JobId> stuck_;
  bool accepts_ = true;
  bool connected_ = true;
  bool has_taints_ = false;
  Time now_ = 0;

  std::deque<Unreported> unreported_;
  Amounts unreported_demand_;
  std::uint64_t commands_sent_ = 0;
  std::uint64_t acknowledged_ = 0;
  Queued queued_;
};

Resources capacity_of(std::span<const ClusterView> clusters);

}  // namespace fedsched
