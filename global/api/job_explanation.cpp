#include "global/api/job_explanation.hpp"

#include <algorithm>

#include "global/api/cluster_questions.hpp"

namespace fedsched {

// The scheduling loop only takes the snapshot, and this thread replays the futures.
StartForecast forecast_start(const ApiContext& context, const JobRecord& job) {
  if (job.state != JobState::kQueued) return {};
  const std::scoped_lock one_at_a_time(context.forecasting);
  const auto [snapshot, policy] = context.requests.read([&](const LiveGlobalAgent& agent, Time now) {
    return std::pair(agent.snapshot_for(now, job.id), agent.policy_in_use());
  });
  return snapshot ? context.make_forecaster(policy)(*snapshot, {&job.id, 1}).front() : StartForecast();
}

Explanation explanation_of(const ApiContext& context, JobId id, bool with_forecast) {
  Explanation result =
      context.requests.read([&](LiveGlobalAgent& agent, Time now) { return agent.explain(now, id); });
  if (with_forecast) result.forecast = forecast_start(context, result.job);
  if (has_ended(result.job.state) || result.reason) return result;
  // Of a split job's pieces, the latest are the likeliest to wait.
  constexpr std::size_t kMostAsked = 5;
  std::vector<AttemptRecord> attempts = attempts_of(context, id);
  std::erase_if(attempts, [](const AttemptRecord& attempt) { return !attempt.open; });
  std::ranges::reverse(attempts);
  attempts.resize(std::min(attempts.size(), kMostAsked));
  std::vector<RunRecord> runs;
  for (const AttemptRecord& attempt : attempts) {
    JobAnswer answer =
        ask_cluster(context, attempt.cluster, {0, JobQuestion::Kind::kExplain, attempt.attempt, {}, 0});
    if (!result.reason) result.reason = std::move(answer.reason);
    for (const RunRecord& run : answer.runs)
      runs.emplace_back(run).id.task = attempt.task_in_whole(run.id.task);
  }
  result.runs.insert(result.runs.begin(), runs.begin(), runs.end());
  result.runs.resize(std::min(result.runs.size(), kMostRunsListed));
  return result;
}

}  // namespace fedsched
