#include "global/daemon/cluster_sessions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

AddressedFrame reset_of(const std::string& cluster, const Frame& frame, std::uint64_t last_session,
                        std::string why) {
  return {cluster, {frame.origin, frame.session, last_session, {}, 0, 0, 0, std::move(why)}};
}

/// The margin is for clocks that run at different rates, and for the time that killing takes.
Time with_margin(Time lease) { return lease + (lease / 10) + kSecond; }

}  // namespace

ClusterSessions::ClusterSessions(Time now, JobStore& store, std::string federation, Time lease,
                                 const DeliveryOptions& delivery)
    : store_(store), federation_(std::move(federation)), lease_(lease), delivery_(delivery) {
  for (ClusterRecord& stored : store.clusters()) {
    ids_[stored.hello.name] = static_cast<ClusterId>(members_.size());
    // The cluster counts as heard now, since its lease may have been renewed just before this start. A store
    // that was restored may be older than that lease's length.
    stored.lease = std::max(stored.lease, lease);
    members_.push_back({std::move(stored), now});
  }
}

std::optional<ClusterId> ClusterSessions::find(const std::string& cluster) const {
  const auto found = ids_.find(cluster);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

void ClusterSessions::set_mode(ClusterId id, ClusterMode mode) {
  Member& member = members_[id];
  member.record.mode = mode;
  member.check_lease_at = 0;
  store_.set_cluster(id, member.record);
}

std::optional<Join> ClusterSessions::check_join(Time now, const std::string& cluster, const Frame& frame,
                                                bool has_jobs) {
  const std::optional<ClusterId> known = find(cluster);
  const std::uint64_t last = known && record(*known).origin == frame.origin
                                 ? record(*known).session
                                 : store_.last_session_of_removed(frame.origin);
  // A session that has had any answer is not new, even if a store that was restored does not know it.
  if (frame.session <= last || frame.acknowledged > 0 || frame.echo > 0) {
    resets_.push_back(reset_of(cluster, frame, last, {}));
    return std::nullopt;
  }
  if (frame.first != 1 || frame.messages.empty())
    return std::nullopt;  // the Join is lost, and will be resent
  auto message = from_bytes<ToGlobal>(frame.messages.front());
  Join* const join = std::get_if<Join>(&message);
  if (join == nullptr) throw ProtocolError("a session does not begin with a join");
  if (std::string why = refusal(now, cluster, frame, *join, has_jobs); !why.empty()) {
    resets_.push_back(reset_of(cluster, frame, last, std::move(why)));
    return std::nullopt;
  }
  return std::move(*join);
}

std::string ClusterSessions::refusal(Time now, const std::string& cluster, const Frame& frame,
                                     const Join& join, bool has_jobs) const {
  if (join.hello.name != cluster)
    return fmt::format("its key is allowed for cluster {}, and not for {}", quote(cluster),
                       quote(join.hello.name));
  if (!join.federation.empty() && join.federation != federation_)
    return "its state belongs to another global agent's store; give it a new state folder";
  constexpr Resources kLargest = {std::int64_t{1} << 48, std::int64_t{1} << 59, std::int64_t{1} << 48};
  if (is_negative(join.hello.capacity) || !only_named_in(join.hello.capacity, {}).fits_in(kLargest) ||
      join.hello.nodes < 0)
    return "its capacity is not sound";
  const std::optional<ClusterId> known = find(cluster);
  // Of two names for the same machines, the one that joined first stays. The other may finish its jobs.
  for (ClusterId other = 0; other < (known ? *known : size()) && !join.hello.site.empty() && !has_jobs;
       ++other) {
    if (record(other).hello.site == join.hello.site && now < last_heard(other) + silence_limit())
      return fmt::format("{}{}; list that cluster once, with all its `namespaces`", kSameSiteRefusal,
                         quote(record(other).hello.name));
  }
  if (!known) return std::ssize(members_) < kMaxClusters ? "" : "the federation has its limit of clusters";
  if (record(*known).origin == frame.origin) return {};
  if (is_connected(*known)) return "another agent is connected under this name";
  if (!has_jobs) return {};
  return fmt::format(
      "this cluster has jobs under another state folder, which may still run; use that one, or run `fedsched "
      "cluster evict {}`",
      shell_word(cluster));
}

ClusterId ClusterSessions::open(Time now, Frame frame, const Join& join) {
  const auto [entry, is_new] = ids_.try_emplace(join.hello.name, static_cast<ClusterId>(members_.size()));
  if (is_new) members_.emplace_back();
  const ClusterId id = entry->second;
  Member& member = members_[id];
  member.record = {
      join.hello,        join.executor, frame.origin, frame.session, std::max(member.record.lease, lease_),
      member.record.mode};
  member.last_heard = now;
  member.lower_lease_at = kNever;
  frame.messages.resize(1);  // only the Join is acknowledged
  member.channel.emplace(frame.origin, frame.session, delivery_).receive(now, frame);
  store_.set_cluster(id, member.record);
  return id;
}

void ClusterSessions::close(ClusterId id) {
  members_[id].channel.reset();
  members_[id].check_lease_at = 0;
  members_[id].record.silent_since = last_heard(id);
  store_.set_cluster(id, record(id));
}

void ClusterSessions::ask_to_rejoin(ClusterId id) {
  const ClusterRecord& cluster = record(id);
  resets_.push_back(
      {cluster.hello.name, {cluster.origin, cluster.session, cluster.session, {}, 0, 0, 0, ""}});
}

void ClusterSessions::remove(ClusterId id) {
  store_.remove_cluster(id, record(id));
  ids_.erase(record(id).hello.name);
  members_.erase(members_.begin() + id);
  for (auto& [name, other] : ids_) other -= other > id ? 1 : 0;
}

bool ClusterSessions::is_in_session(ClusterId id, const Frame& frame) const {
  const std::optional<Channel>& channel = members_[id].channel;
  return channel && channel->carries(frame);
}

std::vector<std::string> ClusterSessions::receive(Time now, ClusterId id, Frame frame) {
  Member& member = members_[id];
  member.last_heard = now;
  // A session's first message to the cluster has the present lease.
  if (member.record.lease > lease_ && frame.acknowledged > 0)
    member.lower_lease_at = std::min(member.lower_lease_at, now + with_margin(member.record.lease));
  if (now >= member.lower_lease_at) {
    member.lower_lease_at = kNever;
    member.record.lease = lease_;
    store_.set_cluster(id, member.record);
  }
  return member.channel ? member.channel->receive(now, std::move(frame)) : std::vector<std::string>();
}

void ClusterSessions::send(ClusterId id, const ToLocal& message) {
  if (std::optional<Channel>& channel = members_[id].channel) channel->send(to_bytes(message));
}

std::vector<AddressedFrame> ClusterSessions::take_frames(Time now) {
  std::vector<AddressedFrame> frames = std::exchange(resets_, {});
  for (Member& member : members_) {
    if (!member.channel) continue;
    Channel& channel = *member.channel;
    while (std::optional<Frame> frame = channel.poll(now))
      frames.push_back({member.record.hello.name, std::move(*frame)});
  }
  return frames;
}

bool ClusterSessions::has_gone_silent(Time now, ClusterId id) const {
  return is_connected(id) && now >= last_heard(id) + silence_limit();
}

std::optional<Reclaimable> ClusterSessions::check_lease(Time now, ClusterId id) {
  Member& member = members_[id];
  if (member.channel || now < member.check_lease_at) return std::nullopt;
  const Time lapsed = member.last_heard + with_margin(member.record.lease);
  const Time abandoned =
      member.record.mode == ClusterMode::kEvicted ? member.last_heard + silence_limit() : kNever;
  member.check_lease_at = std::min(lapsed > now ? lapsed : kNever, abandoned > now ? abandoned : kNever);
  return Reclaimable{now >= lapsed, now >= abandoned};
}

Time ClusterSessions::wake_time() const {
  Time time = kNever;
  for (const Member& member : members_)
    time = std::min(time, member.channel ? member.channel->wake_time() : member.check_lease_at);
  return time;
}

}  // namespace fedsched
