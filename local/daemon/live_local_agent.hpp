#pragma once

#include "local/daemon/cluster_jobs.hpp"
#include "transport/channel.hpp"

namespace fedsched {

/// A live local agent without its sockets and clock: its jobs, and its session with the global agent. It
/// carries on without one.
///
/// Its driver passes in the frames that have come, calls `settle`, and sends what that returns. After an
/// exception it must be made anew.
class LiveLocalAgent {
 public:
  /// `fresh_origin` names the store if it is new, and must be unique.
  LiveLocalAgent(Time now, Cluster cluster, Database& database, Executor& executor,
                 LocalPartsMaker make_parts, const std::string& fresh_origin,
                 const DeliveryOptions& delivery = {});

  /// Throws ProtocolError.
  void receive(Time now, Frame frame);
  /// Decides, commits, and only then starts and stops anything.
  std::vector<Frame> settle(Time now);
  [[nodiscard]] Time wake_time() const;

  std::vector<LogEvent>& events() { return jobs_.events(); }

 private:
  void begin_session(Time now);
  void end_session(Time now, const Frame& frame);
  void welcome(Time now, const Welcome& message);
  void obey(Time now, const ToLocal& message);
  void answer_questions(Time now);
  [[nodiscard]] bool may_report() const;

  Database& database_;
  Executor& executor_;
  DeliveryOptions delivery_;
  ClusterJobs jobs_;
  std::string origin_;
  std::string federation_;
  std::uint64_t session_;

  Channel channel_;
  /// kNever during a session.
  Time join_at_ = 0;
  bool welcomed_ = false;
  std::uint64_t commands_ = 0;
  /// Each with the time by which it is answered, even if logs are still being fetched.
  std::vector<std::pair<JobQuestion, Time>> questions_;
  std::string last_refusal_;
  Time lease_ = 0;
  Time leased_until_ = 0;
};

}  // namespace fedsched
