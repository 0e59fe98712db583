#include "global/daemon/live_global_agent.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

/// While the policy does not suit the number of clusters.
constexpr const char* kPlainGlobalPolicy = "late/shortest/best-fit";

/// The stored one if it was made from the same command line's.
SerializedPolicy policy_in(const Database& database, const SerializedPolicy& given) {
  const std::optional<std::string> loaded = database.get("policy");
  return loaded && database.get("policy_given") == to_bytes(given) ? from_bytes<SerializedPolicy>(*loaded)
                                                                   : given;
}

/// A moment by a peer's clock, which read `peer_now`, by ours.
Time by_our_clock(Time time, Time peer_now, Time now) {
  constexpr Time kFar = kNever / 4;
  return std::clamp<Time>(time, 0, kFar) - std::clamp<Time>(peer_now, 0, kFar) + now;
}

std::unique_ptr<GlobalAgent> make_agent(GlobalPolicy parts, const Rules& rules) {
  auto agent = std::make_unique<GlobalAgent>(std::vector<Hello>(), std::move(parts.router),
                                             std::move(parts.order), nullptr, rules);
  agent->keep_scorecards();
  return agent;
}

}  // namespace

void retime(Summary& summary, Time now) {
  if (summary.backfill) summary.backfill->until = by_our_clock(summary.backfill->until, summary.time, now);
  summary.time = now;
}

void LiveGlobalAgent::Member::send(const ToLocal& message) {
  if (channel) channel->send(to_bytes(message));
}

LiveGlobalAgent::LiveGlobalAgent(Time now, Database& database, LiveGlobalOptions options,
                                 const std::string& fresh_name)
    : database_(database),
      options_(std::move(options)),
      store_(database),
      name_(database.get("name").value_or(fresh_name)),
      policy_(policy_in(database, options_.policy)),
      agent_(make_agent(make_parts(0), options_.rules)),
      jobs_(store_, *agent_, options_.limits) {
  if (name_ == fresh_name) database.put("name", name_);
  if (policy_ == options_.policy && database.get("policy"))
    database.change("DELETE FROM meta WHERE key = 'policy'");
  for (ClusterRecord& record : store_.clusters()) {
    const auto id = static_cast<ClusterId>(members_.size());
    member_ids_[record.hello.name] = id;
    agent_->join(id, record.hello);
    agent_->disconnect(id);
    // It may have got a lease just before this start.
    members_.push_back({std::move(record), now});
  }
  renew_parts();
  jobs_.load(member_ids_);
}

GlobalPolicy LiveGlobalAgent::make_parts(std::size_t clusters) {
  unsuited_.clear();
  try {
    return options_.make_parts(policy_, clusters);
  } catch (const InputError& problem) {
    unsuited_ = problem.what();
    return options_.make_parts({kPlainGlobalPolicy, {}, {}, 0}, clusters);
  }
}

void LiveGlobalAgent::renew_parts() {
  GlobalPolicy parts = make_parts(members_.size());
  agent_->set_policy(std::move(parts.router), std::move(parts.order), std::move(parts.controller));
  if (!unsuited_.empty() && !members_.empty())
    events().push_back({LogEvent::Level::kWarning,
                        "policy_unsuited",
                        {{"reason", unsuited_}, {"instead", kPlainGlobalPolicy}}});
}

void LiveGlobalAgent::set_policy(const SerializedPolicy& policy) {
  policy_ = policy;
  database_.put("policy", to_bytes(policy_));
  database_.put("policy_given", to_bytes(options_.policy));
  renew_parts();
  for (Member& member : members_) member.send(Welcome{name_, policy_, options_.lease, {}});
  events().push_back({LogEvent::Level::kInfo, "model_loaded", {{"policy", policy_.name}}});
}

void LiveGlobalAgent::cancel(Time now, JobId id) {
  if (const JobTable::Entry* const job = jobs_.cancel(now, id)) tell_to_stop(*job);
}

void LiveGlobalAgent::tell_to_stop(const JobTable::Entry& job) {
  if (!job.cluster) return;
  Member& member = members_[*job.cluster];
  if (job.record.cancelling || member.record.mode == ClusterMode::kEvicted)
    member.send(Stop{job.attempt(), job.record.cancelling ? JobState::kCancelled : JobState::kQueued});
}

