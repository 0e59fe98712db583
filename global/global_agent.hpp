#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/model/reason.hpp"
#include "common/scheduling/order.hpp"
#include "common/scheduling/starvation_tracker.hpp"
#include "global/controllers/control_loop.hpp"
#include "global/rules/dispatch_rules.hpp"

namespace fedsched {

/// A command and the cluster that it is for.
struct Dispatch {
  ClusterId cluster = 0;
  Command command;
};

/// Sends each job to a cluster or holds it back.
///
/// A state machine without I/O, for one thread. Its driver passes in submissions and reports, then calls
/// `decide` and delivers the commands, until a round has none. Time must never go back.
class GlobalAgent final : private DispatchContext {
 public:
  GlobalAgent(std::vector<Hello> clusters, std::unique_ptr<Router> router, std::unique_ptr<Order> order,
              std::unique_ptr<Controller> controller = nullptr, const Rules& rules = {});
  GlobalAgent(const GlobalAgent&) = delete;
  GlobalAgent& operator=(const GlobalAgent&) = delete;

  /// Holds a well-formed job with a new id, or returns why no cluster can ever run it.
  [[nodiscard]] std::optional<std::string> submit(JobPtr job);
  void receive(ClusterId cluster, const Report& report);
  /// One round of routing. The commands last until the next round.
  const std::vector<Dispatch>& decide(Time now);

  /// When to call `decide` if nothing happens before; kNever if there is no need.
  [[nodiscard]] Time wake_time() const {
    return std::min({wake_time_, control_ ? control_->wake_time() : kNever,
                     held_jobs() > 0 ? std::max(starvation_.next_due(), now_) : kNever});
  }
  /// Whether summaries must list their rooms.
  [[nodiscard]] bool needs_rooms() const { return router_->reads_rooms() || rules_.divided(); }
  /// Whether a model's output, here or in a cluster, has been unusable, so that a heuristic decided instead.
  [[nodiscard]] bool fell_back() const {
    return cluster_fell_back_ || router_->fell_back() || order_->fell_back();
  }
  [[nodiscard]] Counts counts() const;
  [[nodiscard]] std::size_t held_jobs() const { return rules_.all().size(); }
  [[nodiscard]] std::size_t unfinished_jobs() const { return jobs_.size(); }

  /// Those that are held or on their way, ascending.
  [[nodiscard]] std::vector<JobId> jobs_to_explain() const;
  /// As of the last round. Nothing for a job that its cluster must explain.
  [[nodiscard]] std::optional<Reason> explain(Time now, JobId id) const;

  // For a live federation, whose clusters come and go.

  /// Why `submit` would refuse the job.
  [[nodiscard]] std::optional<std::string> refusal(const JobPtr& job);
  /// Adds a cluster, whose id is the number so far, or renews one. It is connected then, and its commands are
  /// counted from 0. After adding one, call `set_policy`.
  void join(ClusterId cluster, Hello hello);
  /// No command will reach it, and its jobs stay its own. It takes none until it joins again and
  /// `set_accepts` says so.
  void disconnect(ClusterId cluster);
  /// For a disconnected cluster without jobs: it no longer counts as using anything.
  void vacate(ClusterId cluster);
  /// A cluster that does not accept jobs gives back those that have not started.
  void set_accepts(ClusterId cluster, bool accepts);
  /// The router must have the same views as the one before.
  void set_policy(std::unique_ptr<Router> router, std::unique_ptr<Order> order,
                  std::unique_ptr<Controller> controller);
  /// For a job that a disconnected cluster already has.
  void adopt(JobPtr job, ClusterId cluster, bool started);
  /// Holds a job again, whole, that its cluster no longer has.
  void take_back(JobId id);
  /// Forgets a job, wherever it is.
  void remove(JobId id);
  /// From now on, `scorecard` says how a job's cluster was chosen.
  void keep_scorecards() { keeps_scorecards_ = true; }
  /// For a job that the last round sent.
  [[nodiscard]] const Scorecard& scorecard(JobId id) const { return scorecards_.at(id); }
  [[nodiscard]] const ClusterView& view(ClusterId cluster) const { return clusters_.at(cluster); }
  [[nodiscard]] const QueueLedger& ledger() const { return ledger_; }

 private:
  enum class Stage : std::uint8_t { kHeld, kSent, kRecalled, kStarted };
  struct Tracked {
    RoutedJob routed;
    Stage stage = Stage::kHeld;
    ClusterId cluster = 0;
    Time started = 0;
    /// Whether it has been picked to migrate, which happens at most once, and what was left of it.
    bool migrates = false;
    std::vector<InstanceRange> remaining;
    /// The number of its last Assign.
    std::uint64_t command = 0;
    /// Where it goes if a recall or an eviction succeeds.
    std::optional<ClusterId> destination;
    /// When it was last recalled, and how often at that moment.
    Time recalled = kNever;
    std::int32_t recalls = 0;
  };
  /// The arguments of the `show` under way.
  struct Shown {
    const HeldJobs* jobs = nullptr;
    bool contested = false;
  };

