#include "experiments/replay/lock_step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// A chunk of the log ends at this many entries or time steps, so that the sink hears from a quiet replay
/// too.
constexpr std::size_t kLogChunk = 2048;

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace

LockStep::LockStep(std::vector<Hello> hellos, GlobalParts parts, ClusterLinks& links, LogSink sink,
                   Time delay)
    : steps_(hellos.size()),
      next_(hellos.size(), kNever),
      counts_(hellos.size()),
      controlled_(parts.controller != nullptr),
      agent_(std::move(hellos), std::move(parts.router), std::move(parts.order), std::move(parts.controller),
             parts.rules),
      links_(links),
      sink_(std::move(sink)),
      delay_(delay) {}

void LockStep::run(std::span<const JobPtr> jobs, const LockStepOptions& options) {
  std::span<const Time> explain_times = options.explain_at;
  choose_detail(jobs, options);
  if (options.forecaster) agent_.keep_history();
  // A controller must see the clusters before it acts, so each reports at the start.
  if ((controlled_ || options.has_outages) && !jobs.empty()) wake_clusters(jobs.front()->submit);
  while (!jobs.empty() || agent_.has_unfinished_jobs()) {
    const Time now = std::min(jobs.empty() ? kNever : jobs.front()->submit, next_time());
    require(now != kNever, "every job ends");
    if (now > options.cut) break;
    for (; !explain_times.empty() && explain_times.front() < now; explain_times = explain_times.subspan(1))
      explain(explain_times.front());
    if (options.on_moment) {
      flush();
      options.on_moment(now);
    }
    begin_moment(now);
    accepted_.clear();
    for (; !jobs.empty() && jobs.front()->submit == now; jobs = jobs.subspan(1)) submit(jobs.front());
    end_moment(now);
    if (options.forecaster && !accepted_.empty()) forecast(now, options.forecaster);
  }
  flush();
}

Time LockStep::next_time() const {
  return std::min({std::ranges::min(next_), agent_.wake_time(), commands_.next_time(), reports_.next_time()});
}

void LockStep::choose_detail(std::span<const JobPtr> jobs, const LockStepOptions& options) {
  will_explain_ = !options.explain_at.empty();
  lists_small_rooms_ = will_explain_ || options.forecaster;
  // Jobs in transit are taken from the rooms one by one, and any route must move a job whose nodes are
  // down.
  rooms_ = agent_.room_detail(jobs);
  if (options.has_outages || options.forecaster || (delay_ > 0 && rooms_ != RoomDetail::kNone))
    rooms_ = RoomDetail::kAll;
  least_demand_ = kNoQuota;
  for (const JobPtr& job : jobs) {
    for (const Task& task : job->tasks) least_demand_ = least_of(least_demand_, task.demand);
  }
}

void LockStep::begin_moment(Time now) {
  for (ClusterId cluster = 0; cluster < next_.size(); ++cluster) {
    if (next_[cluster] == now) due_.push_back(cluster);
  }
  while (reports_.next_time() == now) {
    const auto [cluster, report] = reports_.pop();
    agent_.receive(cluster, report);
  }
  exchange(now);
}

void LockStep::submit(const JobPtr& job) {
  if (std::optional<std::string> reason = agent_.submit(job)) {
    log_.refusals.push_back({job->id, std::move(*reason)});
  } else {
    accepted_.push_back(job->id);
  }
  if (log_.size() >= kLogChunk) flush();
}

void LockStep::end_moment(Time now) {
  for (;;) {
    const std::vector<Dispatch>& dispatches = agent_.decide(now);
    if (dispatches.empty()) break;
    for (const Dispatch& dispatch : dispatches) commands_.push(now + delay_, dispatch);
    exchange(now);
  }
  if (agent_.held_jobs() != held_) log_.held.push_back({now, held_ = agent_.held_jobs()});
  if (++moments_ >= kLogChunk) flush();
}

