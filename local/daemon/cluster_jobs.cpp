#include "local/daemon/cluster_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/parse/quantity.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

/// A Kubernetes cluster begins with the nodes that it had, since its API server may be away.
Cluster with_last_nodes(Cluster cluster, const Database& database, const Executor& executor) {
  const std::optional<std::string> before = database.get("cluster");
  if (cluster.kubernetes && before && database.get("executor") == executor.site())
    cluster.groups = from_bytes<Cluster>(*before).groups;
  return cluster;
}

bool same_allowances(const QueueAllowances& a, const QueueAllowances& b) {
  const auto limits = [](const QueueAllowances& shares) {
    std::vector<std::pair<std::string, Resources>> result;
    for (const QueueAllowance& queue : shares.queues) {
      if (queue.allowance != kNoQuota) result.emplace_back(queue.name, queue.allowance);
    }
    return result;
  };
  return limits(a) == limits(b);
}

}  // namespace

ClusterJobs::ClusterJobs(Time now, Cluster cluster, Database& database, Executor& executor,
                         LocalPartsMaker make_parts)
    : store_(database),
      executor_(executor),
      make_parts_(std::move(make_parts)),
      policy_{kPlainLocalPolicy, {}, {}, 0},
      nodes_(with_last_nodes(std::move(cluster), database, executor)) {
  for (const ClusterStore::Stored& stored : store_.load()) jobs_.try_emplace(stored.order.attempt, stored);
  const Cluster& listed = nodes_.listed();
  const std::optional<std::string> before = database.get("cluster");
  const std::string site = database.get("executor").value_or("");
  const bool changed =
      before && (from_bytes<Cluster>(*before).groups != listed.groups || site != executor.site());
  if (changed && std::ranges::any_of(jobs_, [](const auto& job) { return !job.second.ended(); })) {
    throw InputError(
        fmt::format("the nodes or the executor of cluster {} have changed while it has jobs; start it as "
                    "before ({}), and change them once those have ended",
                    quote(listed.name), printable(site)));
  }
  database.put("executor", executor.site());
  database.put("cluster", to_bytes(listed));
  if (const auto policy = database.get("policy")) policy_ = from_bytes<SerializedPolicy>(*policy);
  if (const auto shares = database.get("shares")) shares_ = from_bytes<QueueAllowances>(*shares);
  rebuild(now);
  for (auto& [attempt, job] : jobs_) {
    stop_runs(job);
    watch_deadline(job);
    for (const auto& [key, run] : job.active()) to_start_.push_back(run.record.id);
  }
}

JobProgress::Active* ClusterJobs::running(const RunId& id) {
  const auto job = jobs_.find(id.attempt);
  return job != jobs_.end() ? job->second.running(id) : nullptr;
}

void ClusterJobs::watch_deadline(const JobProgress& job) {
  const Time deadline = job.order().spec->deadline;
  if (job.started() != kNever && deadline != kNever)
    deadlines_.emplace(job.started() + deadline, job.order().attempt);
}

void ClusterJobs::watch_overrun(JobProgress::Active& run, Time due) {
  overruns_.erase({std::exchange(run.due, due), run.record.id});
  if (due != kNever) overruns_.emplace(due, run.record.id);
}

void ClusterJobs::set_policy(Time now, const SerializedPolicy& policy) {
  if (policy == policy_) return;
  policy_ = policy;
  store_.database().put("policy", to_bytes(policy_));
  events_.push_back({LogEvent::Level::kInfo, "policy_set", {{"policy", policy.name}}});
  rebuild(now);
}

JobProgress* ClusterJobs::current(JobId id) {
  for (auto entry = jobs_.lower_bound({id, 0}); entry != jobs_.end() && entry->first.job == id; ++entry) {
    if (!entry->second.stopping() && !entry->second.ended()) return &entry->second;
  }
  return nullptr;
}

void ClusterJobs::deliver(Time now, const Deliver& order) {
  require(!jobs_.contains(order.attempt) && current(order.attempt.job) == nullptr,
          "a job is delivered to a cluster once at a time");
  store_.add(order, now);
  const JobProgress& job =
      jobs_.try_emplace(order.attempt, ClusterStore::Stored{order, now, std::nullopt, {}}).first->second;
  agent_->receive(now, job.assignment());
  has_news_ = true;
}

void ClusterJobs::command(Time now, const Command& command) {
  has_news_ = true;
  if (const auto* recalled = std::get_if<Recall>(&command)) {
    recall(recalled->job);
  } else if (const auto* eviction = std::get_if<Evict>(&command)) {
    if (const JobProgress* const job = current(eviction->job))
      stop(now, {job->order().attempt, JobState::kQueued});
  } else {
    agent_->receive(now, command);
  }
  if (const auto* forecast = std::get_if<BacklogForecast>(&command)) forecast_ = *forecast;
  if (const auto* shares = std::get_if<QueueAllowances>(&command)) {
    if (!same_allowances(shares_.value_or(QueueAllowances()), *shares))
      store_.database().put("shares", to_bytes(*shares));
    shares_ = *shares;
  }
}

