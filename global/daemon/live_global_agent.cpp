#include "global/daemon/live_global_agent.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "global/usage/past_usage.hpp"
#include "transport/codec/frontier_summary.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

/// Converts a time from a peer's clock, which reads `peer_now`, to ours, which reads `now`.
Time by_our_clock(Time time, Time peer_now, Time now) {
  constexpr Time kFar = kNever / 4;
  return std::clamp<Time>(time, 0, kFar) - std::clamp<Time>(peer_now, 0, kFar) + now;
}

/// Converts a summary to RoomGroups, and to our clock as if it had taken no time to arrive.
void convert(const Hello& hello, Time now, Summary& summary) {
  if (!hello.is_current) add_room_groups(hello, summary);
  for (std::vector<PlannedStart>* const starts : {&summary.reservations, &summary.offers}) {
    for (PlannedStart& start : *starts) start.time = by_our_clock(start.time, summary.time, now);
  }
  summary.time = now;
}

std::unique_ptr<GlobalAgent> make_agent(GlobalPolicy parts, const Rules& rules) {
  auto agent = std::make_unique<GlobalAgent>(std::vector<Hello>(), std::move(parts.router),
                                             std::move(parts.order), nullptr, rules);
  agent->keep_scorecards();
  agent->keep_history();
  agent->ledger().tell_all();
  return agent;
}

}  // namespace

LiveGlobalAgent::LiveGlobalAgent(Time now, Database& database, LiveGlobalOptions options,
                                 const std::string& fresh_name)
    : database_(database),
      options_(std::move(options)),
      store_(database),
      name_(database.get("name").value_or(fresh_name)),
      policy_(database, options_.policy, options_.make_parts),
      rules_(database, options_.rules, options_.rules_written),
      sessions_(now, store_, name_, options_.lease, options_.delivery),
      queue_peaks_(database) {
  if (name_ == fresh_name) database.put("name", name_);
  if (rules_.are_reloaded())
    events_.push_back({LogEvent::Level::kWarning,
                       "rules_kept",
                       {{"reason", "they were reloaded after the federation file was last written"}}});
  count_past_usage(database, store_);
  load(now);
}

void LiveGlobalAgent::load(Time now) {
  const JobId last_id = jobs_ ? jobs_->last_id() : 0;
  jobs_.reset();
  agent_ = make_agent(policy_.make_parts(0), rules_.get());
  jobs_ = std::make_unique<JobTable>(store_, *agent_, options_.limits, events_);
  jobs_->skip_ids_to(last_id);
  for (ClusterId id = 0; id < sessions_.size(); ++id) {
    agent_->join(id, sessions_.record(id).hello);
    agent_->disconnect(id);
  }
  install_policy();
  jobs_->load(now, sessions_.ids());
  if (const auto stored = database_.get("past_use"))
    agent_->ledger().restore_pasts(now, from_bytes<QueueAllowances>(*stored));
  needs_round_ = true;
}

void LiveGlobalAgent::unload() {
  jobs_->flush();
  database_.put("past_use", to_bytes(agent_->ledger().pasts()));
  for (ClusterId id = 0; id < sessions_.size(); ++id) {
    if (!sessions_.is_connected(id)) continue;
    sessions_.ask_to_rejoin(id);
    end_session(id, {});
  }
}

void LiveGlobalAgent::tick(Time now) {
  next_tick_ = now + kSecond;
  jobs_->give_up_oversized(now);
  if (now >= next_booking_) {
    next_booking_ = now + options_.booking_period;
    for (ClusterId id = 0; id < sessions_.size(); ++id)
      jobs_->book_usage(id, sessions_.last_heard(id), options_.booking_period / 2);
  }
  take_samples(now);
}

void LiveGlobalAgent::take_samples(Time now) {
  constexpr Time kSavePeriod = 60 * kSecond;
  if (history_.is_due(now)) history_.add(sample_load(now, view()));
  for (const auto& [queue, counts] : jobs_->counts()) {
    const std::int64_t queued = counts[static_cast<std::size_t>(JobState::kQueued)];
    const std::int64_t running = counts[static_cast<std::size_t>(JobState::kRunning)];
    const std::optional<QueueId> id = queued + running > 0 ? agent_->ledger().id_of(queue) : std::nullopt;
    if (!id) continue;
    const Amounts used = agent_->ledger().taken(*id);
    queue_peaks_.add(queue, {now, used[0] / kCore, used[1], used[2] / kDevice, queued, running});
  }
  if (now < next_save_ || agent_->ledger().size() == 1) return;
  next_save_ = now + kSavePeriod;
  database_.put("past_use", to_bytes(agent_->ledger().pasts()));
}