void LiveGlobalAgent::set_mode(const std::string& cluster, ClusterMode mode) {
  const auto found = member_ids_.find(cluster);
  if (found == member_ids_.end()) {
    std::vector<std::string> names;
    names.reserve(members_.size());
    for (const auto& [name, id] : member_ids_) names.push_back(name);
    throw Rejection(Rejection::Kind::kUnknown, unknown_word("cluster", cluster, names));
  }
  const ClusterId id = found->second;
  Member& member = members_[id];
  member.record.mode = mode;
  member.review_at = 0;
  store_.set_cluster(id, member.record);
  agent_->set_accepts(id, mode == ClusterMode::kActive && member.channel);
  for (const JobId job : jobs_.at(id)) tell_to_stop(*jobs_.find(job));
  constexpr std::array<const char*, 3> kEvents = {"cluster_resumed", "cluster_draining", "cluster_evicted"};
  events().push_back(
      {LogEvent::Level::kInfo, kEvents.at(static_cast<std::size_t>(mode)), {{"cluster", cluster}}});
}

void LiveGlobalAgent::hear(Time now, ClusterId id, ToGlobal message) {
  if (auto* const update = std::get_if<Update>(&message)) {
    apply(now, id, std::move(*update));
  } else if (auto* const answer = std::get_if<JobAnswer>(&message)) {
    if (auto listener = members_[id].listeners.extract(answer->question))
      listener.mapped()(std::move(*answer));
  } else {
    throw ProtocolError("it joins twice in one session");
  }
}

// Whatever it says of an attempt that is not a job's current one, in that very cluster, is ignored.
void LiveGlobalAgent::apply(Time now, ClusterId id, Update update) {
  if (update.report.acknowledged > agent_->view(id).commands_sent())
    throw ProtocolError("it acknowledges more than it was sent");
  const Time peer_now = update.report.summary.time;
  Report report{
      update.report.acknowledged, std::move(update.report.summary), update.report.fell_back, {}, {}, {}, {}};
  retime(report.summary, now);
  for (const JobStart& start : update.starts) {
    JobTable::Entry* const job = jobs_.find(start.attempt, id);
    if (job == nullptr || job->record.state != JobState::kQueued) continue;
    jobs_.note_started(by_our_clock(start.time, peer_now, now), *job);
    report.started.push_back(start.attempt.job);
  }
  agent_->receive(id, report);
  members_[id].usage = update.usage;
  members_[id].trouble = std::move(update.trouble);
  members_[id].unmeasured = std::move(update.unmeasured);
  for (const JobId returned : update.report.returned) {
    JobTable::Entry* const job = jobs_.find(returned);
    if (job != nullptr && job->cluster == id && job->record.state == JobState::kQueued)
      jobs_.take_back(now, *job, {});
  }
  Drop done;
  for (AttemptEnd& ending : update.endings) {
    ending.end = by_our_clock(ending.end, peer_now, now);
    if (JobTable::Entry* const job = jobs_.find(ending.attempt, id)) jobs_.note_ending(now, *job, ending);
    done.attempts.push_back(ending.attempt);
  }
  if (!done.attempts.empty()) members_[id].send(done);
}

void LiveGlobalAgent::dispatch(Time now, const Dispatch& order) {
  Member& member = members_[order.cluster];
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (std::is_same_v<Body, Assign>) {
          JobTable::Entry& job = *jobs_.find(body.job->id);
          jobs_.note_sent(now, job, order.cluster);
          member.send(Deliver{job.attempt(), job.spec, body.max_wait,
                              body.overtaken == kNever ? kNever : now - body.overtaken});
        } else {
          member.send(body);
        }
      },
      order.command);
}

std::vector<AddressedFrame> LiveGlobalAgent::settle(Time now) {
  // So that requests and reports get their turn during a long series of rounds.
  constexpr int kMostRounds = 256;
  watch_members(now);
  jobs_.admit(now);
  unsettled_ = true;
  for (int round = 0; round < kMostRounds && unsettled_; ++round) {
    const std::vector<Dispatch>& dispatches = agent_->decide(now);
    for (const Dispatch& order : dispatches) dispatch(now, order);
    unsettled_ = !dispatches.empty();
  }
  sample_load(now);
  jobs_.flush();
  database_.commit();

  std::vector<AddressedFrame> frames = std::exchange(resets_, {});
  for (Member& member : members_) {
    while (std::optional<Frame> frame = member.channel ? member.channel->poll(now) : std::nullopt)
      frames.push_back({member.record.hello.name, std::move(*frame)});
  }
  return frames;
}