void LockStep::forecast(Time now, const StartForecaster& forecaster) {
  std::vector<StartForecast> forecasts;
  std::vector<JobId> waiting;
  for (const JobId job : accepted_) {
    if (agent_.is_waiting(job)) {
      waiting.push_back(job);
    } else {
      forecasts.push_back({job, now, now});
    }
  }
  if (!waiting.empty()) append(forecasts, forecaster(agent_.snapshot(now), waiting));
  std::ranges::sort(forecasts, {}, &StartForecast::job);
  append(log_.extra.forecasts, forecasts);
  if (!waiting.empty()) flush();  // the sink may want to end the replay, which is slow now
}

void LockStep::exchange(Time now) {
  while (commands_.next_time() == now) {
    Dispatch dispatch = commands_.pop();
    std::vector<Command>& commands = steps_[dispatch.cluster].commands;
    if (commands.empty()) due_.push_back(dispatch.cluster);
    commands.push_back(std::move(dispatch.command));
  }
  std::ranges::sort(due_);
  due_.erase(std::unique(due_.begin(), due_.end()), due_.end());
  for (const ClusterId cluster : due_) {
    Step& step = steps_[cluster];
    step.now = now;
    step.rooms = rooms_;
    step.least_demand = least_demand_;
    step.lists_small_rooms = lists_small_rooms_;
    step.controlled = controlled_;
    links_.send(cluster, step);
    step.commands.clear();
  }
  for (const ClusterId cluster : due_) {
    const StepReply& reply = links_.receive(cluster);
    delay_ > 0 ? reports_.push(now + delay_, {cluster, reply.report}) : agent_.receive(cluster, reply.report);
    next_[cluster] = reply.next;
    counts_[cluster] = reply.counts;
    append(log_.runs, reply.runs);
    if (reply.extra.size() > 0) log_extra(reply.extra);
    log_.samples.push_back({now, cluster, reply.report.summary.used, reply.report.summary.ready_instances});
    if (log_.size() >= kLogChunk) flush();
  }
  due_.clear();
}

void LockStep::explain(Time now) {
  std::map<JobId, Reason> reasons;
  for (const JobId job : agent_.jobs_to_explain()) reasons[job] = agent_.explain(now, job).value_or(Reason());
  for (ClusterId cluster = 0; cluster < steps_.size(); ++cluster) {
    links_.send(cluster, {.now = now, .commands = {}, .explains = true});
    for (const WaitSample& wait : links_.receive(cluster).extra.waits) {
      if (reasons[wait.job].rule.empty()) reasons[wait.job] = wait.reason;
    }
  }
  for (auto& [job, reason] : reasons) {
    if (const auto stop = last_preemption_.find(job); stop != last_preemption_.end())
      reason.text += fmt::format("; at {} s it was preempted {}", format_seconds(stop->second.run.end),
                                 describe(stop->second.cause));
    if (!reason.rule.empty()) log_.extra.waits.push_back({now, job, std::move(reason)});
    if (log_.size() >= kLogChunk) flush();
  }
}

void LockStep::log_extra(const OptionalLog& extra) {
  append(log_.extra.lost, extra.lost);
  append(log_.extra.preemptions, extra.preemptions);
  for (const PreemptedRun& victim : extra.preemptions) {
    if (will_explain_) last_preemption_.insert_or_assign(victim.run.job, victim);
  }
  append(log_.extra.nodes, extra.nodes);
  append(log_.extra.power, extra.power);
  append(log_.extra.placements, extra.placements);
}

void LockStep::flush() {
  log_.counts = agent_.counts();
  for (const Counts& counts : counts_) log_.counts += counts;
  log_.fell_back = agent_.fell_back();
  sink_(log_);
  log_.runs.clear();
  log_.samples.clear();
  log_.held.clear();
  log_.refusals.clear();
  log_.extra = {};
  moments_ = 0;
}

}  // namespace fedsched