void LiveGlobalAgent::install_policy() {
  GlobalPolicy parts = policy_.make_parts(sessions_.size());
  agent_->set_policy(std::move(parts.router), std::move(parts.order), std::move(parts.controller));
  if (!policy_.fallback_reason().empty() && !sessions_.ids().empty())
    events_.push_back({LogEvent::Level::kWarning,
                       "policy_unsuited",
                       {{"reason", policy_.fallback_reason()}, {"instead", policy_.name_in_use()}}});
}

void LiveGlobalAgent::stop_if_unwanted(JobId id) {
  const OpenAttempt* const attempt = jobs_->find_open(id);
  if (attempt == nullptr) return;
  const LiveJob& job = jobs_->owner_of(id);
  if (job.is_ending() || job.record.suspended ||
      sessions_.record(attempt->cluster).mode == ClusterMode::kEvicted)
    sessions_.send(attempt->cluster,
                   Stop{attempt->record.attempt, job.is_ending() ? JobState::kCancelled : JobState::kQueued,
                        job.record.suspended});
}

std::size_t LiveGlobalAgent::alive_clusters(Time now) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      sessions_.ids(), [&](const auto& entry) { return sessions_.is_alive(now, entry.second); }));
}

void LiveGlobalAgent::receive(Time now, const std::string& cluster, Frame frame) {
  const std::optional<ClusterId> known = sessions_.find(cluster);
  try {
    if (known && sessions_.is_in_session(*known, frame)) {
      for (const std::string& message : sessions_.receive(now, *known, std::move(frame)))
        handle_message(now, *known, from_bytes<ToGlobal>(message));
      return;
    }
    const bool has_jobs = known && !jobs_->at(*known).empty();
    if (std::optional<Join> join = sessions_.check_join(now, cluster, frame, has_jobs))
      begin_session(now, std::move(frame), std::move(*join));
  } catch (const ProtocolError& problem) {
    events_.push_back(
        {LogEvent::Level::kWarning, "bad_message", {{"cluster", cluster}, {"reason", problem.what()}}});
    if (known && sessions_.is_connected(*known)) end_session(*known, "it sent a bad message");
  }
}

void LiveGlobalAgent::begin_session(Time now, Frame frame, Join join) {
  const std::optional<ClusterId> known = sessions_.find(join.hello.name);
  if (known && sessions_.is_connected(*known)) end_session(*known, {});
  const ClusterId id = sessions_.open(now, std::move(frame), join);

  agent_->join(id, std::move(join.hello));
  agent_->set_accepts(id, sessions_.record(id).mode == ClusterMode::kActive);
  Report state;
  state.summary = std::move(join.summary);
  convert(agent_->view(id).hello(), now, state.summary);
  agent_->receive(id, state);

  std::vector<Attempt> stale = jobs_->reconcile(now, id, std::move(join.attempts));
  sessions_.send(id, Welcome{name_, policy_.serialized(), options_.lease, std::move(stale)});
  for (const JobId job : jobs_->at(id)) stop_if_unwanted(job);
  events_.push_back({LogEvent::Level::kInfo,
                     "cluster_joined",
                     {{"cluster", sessions_.record(id).hello.name}, {"jobs", jobs_->at(id).size()}}});
  if (!known) install_policy();
}

void LiveGlobalAgent::end_session(ClusterId id, const std::string& why) {
  jobs_->stop_meters(id, sessions_.last_heard(id));
  sessions_.close(id);
  agent_->disconnect(id);
  questions_.cancel_all(id);
  if (!why.empty())
    events_.push_back({LogEvent::Level::kWarning,
                       "cluster_lost",
                       {{"cluster", sessions_.record(id).hello.name}, {"reason", why}}});
}

void LiveGlobalAgent::check_clusters(Time now) {
  for (ClusterId id = 0; id < sessions_.size(); ++id) {
    if (sessions_.has_gone_silent(now, id)) end_session(id, "it is silent");
    const std::optional<Reclaimable> reclaimable = sessions_.check_lease(now, id);
    if (!reclaimable) continue;
    for (const JobId assigned : std::set(jobs_->at(id))) {
      const bool movable = jobs_->owner_of(assigned).spec->job.movable;
      if (movable ? reclaimable->movable : reclaimable->unmovable)
        jobs_->take_back(
            now, *jobs_->find_open(assigned),
            movable ? "that went silent until its lease had lapsed" : "that was evicted while silent");
    }
    if (reclaimable->movable && jobs_->at(id).empty()) agent_->vacate(id);
  }
}

void LiveGlobalAgent::handle_message(Time now, ClusterId id, ToGlobal message) {
  if (auto* const update = std::get_if<Update>(&message)) {
    apply_update(now, id, std::move(*update));
  } else if (auto* const answer = std::get_if<JobAnswer>(&message)) {
    questions_.resolve(id, std::move(*answer));
  } else {
    throw ProtocolError("it joins twice in one session");
  }
}

