#pragma once

#include "global/daemon/job_table.hpp"
#include "global/daemon/overview.hpp"
#include "transport/channel.hpp"

namespace fedsched {

struct GlobalPolicy {
  std::unique_ptr<Router> router;
  std::unique_ptr<Order> order;
  std::unique_ptr<Controller> controller;
};

/// Throws InputError if the policy does not suit so many clusters.
using GlobalPolicyMaker = std::function<GlobalPolicy(const SerializedPolicy&, std::size_t clusters)>;

struct LiveGlobalOptions {
  SerializedPolicy policy;
  GlobalPolicyMaker make_parts;
  Rules rules = {};
  /// How long a cluster may run movable jobs without a word from the global agent.
  Time lease = 30 * kSecond;
  QueueLimits limits = {};
  DeliveryOptions delivery = {};

  /// How long a cluster may say nothing before it gets no more work.
  [[nodiscard]] Time silence() const { return std::max(lease / 6, 4 * delivery.heartbeat); }
};

struct AddressedFrame {
  std::string cluster;
  Frame frame;
};

/// A live global agent without its sockets and clock: the jobs, and a session with each cluster.
///
/// Its driver passes in frames and requests, and then calls `settle`. Only after that may it acknowledge a
/// request. After any exception but a Rejection, the database must be rolled back and this made anew.
class LiveGlobalAgent {
 public:
  /// Goes on from what is stored. `fresh_name` names the store if it is new, and must be unique.
  LiveGlobalAgent(Time now, Database& database, LiveGlobalOptions options, const std::string& fresh_name);

  // Requests. They throw Rejection.
  Receipt submit(Time now, std::vector<JobSpec> specs, const std::string& key, std::uint64_t digest) {
    return jobs_.submit(now, std::move(specs), key, digest);
  }
  void cancel(Time now, JobId id);
  void set_mode(const std::string& cluster, ClusterMode mode);
  /// For the same policy with other models. It lasts until the global agent is started with another policy or
  /// other models.
  void set_policy(const SerializedPolicy& policy);

  /// `cluster` is who the transport says that it is.
  void receive(Time now, const std::string& cluster, Frame frame);
  /// Decides and commits, and returns what may be sent now.
  std::vector<AddressedFrame> settle(Time now);
  [[nodiscard]] Time wake_time() const;
  std::vector<LogEvent>& events() { return jobs_.events(); }

  // As of the last `settle`:
  [[nodiscard]] const JobStore& store() const { return store_; }
  [[nodiscard]] const SerializedPolicy& policy() const { return policy_; }
  [[nodiscard]] Overview overview(Time now) const;
  [[nodiscard]] const LoadHistory& history() const { return history_; }
  /// For a job that exists. If it is unfinished and has no reason, its cluster knows the rest.
  [[nodiscard]] Explanation explain(Time now, JobId id);

  /// Gets nothing if the cluster is or goes silent.
  using Listener = std::function<void(std::optional<JobAnswer>)>;
  void ask(const std::string& cluster, JobQuestion question, Listener listener);

 private:
  struct Member {
    ClusterRecord record;
    Time heard = 0;
    /// During a session.
    std::optional<Channel> channel = std::nullopt;
    std::map<std::uint64_t, Listener> listeners = {};
    Usage usage = {};
    /// As its last Update said.
    std::string trouble = {};
    std::string unmeasured = {};
    /// When to look again at the jobs that it has kept while silent.
    Time review_at = 0;

    void send(const ToLocal& message);
  };

  // In coordinator_sessions.cpp:
  void consider_session(Time now, const std::string& cluster, Frame frame);
  /// Why it may not; empty if it may.
  [[nodiscard]] std::string objection(const std::string& cluster, const Frame& frame, const Join& join);
  void admit_member(Time now, ClusterId id, Join join);
  /// Returns the attempts that it has and must not.
  std::vector<Attempt> reconcile(Time now, ClusterId id, std::vector<Attempt> attempts);
  void end_session(ClusterId id, const std::string& why);
  void watch_members(Time now);
  void reclaim(Time now, ClusterId id);

  void hear(Time now, ClusterId id, ToGlobal message);
  void apply(Time now, ClusterId id, Update update);
  void dispatch(Time now, const Dispatch& order);
  void tell_to_stop(const JobTable::Entry& job);
  [[nodiscard]] GlobalPolicy make_parts(std::size_t clusters);
  void renew_parts();
  [[nodiscard]] std::optional<Reason> reason_for(Time now, const JobTable::Entry* entry) const;
  void sample_load(Time now);

  Database& database_;
  LiveGlobalOptions options_;
  JobStore store_;
  std::string name_;
  SerializedPolicy policy_;
  /// Why the policy does not suit the clusters; empty if it does.
  std::string unsuited_;
  std::unique_ptr<GlobalAgent> agent_;
  JobTable jobs_;
  std::vector<Member> members_;
  std::map<std::string, ClusterId> member_ids_;
  std::vector<AddressedFrame> resets_;
  std::uint64_t last_question_ = 0;
  bool unsettled_ = true;
  LoadHistory history_;
};

/// A summary by the receiver's clock, as if it had taken no time to come.
void retime(Summary& summary, Time now);

}  // namespace fedsched