  [[nodiscard]] Time now() const override { return now_; }
  [[nodiscard]] std::span<const ClusterView> clusters() const override { return clusters_; }
  [[nodiscard]] const HeldJobs& held() const override {
    return shown_.jobs != nullptr ? *shown_.jobs : rules_.all();
  }
  [[nodiscard]] BacklogForecast forecast() const override;
  [[nodiscard]] bool federation_idle() const override;
  [[nodiscard]] const RoutedJob* unstarted_at(JobId job, ClusterId cluster) const override;
  [[nodiscard]] std::size_t open_recalls() const override { return open_recalls_; }
  void send(const RoutedJob& job, ClusterId cluster) override { assign(job, cluster, false); }
  void recall(const RoutedJob& job) override;
  void wake_at(Time time) override;
  std::optional<Time> migrate(ClusterId from, ClusterId to) override;
  void scale(ClusterId cluster, const Scale& change) override;
  Scorecard* next_scorecard() override { return keeps_scorecards_ ? &next_scorecard_ : nullptr; }
  void show(Router& router, const HeldJobs& jobs, bool contested) override;
  ClusterId push(const RoutedJob& job, ClusterId cluster) override { return assign(job, cluster, true); }
  [[nodiscard]] std::size_t actions() const override { return dispatches_.size(); }
  void move(const RoutedJob& job, ClusterId to) override;

  Tracked& tracked_at(JobId job, ClusterId cluster);
  void command(ClusterId cluster, Command command);
  /// Returns the cluster that the rules make of the `chosen` one.
  ClusterId assign(const RoutedJob& job, ClusterId chosen, bool pushed);
  void break_idleness();
  /// False if no cluster can ever hold it.
  bool find_eligible(RoutedJob& job);
  void set_eligible(RoutedJob& job, std::vector<ClusterId> eligible);
  /// `find_eligible` for a job that has been accepted: where that fails, it is stranded.
  void reconsider(RoutedJob& job);
  /// Fills in where it may go, or returns why it can never run.
  std::optional<std::string> examine(RoutedJob& job);
  /// Sets its size and rank, by which it is indexed while it is held or queued.
  void measure(RoutedJob& job);
  void note_scorecard(const RoutedJob& job, bool overruled);
  /// Takes it out of wherever it waits.
  void detach(Tracked& job);
  /// For a job that has left its cluster. If it left for another, the next round sends it there.
  void hold_again(Tracked& job);
  /// After a cluster has gone out of service or come back.
  void review_eligibility();
  /// Moves an unstarted job that is stuck in its cluster to one that can start it.
  void move_stuck();
  void ask_back(Tracked& job);
  void mark_starving();
  /// Tells the clusters how the queues stand. Returns whether that may let something start.
  bool share_out();
  void share(ClusterId cluster);
  [[nodiscard]] Time max_wait(const Job& job) const { return job.max_wait.value_or(max_wait_); }
  void begin_wait(const Job& job) { starvation_.begin_wait(job, max_wait(job)); }
  /// Sends the outlook, if it has moved since that cluster last heard it.
  void advise(ClusterId cluster, const BacklogForecast& forecast);

  std::vector<ClusterView> clusters_;
  Resources capacity_;
  std::unique_ptr<Router> router_;
  std::unique_ptr<Order> order_;
  std::optional<ControlLoop> control_;
  /// Back from one cluster, and due at another.
  std::vector<std::pair<JobId, ClusterId>> moving_;
  std::int64_t migrated_ = 0;

  std::unordered_map<JobId, Tracked> jobs_;
  Time max_wait_;
  QueueLedger ledger_;
  DispatchRules rules_;
  Shown shown_;
  /// Of the jobs that have not started.
  StarvationTracker starvation_;
  bool service_changed_ = false;
  /// Each set of eligible clusters that has occurred, and its number.
  std::map<std::vector<ClusterId>, std::uint32_t> eligibilities_;

  /// What each cluster last heard.
  std::vector<BacklogForecast> advised_;
  /// When the latest jobs were submitted, oldest first.
  std::deque<Time> arrivals_;
  bool cluster_fell_back_ = false;
  std::size_t open_recalls_ = 0;
  Time now_ = 0;
  Time wake_time_ = kNever;
  std::vector<Dispatch> dispatches_;

  bool keeps_scorecards_ = false;
  Scorecard next_scorecard_;
  std::unordered_map<JobId, Scorecard> scorecards_;
};

}  // namespace fedsched
