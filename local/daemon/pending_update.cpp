#include "local/daemon/pending_update.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {

void PendingUpdate::add_start(const JobProgress& job, Time time) {
  starts_.push_back({job.attempt(), time, runs_pods_ && !job.is_under_way()});
  due_ = true;
}

void PendingUpdate::add_returned(JobId job) {
  returned_.push_back(job);
  due_ = true;
}

void PendingUpdate::note_progress(const JobProgress& job) {
  if (job.ended()) ended_.insert(job.attempt());
  if (job.has_tally()) changed_.insert(job.attempt());
  due_ = true;
}

void PendingUpdate::restart(AttemptTable& attempts) {
  starts_.clear();
  returned_.clear();
  for (const auto& [attempt, job] : attempts) {
    if (job.started() != kNever) add_start(job, job.started());
    note_progress(job);
  }
  due_ = true;
}

void PendingUpdate::set_usage(const Usage& usage) { due_ |= std::exchange(usage_, usage) != usage; }

void PendingUpdate::set_trouble(const std::string& trouble) {
  due_ |= std::exchange(trouble_, trouble) != trouble;
}

bool PendingUpdate::set_unmeasured(const std::string& unmeasured) {
  const bool is_new = std::exchange(unmeasured_, unmeasured) != unmeasured;
  due_ |= is_new;
  return is_new;
}

Update PendingUpdate::take(Report report, AttemptTable& attempts) {
  // A live cluster reports starts and ends by attempt, in the Update's own lists.
  report.started.clear();
  report.finished.clear();
  report.run_times.clear();
  report.evicted.clear();
  report.returned = std::exchange(returned_, {});
  Update update{std::move(report), std::exchange(starts_, {}), take_outcomes(attempts), usage_, trouble_,
                unmeasured_};
  for (const Attempt& attempt : std::exchange(changed_, {})) {
    if (const JobProgress& job = attempts.at(attempt); !job.ended())
      update.tallies[attempt] = job.tally_at(update.report.summary.time);
  }
  due_ = !ended_.empty();
  return update;
}

std::vector<AttemptEnd> PendingUpdate::take_outcomes(AttemptTable& attempts) {
  constexpr std::size_t kMostOutcomes = 1000;
  constexpr std::size_t kMostDurations = 100'000;
  const auto has_command = [](const TaskProgram& program) { return !program.command.empty(); };
  std::vector<AttemptEnd> outcomes;
  std::size_t durations = 0;
  while (!ended_.empty() && outcomes.size() < kMostOutcomes && durations < kMostDurations) {
    const JobProgress& job = attempts.at(ended_.extract(ended_.begin()).value());
    AttemptEnd& outcome = outcomes.emplace_back(job.outcome());
    durations += outcome.durations.size();
    if (emulated_ && outcome.state == JobState::kSucceeded &&
        std::ranges::any_of(job.spec().programs, has_command))
      outcome.message = "it was only emulated, and no command ran";
  }
  return outcomes;
}

}  // namespace fedsched