// What an update says of an attempt counts only if that is the job's current attempt, and in this cluster.
void LiveGlobalAgent::apply_update(Time now, ClusterId id, Update update) {
  if (update.report.acknowledged > agent_->view(id).commands_sent())
    throw ProtocolError("it acknowledges more than it was sent");
  const Time peer_now = update.report.summary.time;
  Report report{
      update.report.acknowledged, std::move(update.report.summary), update.report.fell_back, {}, {}, {}, {}};
  convert(agent_->view(id).hello(), now, report.summary);
  for (const JobStart& start : update.starts) {
    OpenAttempt* const attempt = jobs_->find_open(start.attempt, id);
    if (attempt == nullptr) continue;
    if (!attempt->record.started) report.started.push_back(start.attempt.job);
    jobs_->note_started(by_our_clock(start.time, peer_now, now), start.pending, *attempt);
  }
  agent_->receive(id, report);
  sessions_.set_health(id, {update.usage, std::move(update.trouble), std::move(update.unmeasured)});
  for (const JobId returned : update.report.returned) {
    const OpenAttempt* const attempt = jobs_->find_open(returned);
    if (attempt != nullptr && attempt->cluster == id && !attempt->record.started)
      jobs_->take_back(now, *attempt, {});
  }
  for (const auto& [of, tally] : update.tallies) {
    if (OpenAttempt* const attempt = jobs_->find_open(of, id)) jobs_->note_tally(now, *attempt, tally);
  }
  Drop drop;
  for (AttemptEnd& outcome : update.endings) {
    outcome.end = std::min(by_our_clock(outcome.end, peer_now, now), now);
    if (const OpenAttempt* const attempt = jobs_->find_open(outcome.attempt, id))
      jobs_->note_ended(now, *attempt, outcome);
    drop.attempts.push_back(outcome.attempt);
  }
  if (!drop.attempts.empty()) sessions_.send(id, drop);
}

void LiveGlobalAgent::send_command(Time now, const Dispatch& dispatch) {
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (std::is_same_v<Body, Assign>) {
          sessions_.send(dispatch.cluster, jobs_->note_sent(now, body, dispatch.cluster));
        } else {
          sessions_.send(dispatch.cluster, body);
        }
      },
      dispatch.command);
}

std::vector<AddressedFrame> LiveGlobalAgent::decide_and_commit(Time now) {
  // The limit lets requests and reports in during a long series of rounds.
  constexpr int kMostRounds = 256;
  check_clusters(now);
  if (now >= next_tick_) tick(now);
  // Those that have not started go first, or they would start in the room that the others leave.
  std::vector<JobId> stops = jobs_->take_stops();
  std::ranges::stable_partition(stops, [&](JobId id) {
    const OpenAttempt* const attempt = jobs_->find_open(id);
    return attempt != nullptr && !attempt->record.started;
  });
  for (const JobId id : stops) stop_if_unwanted(id);
  jobs_->admit(now);
  needs_round_ = has_clusters();
  for (int round = 0; round < kMostRounds && needs_round_; ++round) {
    const std::vector<Dispatch>& dispatches = agent_->decide(now);
    for (const Dispatch& dispatch : dispatches) send_command(now, dispatch);
    needs_round_ = !dispatches.empty();
  }
  commit();
  return sessions_.take_frames(now);
}

void LiveGlobalAgent::commit() {
  jobs_->flush();
  database_.commit();
}

Time LiveGlobalAgent::wake_time() const {
  if (!has_clusters()) return kNever;
  return std::min({needs_round_ ? 0 : agent_->wake_time(), sessions_.wake_time(), jobs_->wake_time()});
}

void LiveGlobalAgent::ask(const std::string& cluster, JobQuestion question,
                          PendingQuestions::Callback callback) {
  const std::optional<ClusterId> found = sessions_.find(cluster);
  if (!found)
    throw Rejection(
        Rejection::Kind::kUnknown,
        fmt::format("cluster {}, which had the job and its output, has been removed", quote(cluster)));
  const ClusterId id = *found;
  if (!sessions_.is_connected(id)) {
    callback(std::nullopt);
    return;
  }
  question.id = questions_.add(id, std::move(callback));
  sessions_.send(id, question);
}

FederationStatus LiveGlobalAgent::overview(Time now) const {
  return {now, policy_.name_in_use(), agent_->fell_back(), describe_clusters(now, view()),
          describe_queues(view(), rules_.get())};
}

bool LiveGlobalAgent::serves(const std::string& kube_namespace) const {
  return std::ranges::any_of(agent_->views(), [&](const ClusterView& cluster) {
    return cluster.serves(kube_namespace).value_or(false);
  });
}

}  // namespace fedsched
