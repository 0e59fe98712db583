#pragma once

#include "local/daemon/cluster_jobs.hpp"
#include "local/daemon/question_responder.hpp"
#include "transport/channel.hpp"

namespace fedsched {

/// A LiveLocalAgent is the local daemon without its sockets and clock, so that the fault simulation can run
/// it too. It holds the cluster's end of the session with the global agent, passes that agent's messages to
/// its ClusterJobs, and commits. It carries on without a session. Only the local daemon's loop thread may
/// call it.
///
/// The driver passes in the frames that have arrived, calls `decide_and_commit`, and sends what that returns.
/// After an exception it must make a new LiveLocalAgent.
class LiveLocalAgent {
 public:
  /// Continues from what is stored. `fresh_origin` names the store if it is new, and must be unique. The
  /// database and the executor must outlive this object.
  LiveLocalAgent(Time now, Cluster cluster, Database& database, Executor& executor,
                 LocalPartsMaker make_parts, const std::string& fresh_origin,
                 const DeliveryOptions& delivery = {});

  /// Throws ProtocolError, or InputError if the federation has this cluster already under another name.
  void receive(Time now, Frame frame);
  /// Decides, commits, and only then starts and stops anything. Returns the frames that may now be sent.
  std::vector<Frame> decide_and_commit(Time now);
  /// When to call `decide_and_commit` if nothing happens before.
  [[nodiscard]] Time wake_time() const;

  /// The events to log. The driver empties the list.
  std::vector<LogEvent>& events() { return jobs_.events(); }

 private:
  void begin_session(Time now);
  void end_session(Time now, const Frame& frame);
  void handle_welcome(Time now, const Welcome& message);
  void handle_message(Time now, const ToLocal& message);
  [[nodiscard]] bool may_report() const;

  Database& database_;
  Executor& executor_;
  DeliveryOptions delivery_;
  ClusterJobs jobs_;
  QuestionResponder responder_;
  /// The unique name of this cluster's store.
  std::string origin_;
  /// The name of the global agent's store; empty until the first Welcome.
  std::string federation_;
  /// The number of the latest session.
  std::uint64_t session_;

  Channel channel_;
  /// When to begin the next session; kNever during one.
  Time join_at_ = 0;
  bool welcomed_ = false;
  /// How many commands have arrived in this session.
  std::uint64_t commands_ = 0;
  std::string last_refusal_;
  Time lease_ = 0;
  Time leased_until_ = 0;
};

}  // namespace fedsched
