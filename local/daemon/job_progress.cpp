#include "local/daemon/job_progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"

namespace fedsched {

JobProgress::JobProgress(const ClusterStore::Stored& stored)
    : delivery_(stored.order),
      planned_(job_of(delivery_.spec)),
      received_(stored.received),
      verdict_(stored.verdict),
      tasks_(job().tasks.size()),
      unfinished_(job().instances()) {
  // A gang's runs of one try start together, so each try is replayed as all its starts and then its ends.
  for (auto first = stored.runs.begin(); first != stored.runs.end();) {
    const auto last = std::find_if(first, stored.runs.end(), [&](const RunRecord& run) {
      return run.id.task != first->id.task || run.id.tries != first->id.tries;
    });
    for (auto run = first; run != last; ++run) note_start(*run).record.result.reset();
    for (; first != last; ++first) {
      if (const std::optional<RunResult>& result = first->result) note_end(first->id, *result);
    }
  }
}

Assign JobProgress::assignment() const {
  return {planned_,
          {},
          delivery_.max_wait,
          delivery_.overtaken_for == kNever ? kNever : received_ - delivery_.overtaken_for,
          delivery_.standing};
}

bool JobProgress::raise_demand(TaskIndex task, const Resources& least) {
  if (least.fits_in(demand(task))) return false;
  Job raised = *planned_;
  raised.tasks[task].demand = most_of(demand(task), least);
  planned_ = std::make_shared<const Job>(std::move(raised));
  return true;
}

JobProgress::Active* JobProgress::running(const RunId& id) {
  const auto found = active_.find({id.task, id.instance});
  return found != active_.end() && found->second.record.id == id && !found->second.record.result
             ? &found->second
             : nullptr;
}

std::vector<std::int32_t> JobProgress::waiting_counts() const {
  std::vector<std::int32_t> counts(tasks_.size());
  for (std::size_t i = 0; i < counts.size(); ++i)
    counts[i] = job().tasks[i].instances - tasks_[i].succeeded - tasks_[i].active;
  return counts;
}

std::vector<std::int32_t> JobProgress::active_counts() const {
  std::vector<std::int32_t> counts(tasks_.size());
  std::ranges::transform(tasks_, counts.begin(), &TaskState::active);
  return counts;
}

RunId JobProgress::next_run(TaskIndex task) const {
  const TaskState& state = tasks_[task];
  if (state.to_retry.empty()) return {delivery_.attempt, task, state.first_untried, 1};
  return {delivery_.attempt, task, state.to_retry.begin()->first, state.to_retry.begin()->second + 1};
}

JobProgress::Active& JobProgress::note_start(const RunRecord& run) {
  TaskState& state = tasks_.at(run.id.task);
  state.to_retry.erase(run.id.instance);
  state.first_untried = std::max(state.first_untried, run.id.instance + 1);
  ++state.active;
  ++state.running;
  started_ = std::min(started_, run.start);
  return active_[{run.id.task, run.id.instance}] = {run};
}

JobProgress::Consequence JobProgress::note_end(const RunId& id, const RunResult& result) {
  TaskState& state = tasks_[id.task];
  const auto run = active_.find({id.task, id.instance});
  run->second.record.result = result;
  --state.running;
  last_end_ = std::max(last_end_, result.end);
  if (first_ended_.size() < kMostRunsListed) first_ended_.push_back(run->second.record);
  const bool succeeded = result.kind == RunResult::Kind::kSucceeded;
  if (result.kind == RunResult::Kind::kFailed && !stopping()) last_failed_ = run->second.record;
  state.has_failed |= result.kind == RunResult::Kind::kFailed;
  state.has_lost |= result.kind == RunResult::Kind::kLost || result.kind == RunResult::Kind::kRejected;
  if (!job().tasks[id.task].gang) return release(run, std::next(run), succeeded);

  const bool breaks = !succeeded && !std::exchange(state.broken, true);
  if (state.running > 0) return {breaks ? Consequence::Kind::kStopGang : Consequence::Kind::kNone, {}};
  return release(active_.lower_bound({id.task, 0}), active_.lower_bound({id.task + 1, 0}),
                 !std::exchange(state.broken, false));
}

JobProgress::Consequence JobProgress::release(Actives::iterator first, Actives::iterator last,
                                              bool succeeded) {
  const RunId id = first->second.record.id;
  TaskState& state = tasks_[id.task];
  Consequence consequence{Consequence::Kind::kDone, {}};
  if (!succeeded) {
    const TaskProgram& program = delivery_.spec->programs[id.task];
    const bool counts = state.has_failed || !state.has_lost;
    const std::int32_t failures = state.failures[program.shares_retries ? 0 : id.instance] += counts ? 1 : 0;
    consequence.kind = failures <= program.retries ? Consequence::Kind::kRetry : Consequence::Kind::kFailed;
    state.has_failed = state.has_lost = false;
  }
  for (; first != last; first = active_.erase(first)) {
    const RunRecord& run = first->second.record;
    consequence.freed.push_back(first->second.launch);
    --state.active;
    if (succeeded) {
      ++state.succeeded;
      --unfinished_;
      state.seconds += to_seconds(std::max<Time>(run.result.value_or(RunResult()).end - run.start, 0));
    } else {
      state.to_retry[run.id.instance] = run.id.tries;
    }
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
  for (auto run = active_.begin(); run != active_.end() && runs.size() < kMostRunsListed; ++run)
    list(run->second.record);
  std::ranges::for_each(first_ended_, list);
  return runs;
}

AttemptEnd JobProgress::outcome() const {
  AttemptEnd result = verdict_ && !succeeded()
                          ? *verdict_
                          : AttemptEnd{delivery_.attempt, JobState::kSucceeded, {}, 0, 0, {}, {}};
  result.end = std::max(result.end, last_end_);
  for (const TaskState& state : tasks_)
    result.durations.push_back(state.succeeded > 0 ? from_seconds(state.seconds / state.succeeded) : kNever);
  result.runs = listed_runs();
  return result;
}

}  // namespace fedsched
