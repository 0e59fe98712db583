// The part of LiveGlobalAgent for clusters that join, go silent and come back.
//
// A session begins with a list of all the attempts that the cluster has. Its number is stored before anything
// is sent in it, and no lower one is accepted again. So a job that is not on the list has not started there,
// and never will.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "global/daemon/live_global_agent.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

AddressedFrame reset_of(const std::string& cluster, const Frame& frame, std::uint64_t last_session,
                        std::string why) {
  return {cluster, {frame.origin, frame.session, last_session, {}, 0, 0, 0, std::move(why)}};
}

}  // namespace

void LiveGlobalAgent::receive(Time now, const std::string& cluster, Frame frame) {
  const auto known = member_ids_.find(cluster);
  std::optional<Channel>* const channel =
      known != member_ids_.end() ? &members_[known->second].channel : nullptr;
  try {
    if (channel == nullptr || !*channel || !(*channel)->carries(frame)) {
      consider_session(now, cluster, std::move(frame));
      return;
    }
    members_[known->second].heard = now;
    for (const std::string& message : (*channel)->receive(now, std::move(frame)))
      hear(now, known->second, from_bytes<ToGlobal>(message));
  } catch (const ProtocolError& problem) {
    events().push_back(
        {LogEvent::Level::kWarning, "bad_message", {{"cluster", cluster}, {"reason", problem.what()}}});
    if (channel != nullptr && *channel) end_session(known->second, "it sent a bad message");
  }
}

void LiveGlobalAgent::consider_session(Time now, const std::string& cluster, Frame frame) {
  const auto known = member_ids_.find(cluster);
  const bool same_store = known != member_ids_.end() && members_[known->second].record.origin == frame.origin;
  const std::uint64_t last = same_store ? members_[known->second].record.session : 0;
  if (frame.session <= last || frame.acknowledged > 0) {
    resets_.push_back(reset_of(cluster, frame, last, {}));
    return;
  }
  if (frame.first != 1 || frame.messages.empty()) return;  // its Join is lost, and will come again
  auto message = from_bytes<ToGlobal>(frame.messages.front());
  Join* const join = std::get_if<Join>(&message);
  if (join == nullptr) throw ProtocolError("a session does not begin with a join");
  if (std::string why = objection(cluster, frame, *join); !why.empty()) {
    resets_.push_back(reset_of(cluster, frame, last, std::move(why)));
    return;
  }

  const bool is_new = known == member_ids_.end();
  const ClusterId id =
      member_ids_.try_emplace(cluster, static_cast<ClusterId>(members_.size())).first->second;
  if (is_new) members_.emplace_back();
  Member& member = members_[id];
  if (member.channel) end_session(id, {});
  member.record = {join->hello,
                   join->executor,
                   frame.origin,
                   frame.session,
                   std::max(member.record.lease, options_.lease),
                   member.record.mode};
  member.heard = now;
  frame.messages.resize(1);
  member.channel.emplace(frame.origin, frame.session, options_.delivery).receive(now, frame);
  store_.set_cluster(id, member.record);
  admit_member(now, id, std::move(*join));
  if (is_new) renew_parts();
}

std::string LiveGlobalAgent::objection(const std::string& cluster, const Frame& frame, const Join& join) {
  if (join.hello.name != cluster)
    return fmt::format("its key is allowed for cluster {}, and not for {}", quote(cluster),
                       quote(join.hello.name));
  if (!join.federation.empty() && join.federation != name_)
    return "its state belongs to another global agent's store; give it a new state folder";
  constexpr Resources kLargest = {std::int64_t{1} << 48, std::int64_t{1} << 59, std::int64_t{1} << 48};
  if (!Resources().fits_in(join.hello.capacity) || !join.hello.capacity.fits_in(kLargest) ||
      join.hello.nodes < 0)
    return "its capacity is not sound";
  const auto known = member_ids_.find(cluster);
  if (known == member_ids_.end())
    return std::ssize(members_) < kMaxClusters ? "" : "the federation has its limit of clusters";
  if (members_[known->second].record.origin == frame.origin) return {};
  if (members_[known->second].channel) return "another agent is connected under this name";
  if (jobs_.at(known->second).empty()) return {};
  return fmt::format(
      "this cluster has jobs under another state folder, which may still run; use that one, or run `fedsched "
      "cluster evict {}`",
      shell_word(cluster));
}