void ClusterJobs::recall(JobId id) {
  const JobProgress* const job = current(id);
  if (job == nullptr || job->started() != kNever) return;
  agent_->abandon(id);
  news_.report.returned.push_back(id);
  forget(Attempt(job->order().attempt));
}

void ClusterJobs::stop(Time now, const Stop& order) {
  if (const auto job = jobs_.find(order.attempt); job != jobs_.end())
    set_verdict(job->second, {order.attempt, order.state, {}, -1, now, {}, {}});
}

void ClusterJobs::drop(Time now, const Attempt& attempt) {
  stop(now, {attempt, JobState::kCancelled});
  if (const auto job = jobs_.find(attempt); job != jobs_.end() && job->second.ended()) forget(attempt);
}

void ClusterJobs::forget(const Attempt& attempt) {
  store_.remove(attempt);
  untold_endings_.erase(attempt);
  jobs_.erase(attempt);
}

void ClusterJobs::set_verdict(JobProgress& job, const AttemptEnd& verdict) {
  if (job.stopping() || job.succeeded()) return;
  job.set_verdict(verdict);
  store_.set_verdict(verdict);
  agent_->abandon(verdict.attempt.job);
  stop_runs(job);
  note_if_ended(job);
}

void ClusterJobs::stop_runs(JobProgress& job) {
  for (const auto& [key, run] : job.active()) {
    if (!run.record.result && job.must_stop(run)) to_stop_.push_back(job.order_of(run.record));
  }
}

void ClusterJobs::note_if_ended(const JobProgress& job) {
  has_news_ = true;
  if (job.ended()) untold_endings_.insert(job.order().attempt);
}

void ClusterJobs::decide(Time now) {
  for (const RunEnd& end : executor_.collect(now)) conclude(now, end);
  apply_changes(now);
  do_chores(now);
  has_news_ |= agent_->wake_time() <= now;
  for (bool answered = true; answered;) {
    const LocalDecision& decision = agent_->decide(now);
    for (const LaunchId id : decision.launches) launch(now, id);
    std::optional<std::vector<float>> scores =
        decision.request && service_ ? service_->ask(decision.request->query) : std::nullopt;
    answered = scores.has_value();
    if (scores && decision.request) agent_->answer(decision.request->id, std::move(*scores));
  }
}

void ClusterJobs::launch(Time now, LaunchId id) {
  const Launch& launch = agent_->launch(id);
  JobProgress* const job = current(launch.job);
  require(job != nullptr, "only a current attempt starts");
  const Slot& slot = launch.slots.front();
  RunRecord record{job->next_run(launch.task), slot.node,   nodes_.name(slot.node), slot.devices, now,
                   agent_->scorecard(id),      std::nullopt};
  for (Scorecard::Score& score : record.scorecard.scores) score.name = nodes_.name(score.candidate);
  if (const auto& settings = nodes_.listed().kubernetes; settings && settings->places_itself)
    record.scorecard = {};
  if (job->started() == kNever) news_.starts.push_back({record.id.attempt, now});
  store_.save(record);
  JobProgress::Active& run = job->note_start(record);
  run.launch = id;
  watch_deadline(*job);
  watch_overrun(run, now + std::max(launch.spec->estimate, kSecond));
  to_start_.push_back(record.id);
  has_news_ = true;
}

void ClusterJobs::conclude(Time now, const RunEnd& end) {
  using Kind = JobProgress::Consequence::Kind;
  JobProgress::Active* const run = running(end.id);
  if (run == nullptr) return;
  JobProgress& job = jobs_.at(end.id.attempt);
  watch_overrun(*run, kNever);
  RunRecord record = run->record;
  record.result = end.result;
  store_.save(record);
  events_.push_back({LogEvent::Level::kInfo,
                     "run_ended",
                     {{"job", end.id.attempt.job},
                      {"task", job.job().tasks[end.id.task].name},
                      {"instance", static_cast<std::uint64_t>(end.id.instance)},
                      {"node", record.node_name},
                      {"result", end.result.text}}});

  if (end.result.kind == RunResult::Kind::kLapsed ||
      (end.result.kind == RunResult::Kind::kBarred && !job.has_results()))
    set_verdict(job, {end.id.attempt, JobState::kQueued, "it " + end.result.text, -1, now, {}, {}});
  const auto [kind, freed] = job.note_end(end.id, end.result);
  if (kind == Kind::kStopGang) stop_runs(job);
  if (kind == Kind::kFailed) set_verdict(job, job.failure());
  if (kind == Kind::kAgain && !job.stopping()) {
    agent_->lose(now, freed.front());
  } else {
    for (const LaunchId launch : freed) agent_->finish(now, launch);
  }
  note_if_ended(job);
}

