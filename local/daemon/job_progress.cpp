#include "local/daemon/job_progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/kubernetes/pod_spec.hpp"

namespace fedsched {

JobProgress::JobProgress(const ClusterStore::Stored& stored)
    : delivery_(stored.order),
      planned_(job_of(delivery_.spec)),
      received_(stored.received),
      verdict_(stored.verdict),
      tasks_(job().tasks.size()) {
  for (Members& members : start_groups(job())) {
    for (const TaskIndex task : members) tasks_[task].group = groups_.size();
    groups_.push_back({std::move(members)});
  }
  const bool is_whole = delivery_.remaining.empty();
  for (const InstanceRange& range : is_whole ? all_instances(job().tasks) : delivery_.remaining) {
    TaskState& state = tasks_.at(range.task);
    state.waiting[range.first] = range;
    state.failures += range.history.failures * (job().tasks[range.task].gang ? 0 : range.count);
    unfinished_ += range.count;
  }
  successes_.resize(spec().success_rules.size());
  replay(stored.runs);
}

// A gang's runs of one try start together, so each try is replayed as all its starts and then its ends.
void JobProgress::replay(std::vector<RunRecord> runs) {
  const auto try_of = [&](const RunRecord& run) {
    return std::pair(tasks_.at(run.id.task).group, run.id.tries);
  };
  std::ranges::stable_sort(runs, {}, try_of);
  for (auto first = runs.begin(); first != runs.end();) {
    const auto last = std::ranges::upper_bound(first, runs.end(), try_of(*first), {}, try_of);
    for (auto run = first; run != last; ++run) {
      Active& active = note_start(*run);
      active.record.result.reset();
      if (const std::optional<PreemptionCause>& cause = run->preemption) note_preemption(active, *cause);
    }
    for (; first != last; ++first) {
      if (const std::optional<RunResult>& result = first->result) note_end(first->id, *result);
    }
  }
}

// The agent only counts instances, since this object numbers them.
Assign JobProgress::assignment() const {
  Assign assign{
      planned_,           {},
      delivery_.max_wait, delivery_.overtaken_for == kNever ? kNever : received_ - delivery_.overtaken_for,
      delivery_.standing, delivery_.fixed_for > 0 ? time_after(received_, delivery_.fixed_for) : 0};
  if (delivery_.remaining.empty()) return assign;
  const std::vector<std::int32_t> counts = waiting_counts();
  for (TaskIndex task = 0; task < counts.size(); ++task) {
    if (counts[task] > 0) assign.remaining.push_back({task, 0, counts[task]});
  }
  return assign;
}

bool JobProgress::raise_demand(TaskIndex task, const Resources& least) {
  if (least.fits_in(demand(task))) return false;
  Job raised = *planned_;
  raised.tasks[task].demand = most_of(demand(task), least);
  planned_ = std::make_shared<const Job>(std::move(raised));
  return true;
}

bool JobProgress::avoid_node(TaskIndex task, const std::string& node, Selector admitted,
                             const std::vector<NodeGroup>& nodes) {
  constexpr std::size_t kMostAvoided = 16;
  std::vector<std::string>& avoided = tasks_[task].avoided_nodes;
  const auto refuser = std::ranges::find(nodes, node, &NodeGroup::name);
  // If the rules explain the refusal, they keep the task off that node and all like it.
  if (refuser == nodes.end() || matches(admitted, refuser->labels)) {
    if (std::ranges::count(avoided, node) == 0) avoided.push_back(node);
  }
  if (!avoided.empty())
    require_in_every_alternative({kubernetes::kNameLabel, avoided, /*excludes=*/true}, admitted);

  const std::int32_t needed = job().tasks[task].unit();
  std::int64_t fitting = 0;
  for (const NodeGroup& each : nodes) {
    if (matches(admitted, each.labels))
      fitting += times_on_empty_node(only_named_in(demand(task), each.capacity), each.capacity, needed);
  }
  const bool has_nodes = fitting >= needed && avoided.size() <= kMostAvoided;
  if (!has_nodes) avoided.clear();
  Job narrowed = *planned_;
  narrowed.tasks[task].selector = has_nodes ? admitted : job().tasks[task].selector;
  planned_ = std::make_shared<const Job>(std::move(narrowed));
  return has_nodes;
}

RunRequest JobProgress::request_for(const Active& run) const {
  const RunRecord& record = run.record;
  return {.id = record.id,
          .spec = delivery_.spec,
          .node = record.node,
          .devices = record.devices,
          .start = record.start,
          .node_name = record.node_name,
          .grace = record.preemption ? std::optional(record.preemption->grace) : std::nullopt,
          .disruptions = run.history.disruptions,
          .is_committed = has_results(),
          .avoided_nodes = tasks_[record.id.task].avoided_nodes};
}

bool JobProgress::meets_success_rule() const {
  for (std::size_t rule = 0; rule < successes_.size(); ++rule) {
    if (successes_[rule] >= spec().success_rules[rule].count) return true;
  }
  return false;
}

void JobProgress::change_spending(const RunRecord& run, Time time, double sign) {
  const Spending change = Spending::rate_of(job().tasks[run.id.task].demand, run.price) * sign;
  rate_ += change;
  offset_ += change * to_seconds(received_ - time);
}

Tally JobProgress::tally_at(Time now) const {
  Tally tally = tally_;
  tally.spent = offset_ + (rate_ * to_seconds(now - received_));
  tally.rate = active_.empty() ? Spending() : rate_;  // without the rounding errors
  return tally;
}

void JobProgress::count_success(const RunId& id, std::int64_t change) {
  const auto has_it = [&](const InstanceRange& range) {
    return range.task == id.task && range.first <= id.instance && id.instance < range.end();
  };
  for (std::size_t rule = 0; rule < successes_.size(); ++rule) {
    if (std::ranges::any_of(spec().success_rules[rule].instances, has_it)) successes_[rule] += change;
  }
}

JobProgress::Active* JobProgress::running(const RunId& id) {
  const auto found = active_.find({id.task, id.instance});
  return found != active_.end() && found->second.record.id == id && !found->second.record.result
             ? &found->second
             : nullptr;
}

std::vector<std::int32_t> JobProgress::waiting_counts() const {
  std::vector<std::int32_t> counts(tasks_.size());
  for (const InstanceRange& range : waiting()) counts[range.task] += range.count;
  return counts;
}

InstanceRanges JobProgress::waiting() const {
  InstanceRanges ranges;
  for (const TaskState& state : tasks_) {
    for (const auto& [first, range] : state.waiting) ranges.push_back(range);
  }
  return coalesce(std::move(ranges));
}

bool JobProgress::is_displaced() const {
  return !tally_.preemptions.empty() && std::ranges::any_of(waiting(), [](const InstanceRange& range) {
    return range.history.preemptions > 0;
  });
}

std::vector<std::int32_t> JobProgress::active_counts() const {
  std::vector<std::int32_t> counts(tasks_.size());
  std::ranges::transform(tasks_, counts.begin(), &TaskState::active);
  return counts;
}

RunId JobProgress::next_run(TaskIndex task) const {
  require(!tasks_[task].waiting.empty(), "only a waiting instance starts");
  const InstanceRange& first = tasks_[task].waiting.begin()->second;
  return {delivery_.attempt, task, first.first, first.history.tries + 1};
}

JobProgress::Active& JobProgress::note_start(const RunRecord& run) {
  TaskState& state = tasks_.at(run.id.task);
  const auto after = state.waiting.upper_bound(run.id.instance);
  require(after != state.waiting.begin(), "only a waiting instance starts");
  const InstanceRange range = state.waiting.extract(std::prev(after)).mapped();
  for (const InstanceRange& rest : without({range}, {{range.task, run.id.instance, 1}}))
    state.waiting[rest.first] = rest;
  ++state.active;
  ++groups_[state.group].running;
  ++tally_.running;
  started_ = std::min(started_, run.start);
  change_spending(run, run.start, 1);
  return active_[{run.id.task, run.id.instance}] = {run, 0, range.history};
}

void JobProgress::note_preemption(Active& run, const PreemptionCause& cause) {
  run.record.preemption = cause;
  std::vector<PreemptionCount>& counts = tally_.preemptions;
  const auto same =
      std::ranges::find(counts, cause.by, [](const PreemptionCount& each) { return each.cause.by; });
  ++(same != counts.end() ? *same : counts.emplace_back(PreemptionCount{cause})).instances;
}

JobProgress::Consequence JobProgress::note_end(const RunId& id, const RunResult& result) {
  GroupState& group = groups_[tasks_[id.task].group];
  const auto run = active_.find({id.task, id.instance});
  RunRecord& record = run->second.record;
  record.result = result;
  tasks_[id.task].use.add_run(record);
  change_spending(record, std::max(result.end, record.start), -1);
  --group.running;
  last_end_ = std::max(last_end_, result.end);
  if (first_ended_.size() < kMostRunsListed) first_ended_.push_back(record);
  if (result.kind == RunResult::Kind::kSucceeded) count_success(id, 1);
  if ((result.kind == RunResult::Kind::kFailed || result.disrupted) && !record.preemption) {
    (result.disrupted ? last_disrupted_ : last_failed_) = record;
    // The choice must not depend on the order of the ends, which a restart does not know.
    std::optional<TaskIndex>& blamed = result.disrupted ? group.disrupted_task : group.failed_task;
    blamed = std::min(id.task, blamed.value_or(id.task));
    group.handling = std::max(group.handling, result.handling);
  }
  const bool breaks = result.kind != RunResult::Kind::kSucceeded && !std::exchange(group.broken, true);
  if (!job().tasks[id.task].gang) return release({run}, group);
  if (group.running > 0) return {breaks ? Consequence::Kind::kStopGang : Consequence::Kind::kNone, {}};
  std::vector<Actives::iterator> gang;
  for (const TaskIndex task : group.members) {
    for (auto each = active_.lower_bound({task, 0}); each != active_.end() && each->first.first == task;
         ++each)
      gang.push_back(each);
  }
  return release(gang, group);
}

// When one member of a gang is evicted, the others often fail for the loss of it. That is still one
// disruption.
JobProgress::Consequence::Kind JobProgress::judge(const GroupState& broken, InstanceHistory& history,
                                                  std::int64_t instances) {
  using Handling = RunResult::Handling;
  std::optional<TaskIndex> blamed = broken.failed_task;
  if (const std::optional<TaskIndex> disrupted = broken.disrupted_task;
      disrupted && broken.handling <= Handling::kUsual) {
    if (++history.disruptions <= spec().programs[*disrupted].max_disruptions ||
        broken.handling == Handling::kIgnore)
      return Consequence::Kind::kRetry;
    blamed = disrupted;
    last_failed_ = last_disrupted_;
  }
  if (!blamed) return Consequence::Kind::kRetry;

  const TaskProgram& program = spec().programs[*blamed];
  const std::int32_t shared = ++tasks_[*blamed].failures;
  if (std::max(++history.failures, program.shares_retries ? shared : 0) <= program.retries &&
      broken.handling <= Handling::kUsual)
    return Consequence::Kind::kRetry;
  tally_.failed += instances;
  return tally_.failed <= job().max_failed && broken.handling != Handling::kFailJob
             ? Consequence::Kind::kDone
             : Consequence::Kind::kFailed;
}

JobProgress::Consequence JobProgress::release(const std::vector<Actives::iterator>& runs, GroupState& group) {
  const bool succeeded = !group.broken;
  const auto count = std::ssize(runs);
  InstanceHistory judged = runs.front()->second.history;
  Consequence consequence{succeeded ? Consequence::Kind::kDone : judge(group, judged, count), {}};
  group = {std::move(group.members), group.running};

  tally_.running -= count;
  if (consequence.kind == Consequence::Kind::kDone) unfinished_ -= count;
  for (const auto entry : runs) {
    auto& [run, launch, history] = entry->second;
    TaskState& state = tasks_[run.id.task];
    consequence.freed.push_back(launch);
    --state.active;
    if (succeeded) {
      ++state.succeeded;
      ++tally_.succeeded;
      state.seconds += to_seconds(std::max<Time>(run.result.value_or(RunResult()).end - run.start, 0));
    } else if (consequence.kind == Consequence::Kind::kRetry) {
      if (run.result.value_or(stopped_result(0)).kind == RunResult::Kind::kSucceeded)
        count_success(run.id, -1);
      history.tries = run.id.tries;
      history.failures = judged.failures;
      history.disruptions = judged.disruptions;
      history.preemptions += run.preemption ? 1 : 0;
      state.waiting[run.id.instance] = {run.id.task, run.id.instance, 1, history};
    }
    active_.erase(entry);
  }
  return consequence;
}

AttemptEnd JobProgress::failure() const {
  const RunResult result = last_failed_.result.value_or(stopped_result(last_end_));
  const Task& task = job().tasks[last_failed_.id.task];
  const std::string message = fmt::format(
      "{}task {} {}{}", task.instances > 1 ? fmt::format("instance {} of ", last_failed_.id.instance) : "",
      quote(task.name), result.text,
      last_failed_.id.tries > 1 ? fmt::format(" on try {}", last_failed_.id.tries) : "");
  return {delivery_.attempt, JobState::kFailed, message, result.exit_code, result.end, {}, {last_failed_}};
}

std::vector<RunRecord> JobProgress::listed_runs() const {
  std::vector<RunRecord> runs = verdict_ ? verdict_->runs : std::vector<RunRecord>();
  const auto list = [&](const RunRecord& run) {
    if (runs.size() < kMostRunsListed && std::ranges::count(runs, run.id, &RunRecord::id) == 0)
      runs.push_back(run);
  };
  if (tally_.failed > 0) list(last_failed_);
  for (auto run = active_.begin(); run != active_.end() && runs.size() < kMostRunsListed; ++run)
    list(run->second.record);
  std::ranges::for_each(first_ended_, list);
  return runs;
}

AttemptEnd JobProgress::outcome() const {
  AttemptEnd result = verdict_ && !succeeded()
                          ? *verdict_
                          : AttemptEnd{delivery_.attempt, JobState::kSucceeded, {}, 0, 0, {}, {}};
  if (succeeded() && meets_success_rule()) result.message = kSuccessRuleMessage;
  if (result.state == JobState::kQueued &&
      (delivery_.standing.preemptible || result.suspends || !delivery_.remaining.empty())) {
    // An instance may have failed the job while the rest were being stopped.
    if (tally_.failed > job().max_failed) result = failure();
    if (result.state == JobState::kQueued) result.remaining = waiting();
  }
  result.tally = tally_;
  result.end = std::max(result.end, last_end_);
  for (const TaskState& state : tasks_)
    result.durations.push_back(state.succeeded > 0 ? from_seconds(state.seconds / state.succeeded) : kNever);
  for (const TaskState& state : tasks_) result.use.push_back(state.use);
  result.runs = listed_runs();
  return result;
}

}  // namespace fedsched