void LiveGlobalAgent::admit_member(Time now, ClusterId id, Join join) {
  Member& member = members_[id];
  agent_->join(id, std::move(join.hello));
  agent_->set_accepts(id, member.record.mode == ClusterMode::kActive);
  Report state;
  retime(state.summary = std::move(join.summary), now);
  agent_->receive(id, state);
  member.send(Welcome{name_, policy_, options_.lease, reconcile(now, id, std::move(join.attempts))});
  for (const JobId job : jobs_.at(id)) tell_to_stop(*jobs_.find(job));
  events().push_back({LogEvent::Level::kInfo,
                      "cluster_joined",
                      {{"cluster", member.record.hello.name}, {"jobs", jobs_.at(id).size()}}});
}

std::vector<Attempt> LiveGlobalAgent::reconcile(Time now, ClusterId id, std::vector<Attempt> attempts) {
  std::ranges::sort(attempts);
  for (const JobId expected : std::set(jobs_.at(id))) {
    JobTable::Entry& job = *jobs_.find(expected);
    if (std::ranges::binary_search(attempts, job.attempt())) continue;
    const char* const why = "its cluster's store no longer has it";
    if (job.record.state == JobState::kRunning && !job.spec->job.movable) {
      jobs_.note_ending(now, job, {job.attempt(), JobState::kFailed, why, -1, now, {}, {}});
    } else {
      jobs_.take_back(now, job, job.record.state == JobState::kRunning ? why : "");
    }
  }
  std::erase_if(attempts, [&](const Attempt& attempt) { return jobs_.find(attempt, id) != nullptr; });
  return attempts;
}

void LiveGlobalAgent::end_session(ClusterId id, const std::string& why) {
  Member& member = members_[id];
  member.channel.reset();
  member.review_at = 0;
  agent_->disconnect(id);
  for (const auto& [question, listener] : std::exchange(member.listeners, {})) listener(std::nullopt);
  if (!why.empty())
    events().push_back({LogEvent::Level::kWarning,
                        "cluster_lost",
                        {{"cluster", member.record.hello.name}, {"reason", why}}});
}

void LiveGlobalAgent::watch_members(Time now) {
  for (ClusterId id = 0; id < members_.size(); ++id) {
    if (members_[id].channel && now >= members_[id].heard + options_.silence())
      end_session(id, "it is silent");
    if (!members_[id].channel && now >= members_[id].review_at) reclaim(now, id);
  }
}

void LiveGlobalAgent::reclaim(Time now, ClusterId id) {
  Member& member = members_[id];
  // The margin is for clocks that run at different rates, and for the time that killing takes.
  const Time lapsed = member.heard + member.record.lease + (member.record.lease / 10) + kSecond;
  const Time abandoned =
      member.record.mode == ClusterMode::kEvicted ? member.heard + options_.silence() : kNever;
  for (const JobId kept : std::set(jobs_.at(id))) {
    JobTable::Entry& job = *jobs_.find(kept);
    const bool movable = job.spec->job.movable;
    if (now >= (movable ? lapsed : abandoned))
      jobs_.take_back(
          now, job,
          movable ? "that went silent until its lease had lapsed" : "that was evicted while silent");
  }
  if (now >= lapsed && jobs_.at(id).empty()) agent_->vacate(id);
  member.review_at = std::min(lapsed > now ? lapsed : kNever, abandoned > now ? abandoned : kNever);
}

}  // namespace fedsched
