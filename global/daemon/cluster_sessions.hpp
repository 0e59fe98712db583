#pragma once

#include <algorithm>
#include <map>

#include "global/daemon/job_store.hpp"
#include "transport/channel.hpp"

namespace fedsched {

struct AddressedFrame {
  std::string cluster;
  Frame frame;
};

/// What a cluster's last Update said about the cluster itself. The fields mean what they do in an Update.
struct ClusterHealth {
  Usage usage = {};
  std::string trouble = {};
  std::string unmeasured = {};
};

/// Which of a disconnected cluster's jobs may be taken from it.
struct Reclaimable {
  /// The cluster's lease has lapsed, so its movable jobs have been killed.
  bool movable = false;
  /// An operator has evicted the cluster and it stays silent, so its other jobs are given up too.
  bool unmovable = false;
};

/// ClusterSessions knows every cluster that has joined and not been removed, and holds the global agent's end
/// of the session with each one that is connected. It decides who may join, who has gone silent and whose
/// lease has lapsed, and leaves what that means for jobs to its owner. Only the daemon's loop thread may call
/// it.
///
/// A session begins with a Join, which lists all the attempts that the cluster has. The session's number is
/// stored before anything is sent in it, and no lower number is accepted again. So a job that is not on the
/// list has not started in that cluster, and never will.
class ClusterSessions {
 public:
  /// Loads the stored clusters, all disconnected. `federation` is the name of the store, which must outlive
  /// this object.
  ClusterSessions(Time now, JobStore& store, std::string federation, Time lease,
                  const DeliveryOptions& delivery);

  /// ClusterIds run from 0 to `size() - 1`.
  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] const std::map<std::string, ClusterId>& ids() const { return ids_; }
  [[nodiscard]] std::optional<ClusterId> find(const std::string& cluster) const;
  [[nodiscard]] const ClusterRecord& record(ClusterId id) const { return members_[id].record; }
  [[nodiscard]] bool is_connected(ClusterId id) const { return members_[id].channel.has_value(); }
  /// When the cluster's last frame came or, if none has, when the global agent started.
  [[nodiscard]] Time last_heard(ClusterId id) const { return members_[id].last_heard; }
  /// Like `last_heard`, but a silence that began before the global agent started counts whole.
  [[nodiscard]] Time silent_since(ClusterId id) const {
    return is_connected(id) ? last_heard(id) : std::min(last_heard(id), record(id).silent_since);
  }
  [[nodiscard]] const ClusterHealth& health(ClusterId id) const { return members_[id].health; }
  void set_health(ClusterId id, ClusterHealth health) { members_[id].health = std::move(health); }
  void set_mode(ClusterId id, ClusterMode mode);

  /// Examines a frame that belongs to no open session, and returns its Join if the sender may begin one. A
  /// stale or refused session is answered with a reset. `has_jobs` says whether any job is assigned to the
  /// cluster of this name. Throws ProtocolError.
  std::optional<Join> check_join(Time now, const std::string& cluster, const Frame& frame, bool has_jobs);
  /// Opens and stores the session that `check_join` has accepted. A new cluster gets the next id.
  ClusterId open(Time now, Frame frame, const Join& join);
  void close(ClusterId id);
  /// Tells a connected cluster that its session is over, so that it begins another at once. Call `close`
  /// next.
  void ask_to_rejoin(ClusterId id);
  /// Forgets a disconnected cluster. Those after it move down by one id.
  void remove(ClusterId id);
  /// Whether the cluster's heartbeat still comes.
  [[nodiscard]] bool is_alive(Time now, ClusterId id) const {
    return is_connected(id) && now < last_heard(id) + (4 * delivery_.heartbeat);
  }

  /// Whether the frame belongs to the cluster's open session.
  [[nodiscard]] bool is_in_session(ClusterId id, const Frame& frame) const;
  /// Returns the new messages of a frame that `is_in_session`.
  std::vector<std::string> receive(Time now, ClusterId id, Frame frame);
  /// Queues a message for `take_frames`. A message for a disconnected cluster is dropped.
  void send(ClusterId id, const ToLocal& message);
  /// Returns the frames that are due. Call it only after the commit.
  std::vector<AddressedFrame> take_frames(Time now);

  /// Whether a connected cluster has said nothing for so long that its session must be closed.
  [[nodiscard]] bool has_gone_silent(Time now, ClusterId id) const;
  /// Says which jobs a disconnected cluster has forfeited. Returns nothing for a connected cluster, and while
  /// the last answer still stands.
  std::optional<Reclaimable> check_lease(Time now, ClusterId id);
  /// When `take_frames` or `check_lease` next has something to return.
  [[nodiscard]] Time wake_time() const;

 private:
  struct Member {
    ClusterRecord record;
    Time last_heard = 0;
    /// Present during a session.
    std::optional<Channel> channel = std::nullopt;
    ClusterHealth health = {};
    /// While the cluster is disconnected: when `check_lease` next has an answer.
    Time check_lease_at = 0;
    /// When a longer lease that an earlier global agent granted has surely run out.
    Time lower_lease_at = kNever;
  };

  /// Returns why the cluster may not join, or an empty string if it may.
  [[nodiscard]] std::string refusal(Time now, const std::string& cluster, const Frame& frame,
                                    const Join& join, bool has_jobs) const;
  /// How long a cluster may say nothing before it gets no more work.
  [[nodiscard]] Time silence_limit() const { return std::max(lease_ / 6, 4 * delivery_.heartbeat); }

  JobStore& store_;
  std::string federation_;
  Time lease_;
  DeliveryOptions delivery_;
  std::vector<Member> members_;
  std::map<std::string, ClusterId> ids_;
  std::vector<AddressedFrame> resets_;
};

}  // namespace fedsched