Time LiveGlobalAgent::wake_time() const {
  Time time = unsettled_ ? 0 : agent_->wake_time();
  for (const Member& member : members_)
    time = std::min(time, member.channel ? member.channel->wake_time() : member.review_at);
  return time;
}

void LiveGlobalAgent::ask(const std::string& cluster, JobQuestion question, Listener listener) {
  Member& member = members_[member_ids_.at(cluster)];
  if (!member.channel) {
    listener(std::nullopt);
    return;
  }
  question.id = ++last_question_;
  member.listeners[question.id] = std::move(listener);
  member.send(question);
}

Explanation LiveGlobalAgent::explain(Time now, JobId id) {
  const JobTable::Entry* const entry = jobs_.find(id);
  Explanation result{store_.find(id).value_or(JobRecord()),
                     entry != nullptr ? entry->spec : store_.spec(id),
                     std::nullopt,
                     {},
                     {}};
  if (!has_ended(result.job.state)) result.reason = reason_for(now, entry);
  if (result.job.cluster.empty()) return result;
  JobDetails details = store_.details(id);
  result.scorecard = std::move(details.scorecard);
  if (details.ending) result.runs = std::move(details.ending->runs);
  return result;
}

std::optional<Reason> LiveGlobalAgent::reason_for(Time now, const JobTable::Entry* entry) const {
  if (entry == nullptr)
    return Reason{hold::kBacklog,
                  {},
                  fmt::format("the policy sees the first {} of the queue, and this one is behind those",
                              counted(static_cast<std::int64_t>(options_.limits.window), "job"))};
  if (!entry->cluster || members_[*entry->cluster].channel) {
    std::optional<Reason> reason = agent_->explain(now, entry->record.id);
    const auto meant = reason ? member_ids_.find(reason->cluster) : member_ids_.end();
    if (reason && meant != member_ids_.end() && !members_[meant->second].trouble.empty())
      reason->text +=
          fmt::format("; in cluster {}, {}", quote(meant->first), members_[meant->second].trouble);
    return reason;
  }
  const char* const fate = entry->spec->job.movable
                               ? "it goes elsewhere once the cluster's lease has lapsed"
                               : "it waits for it, unless an operator runs `fedsched cluster evict`";
  return Reason{hold::kOutage, entry->record.cluster,
                fmt::format("its cluster has been silent for {}; {}",
                            describe_seconds(to_seconds(now - members_[*entry->cluster].heard)), fate)};
}

Overview LiveGlobalAgent::overview(Time now) const {
  Overview result{now, unsuited_.empty() ? policy_.name : kPlainGlobalPolicy, agent_->fell_back(), {}, {}};
  Resources capacity;
  Amounts reserved;
  for (ClusterId id = 0; id < members_.size(); ++id) {
    const Member& member = members_[id];
    const ClusterView& view = agent_->view(id);
    result.clusters.push_back({member.record, member.channel.has_value(), now - member.heard,
                               jobs_.at(id).size(), view.used(), view.load(), member.usage, member.trouble,
                               member.unmeasured});
    capacity += view.capacity();
    reserved += view.used();
  }
  std::map<std::string, QueueOverview> queues;
  for (const auto& [name, counts] : jobs_.counts()) queues[name] = {{name}, counts};
  // The ledger is kept only once there is more than the default queue, which has the rest.
  const QueueLedger& ledger = agent_->ledger();
  for (QueueLedger::Number number = ledger.size(); number-- > 0;) {
    const QueueSpec& spec = ledger.spec(number);
    const Amounts held = number > 0 ? ledger.taken(number) : at_least_zero(reserved);
    reserved -= held;
    if (!queues.contains(spec.name) && std::ranges::count(options_.rules.queues, spec) == 0) continue;
    queues[spec.name].spec = spec;
    queues[spec.name].share = dominant_share(held, capacity);
  }
  for (auto& [name, queue] : queues) result.queues.push_back(std::move(queue));
  return result;
}

void LiveGlobalAgent::sample_load(Time now) {
  constexpr Time kPeriod = 5 * kSecond;
  constexpr std::size_t kKept = 720;
  if (!history_.empty() && now < history_.back().time + kPeriod) return;
  LoadSample& sample = history_.emplace_back(LoadSample{now, jobs_.queued(), {}});
  for (ClusterId id = 0; id < members_.size(); ++id)
    sample.reserved.push_back(
        members_[id].channel
            ? static_cast<float>(dominant_share(agent_->view(id).used(), agent_->view(id).capacity()))
            : -1);
  if (history_.size() > kKept) history_.pop_front();
}

}  // namespace fedsched