void ClusterJobs::do_chores(Time now) {
  while (!overruns_.empty() && overruns_.begin()->first <= now) {
    const RunId id = overruns_.begin()->second;
    JobProgress::Active& run = *jobs_.at(id.attempt).running(id);
    watch_overrun(run, agent_->extend(now, run.launch));
    has_news_ = true;
  }
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    const auto job = jobs_.find(deadlines_.extract(deadlines_.begin()).value().second);
    if (job == jobs_.end()) continue;
    const std::string why =
        fmt::format("it exceeded its deadline of {} s", format_seconds(job->second.order().spec->deadline));
    set_verdict(job->second, {job->first, JobState::kFailed, why, -1, now, {}, {}});
  }
  if (now >= next_tidy_) {
    next_tidy_ = now + (3600 * kSecond);
    executor_.tidy([&](const Attempt& attempt) { return jobs_.contains(attempt); });
  }
  if (now >= next_measure_) measure(now);
}

void ClusterJobs::measure(Time now) {
  next_measure_ = now + kSecond;
  Monitor& monitor = agent_->monitor();
  executor_.measure(now, monitor);
  Usage mean{};
  for (NodeId node = 0; node < monitor.size(); ++node)
    std::ranges::transform(mean, monitor.mean(now, node), mean.begin(), [&](double sum, double share) {
      return sum + (share / static_cast<double>(monitor.size()));
    });
  has_news_ |= std::exchange(news_.usage, mean) != mean;
}

void ClusterJobs::carry_out_stops() {
  for (const RunRequest& order : std::exchange(to_stop_, {})) executor_.stop(order);
}

void ClusterJobs::carry_out_starts() {
  for (const RunId& id : std::exchange(to_start_, {})) {
    const JobProgress::Active* const run = running(id);
    if (run == nullptr) continue;
    const JobProgress& job = jobs_.at(id.attempt);
    if (!job.must_stop(*run)) executor_.start(job.order_of(run->record));
  }
  executor_.end_round();
}

Time ClusterJobs::wake_time() const {
  return std::min({agent_->wake_time(), executor_.wake_time(), next_measure_,
                   overruns_.empty() ? kNever : overruns_.begin()->first});
}

Join ClusterJobs::introduce(Time now) {
  Report report;
  agent_->report(now, report);
  Join join{agent_->hello(), {}, executor_.name(), {}, report.summary};
  join.hello.capabilities = executor_.capabilities();
  reshaped_ = false;
  news_.starts.clear();
  news_.report.returned.clear();
  for (const auto& [attempt, job] : jobs_) {
    join.attempts.push_back(attempt);
    if (job.started() != kNever) news_.starts.push_back({attempt, job.started()});
    note_if_ended(job);
  }
  has_news_ = true;
  return join;
}

Update ClusterJobs::take_news(Time now) {
  Update update{
      {}, std::exchange(news_.starts, {}), take_endings(), news_.usage, news_.trouble, news_.unmeasured};
  agent_->report(now, update.report);
  update.report.started.clear();
  update.report.finished.clear();
  update.report.returned = std::exchange(news_.report.returned, {});
  has_news_ = !untold_endings_.empty();
  return update;
}

std::vector<AttemptEnd> ClusterJobs::take_endings() {
  constexpr std::size_t kMostEndings = 1000;
  constexpr std::size_t kMostDurations = 100'000;
  const auto has_command = [](const TaskProgram& program) { return !program.command.empty(); };
  std::vector<AttemptEnd> endings;
  std::size_t durations = 0;
  while (!untold_endings_.empty() && endings.size() < kMostEndings && durations < kMostDurations) {
    const JobProgress& job = jobs_.at(untold_endings_.extract(untold_endings_.begin()).value());
    AttemptEnd& ending = endings.emplace_back(job.ending());
    durations += ending.durations.size();
    if (!executor_.runs_commands() && ending.state == JobState::kSucceeded &&
        std::ranges::any_of(job.order().spec->programs, has_command))
      ending.message = "it was only emulated, and no command ran";
  }
  return endings;
}

JobAnswer ClusterJobs::answer(Time now, const JobQuestion& question) const {
  JobAnswer answer;
  answer.question = question.id;
  if (question.kind == JobQuestion::Kind::kListLogs)
    answer.streams = executor_.logs(question.attempt, question.offset);
  if (question.kind == JobQuestion::Kind::kReadLog)
    answer.bytes = executor_.read_log(question.attempt, question.stream, question.offset);
  if (const auto job = jobs_.find(question.attempt);
      job != jobs_.end() && question.kind == JobQuestion::Kind::kExplain) {
    if (!job->second.stopping()) answer.reason = agent_->explain(now, question.attempt.job);
    if (answer.reason && !news_.trouble.empty()) answer.reason->text += "; in this cluster, " + news_.trouble;
    if (std::string obstacle = executor_.obstacle(question.attempt); !obstacle.empty())
      answer.reason = {hold::kCluster, nodes_.listed().name, std::move(obstacle)};
    answer.runs = job->second.listed_runs();
  }
  return answer;
}

}  // namespace fedsched
