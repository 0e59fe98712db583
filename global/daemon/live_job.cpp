#include "global/daemon/live_job.hpp"

namespace fedsched {

JobRecord LiveJob::current_record() const {
  JobRecord current = record;
  for (const auto& [id, attempt] : open) {
    if (record.state == JobState::kRunning) current.running += attempt.tally.running;
    current.succeeded += attempt.tally.succeeded;
    current.failed += attempt.tally.failed;
  }
  return current;
}

JobSpecPtr LiveJob::spec_for(Time now, const Job& assigned) const {
  if (!is_piece(assigned.id) && undone.empty()) return spec;
  JobSpec own{
      assigned,          {}, spec->directory, spec->submitted_from, spec->deadline, spec->success_rules,
      spec->fails_at_end};
  for (TaskIndex task = 0; task < assigned.tasks.size(); ++task)
    own.programs.push_back(spec->programs.at(assigned.tasks[task].position_in_whole.value_or(task)));
  own.job.max_failed =
      static_cast<std::int32_t>(std::max<std::int64_t>(own.job.max_failed - record.failed, 0));
  // Which instances have failed is not kept, so each failure counts against every rule.
  for (SuccessRule& rule : own.success_rules) {
    const std::int64_t succeeded = count_of(without(rule.instances, left())) - record.failed;
    rule.count -= std::clamp<std::int64_t>(succeeded, 0, rule.count - 1);
  }
  if (own.deadline != kNever && record.started > 0)
    own.deadline = std::max<Time>(own.deadline - (now - record.started), 1);
  return std::make_shared<const JobSpec>(std::move(own));
}

void LiveJob::add_results(const AttemptRecord& attempt, const AttemptEnd& outcome,
                          const InstanceRanges& remaining) {
  // An agent of the first release sends no tally.
  const bool is_complete = outcome.state == JobState::kSucceeded && spec->success_rules.empty();
  record.failed += outcome.tally.failed;
  record.succeeded +=
      is_complete ? count_of(attempt.instances) - outcome.tally.failed : outcome.tally.succeeded;
  InstanceRanges rest = without(left(), attempt.instances);
  rest.insert(rest.end(), remaining.begin(), remaining.end());
  undone = coalesce(std::move(rest));

  AttemptEnd merged = outcome;
  merged.remaining.clear();
  merged.durations = details.ending ? details.ending->durations : std::vector<Time>();
  merged.durations.resize(spec->job.tasks.size(), kNever);
  for (TaskIndex task = 0; task < outcome.durations.size(); ++task) {
    const TaskIndex whole = attempt.task_in_whole(task);
    if (whole < merged.durations.size() && outcome.durations[task] != kNever)
      merged.durations[whole] = outcome.durations[task];
  }
  merged.use = details.ending ? details.ending->use : std::vector<TaskUse>();
  if (!outcome.use.empty()) merged.use.resize(spec->job.tasks.size());
  for (TaskIndex task = 0; task < outcome.use.size(); ++task) {
    if (const TaskIndex whole = attempt.task_in_whole(task); whole < merged.use.size())
      merged.use[whole].add(outcome.use[task]);
  }
  for (RunRecord& run : merged.runs) run.id.task = attempt.task_in_whole(run.id.task);
  // The run that has failed the job comes first.
  if (details.ending)
    merged.runs.insert(outcome.state == JobState::kFailed ? merged.runs.end() : merged.runs.begin(),
                       details.ending->runs.begin(), details.ending->runs.end());
  merged.runs.resize(std::min(merged.runs.size(), kMostRunsListed));
  details.ending = std::move(merged);
}

}  // namespace fedsched
