#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>

#include "common/model/messages.hpp"
#include "global/free_rooms.hpp"

namespace fedsched {

/// A ClusterView is what the global agent knows of one cluster: its last summary, plus the jobs sent to it
/// since. Counting those jobs means that a stale summary never makes a cluster look emptier than it is.
class ClusterView {
 public:
  explicit ClusterView(Hello hello);

  [[nodiscard]] const Hello& hello() const { return hello_; }
  [[nodiscard]] const Resources& capacity() const { return hello_.capacity; }

  [[nodiscard]] bool has_elastic_nodes() const { return rooms_.has_elastic_nodes(); }
  /// Returns the capacity that is neither parked nor down.
  [[nodiscard]] Resources usable() const { return most_of(capacity() - power_.parked - down_, {}); }
  /// Whether the cluster takes new jobs: it accepts them, and is not wholly down.
  [[nodiscard]] bool in_service() const { return accepts_ && (down_ != capacity() || down_ == Resources()); }
  [[nodiscard]] bool accepts() const { return accepts_; }
  void set_accepts(bool accepts) { accepts_ = accepts; }
  /// Whether commands reach the cluster.
  [[nodiscard]] bool connected() const { return connected_; }
  void disconnect() { connected_ = false; }
  /// Starts over as an empty, connected cluster. Only `accepts` and `queued` are kept.
  void renew(Hello hello);

  /// Returns the reserved share of each resource, up to 1, counting the jobs that are on their way.
  [[nodiscard]] Amounts utilization() const;
  [[nodiscard]] const Amounts& used() const { return used_; }
  /// Returns the demand of all instances that wait for room.
  [[nodiscard]] Amounts ready() const { return ready_ + to_amounts(blocked_); }
  // These three are as last reported. A cluster reports them only if a controller runs.
  [[nodiscard]] const PowerState& power() const { return power_; }
  [[nodiscard]] std::int64_t waiting_jobs() const { return waiting_jobs_; }
  [[nodiscard]] double network() const { return network_; }

  /// Returns running plus waiting demand, as the dominant share of what is usable. Above 1, work is queueing.
  [[nodiscard]] double load() const { return load_; }
  /// Returns the estimated work, in amount x seconds, that the cluster's jobs have left.
  [[nodiscard]] Amounts outstanding_work(Time now) const;
  /// Returns the part of the outstanding work that has not started.
  [[nodiscard]] const Amounts& unstarted_work() const { return unstarted_work_; }
  [[nodiscard]] const FreeRooms& rooms() const { return rooms_; }
  /// Returns the job's window in this cluster; see backfill.hpp.
  [[nodiscard]] Time window(const RoutedJob& job, RoomUse use) const { return rooms_.window(now_, job, use); }
  void add_rooms_to(WindowBound& bound, Tier tier, RoomUse use) const {
    if (in_service()) rooms_.add_to(bound, now_, tier, use);
  }
  [[nodiscard]] bool can_start(const RoutedJob& job, RoomUse use) const {
    return job.profile.first_length <= window(job, use);
  }
  /// Whether one of the job's first tasks has room now, beside any reservation.
  [[nodiscard]] bool has_room_for(const RoutedJob& job) const { return can_start(job, RoomUse::kUnreserved); }
  /// Whether it has such room, and no task that waits in the cluster needs it.
  [[nodiscard]] bool is_open_to(const RoutedJob& job) const { return can_start(job, RoomUse::kOpen); }
  /// Returns the capacity that is usable and not reserved, as far as is known.
  [[nodiscard]] Amounts unreserved() const {
    return at_least_zero(to_amounts(usable()) - used_ - unreported_demand_);
  }
  [[nodiscard]] const std::vector<PlannedStart>& offers() const { return offers_; }
  [[nodiscard]] const std::vector<JobId>& stuck() const { return stuck_; }
  [[nodiscard]] const PreemptionState& preemption() const { return preemption_; }
  void set_time(Time now) { now_ = now; }

  /// Whether the job's `allowed_clusters` let it come here.
  [[nodiscard]] bool is_allowed_by(const Job& job) const;
  /// Returns nothing for a cluster that has no namespaces, such as an emulated one.
  [[nodiscard]] std::optional<bool> serves(const std::string& kube_namespace) const;
  /// Returns why the cluster's executor cannot run the job, or null if it can.
  [[nodiscard]] const char* inability(const Job& job) const;
  /// Whether the job is allowed here, the executor can run it, and every task fits the empty nodes.
  [[nodiscard]] bool can_ever_hold(const Job& job) const;
  /// Returns how many instances of the task fit the empty nodes, up to `most`.
  [[nodiscard]] std::int64_t ever_fitting(const Task& task, std::int32_t most) const;
  /// Whether a gang of several tasks can be packed onto the empty nodes.
  [[nodiscard]] bool ever_packs(const Unit& gang) const;

  /// The jobs that the cluster was sent and has not reported started, by size.
  using Queued = std::map<std::pair<double, JobId>, const RoutedJob*>;
  [[nodiscard]] const Queued& queued() const { return queued_; }
  /// Whether the last report includes every job that the cluster was sent.
  [[nodiscard]] bool up_to_date() const { return unreported_.empty(); }

  /// Whether nothing runs or waits in the cluster. It may still have jobs whose next tasks are not submitted
  /// yet.
  [[nodiscard]] bool idle() const { return load_ == 0; }

  /// Counts a job that is being sent. The job must last until it is dequeued.
  void note_assign(const RoutedJob& job);
  /// Lists a job as queued without counting its demand, since the cluster's summaries will include that.
  void note_queued(const RoutedJob& job) { queued_[{job.size, job.id()}] = &job; }
  /// Notes that the job has started, or has come back.
  void note_dequeue(const RoutedJob& job) { queued_.erase({job.size, job.id()}); }
  void note_command() { ++commands_sent_; }
  [[nodiscard]] std::uint64_t commands_sent() const { return commands_sent_; }
  [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
  void update(const Report& report);

 private:
  /// A job that has been sent, and that no report has acknowledged yet.
  struct Unreported {  // NOLINT(bugprone-exception-escape): moving the unit never allocates
    std::uint64_t command;
    Amounts demand;
    Amounts work;
    JobPtr job;
    Unit first_unit;
    std::int32_t instances;
  };

  void count(const Unreported& job);
  void update_load();

  Hello hello_;
  // The last summary, with the unreported jobs added:
  Time reported_at_ = 0;
  Amounts used_;
  Amounts ready_;
  Amounts unstarted_work_;
  Amounts running_work_;
  FreeRooms rooms_;
  double load_ = 0;
  PowerState power_;
  Resources blocked_;
  std::int64_t waiting_jobs_ = 0;
  double network_ = 0;
  Resources down_;
  std::vector<PlannedStart> offers_;
  std::vector<JobId> stuck_;
  PreemptionState preemption_;
  bool accepts_ = true;
  bool connected_ = true;
  Time now_ = 0;

  std::deque<Unreported> unreported_;
  Amounts unreported_demand_;
  std::uint64_t commands_sent_ = 0;
  std::uint64_t acknowledged_ = 0;
  Queued queued_;
};

Resources capacity_of(std::span<const ClusterView> clusters);

}  // namespace fedsched
