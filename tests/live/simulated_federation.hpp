// A Simulation is one seed's run of the fault simulation; see simulation.hpp.
#pragma once

#include <array>
#include <deque>
#include <list>
#include <memory>

#include "global/daemon/live_global_agent.hpp"
#include "local/daemon/live_local_agent.hpp"
#include "policy/policy.hpp"
#include "tests/live/promises.hpp"
#include "tests/live/simulation.hpp"

namespace fedsched::simulation {

inline constexpr Time kStart = 1'000'000 * kSecond;
inline constexpr Time kFaultsEnd = kStart + (40 * kSecond);
inline constexpr Time kTimeLimit = kFaultsEnd + (3000 * kSecond);

/// Each job's record, with its open pieces.
using StoredJobs = std::map<JobId, std::pair<JobRecord, std::vector<Attempt>>>;

inline bool any_job(const JobRecord& /*job*/) { return true; }

class Simulation {
 public:
  Simulation(std::uint64_t seed, PlantedBug bug);
  SimulationResult run();

 private:
  struct Site {
    Database store{":memory:", kClusterSchema};
    std::unique_ptr<Executor> executor;
    std::unique_ptr<LiveLocalAgent> agent;
    Time restart_at = 0;
    /// The nodes that its agent last started with, and those that it will try next.
    Cluster nodes;
    Cluster next_nodes;
    /// When the partition ends: for frames to the global agent, and for frames from it.
    std::array<Time, 2> cut_until{};
  };
  struct Packet {
    std::size_t site;
    bool to_local;
    std::string bytes;
  };
  /// An API request, which its client repeats until it is acknowledged.
  struct Request {
    Time at;
    std::function<void(LiveGlobalAgent&)> make;
    std::function<void()> acknowledge;
  };

  bool chance(double probability) { return random_.uniform() < probability; }
  Time span(double seconds) { return from_seconds(random_.uniform(0, seconds)); }
  [[nodiscard]] bool injects_faults() const { return now_ < kFaultsEnd; }
  void may_crash();
  void request(
      Time at, std::function<void(LiveGlobalAgent&)> make, std::function<void()> acknowledge = [] {}) {
    requests_.push_back({at, std::move(make), std::move(acknowledge)});
  }

  void plan_jobs();
  void plan_fault(Time at, std::size_t site);
  // The operator's changes are in simulated_operator.cpp.
  void plan_changes();
  void restart_with_change(std::size_t kind, Site& site);
  /// The cluster's agent comes back later, as a new cluster's.
  void plan_removal(Time at, std::size_t site);
  StoredJobs stored_jobs();
  void plan_restore(Time backup_at);
  /// A job that no node or no quota suits any more may wait for one, until somebody cancels it.
  void cancel_impossible_jobs(LiveGlobalAgent& global);

  void count_fault(const std::string& kind);
  void kill_global();
  void kill(Site& site, double longest);
  void transmit(std::size_t site, bool to_local, const Frame& frame);
  void count_events(std::vector<LogEvent>& events);
  [[nodiscard]] DeliveryOptions delivery() const { return {kSecond, bug_ != PlantedBug::kNoDeduplication}; }
  [[nodiscard]] Policy policy_named(const SerializedPolicy& text) const;
  void start_global();
  void start_local(Site& site, SimulatedHost& host);
  /// Makes the request, and returns whether the global agent accepted it.
  bool try_request(Request& each);
  void step_global(const Packet* packet);
  void step_local(std::size_t number, const Packet* packet);
  [[nodiscard]] Time global_due() const;
  [[nodiscard]] Time local_due(std::size_t site) const;
  void step();
  void run_global(const Packet* packet);
  void run_local(std::size_t site, const Packet* packet);
  [[nodiscard]] std::string describe_waits() const;
  /// Whether every job has ended, and the clusters have forgotten them all.
  bool has_converged();

  Random random_;
  PlantedBug bug_;
  /// Whether the case has preemption and split jobs. It then has longer jobs, so that they compete.
  bool shares_;
  Case input_;
  Policy policy_;
  double loss_rate_ = 0;
  double repeat_rate_ = 0;
  double crash_rate_ = 0;
  Time now_ = kStart;
  Time next_check_ = 0;

  std::deque<SimulatedHost> hosts_;
  std::deque<Site> sites_;
  Database global_store_;
  std::unique_ptr<LiveGlobalAgent> global_;
  Time global_restart_at_ = kStart;
  /// What the global agent is started with.
  Rules rules_;
  Time rules_written_ = 0;
  Time lease_ = 6 * kSecond;
  Time longest_lease_ = lease_;
  JobId last_id_ = 0;
  std::multimap<Time, Packet> network_;
  std::multimap<Time, std::function<void()>> faults_;
  std::list<Request> requests_;

  std::map<std::string, JobId> acknowledged_;
  std::set<JobId> cancelled_;
  std::set<std::string> evicted_;
  OperatorChanges changes_;
  SimulationResult result_;
};

}  // namespace fedsched::simulation
