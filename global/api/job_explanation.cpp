#include "global/api/job_explanation.hpp"

#include <algorithm>

#include "common/base/clock.hpp"
#include "global/api/cluster_questions.hpp"

namespace fedsched {

namespace {

/// The scheduling loop only takes the snapshot, and this thread replays the futures. The caller holds the
/// context's `forecasting`. Jobs that cannot be forecast are left out.
std::vector<StartForecast> forecast_starts(const ApiContext& context, std::vector<JobId> ids) {
  const auto [snapshot, policy] = context.requests.read([&](const LiveGlobalAgent& agent, Time now) {
    std::erase_if(ids, [&](JobId id) { return !agent.can_forecast(now, id); });
    return std::pair(ids.empty() ? std::nullopt : std::optional(agent.snapshot(now)), agent.policy_in_use());
  });
  return snapshot ? context.make_forecaster(policy)(*snapshot, ids) : std::vector<StartForecast>();
}

}  // namespace

StartForecast forecast_start(const ApiContext& context, const JobRecord& job) {
  if (job.state != JobState::kQueued) return {};
  const std::scoped_lock one_at_a_time(context.forecasting);
  const std::vector<StartForecast> forecasts = forecast_starts(context, {job.id});
  return forecasts.empty() ? StartForecast() : forecasts.front();
}

std::map<JobId, StartForecast> recent_forecasts(const ApiContext& context, const std::vector<JobId>& ids) {
  const std::scoped_lock one_at_a_time(context.forecasting);
  auto& recent = context.recent_forecasts;
  const Time start = boot_time();
  std::erase_if(recent, [&](const auto& entry) { return entry.second.second <= start; });
  if (!std::ranges::all_of(ids, [&](JobId id) { return recent.contains(id); })) {
    const std::vector<StartForecast> forecasts = forecast_starts(context, ids);
    // So one open page takes at most a tenth of a core.
    const Time expiry = boot_time() + std::max(5 * kSecond, 10 * (boot_time() - start));
    for (const JobId id : ids) recent[id] = {{id}, expiry};
    for (const StartForecast& forecast : forecasts) recent[forecast.job] = {forecast, expiry};
  }
  std::map<JobId, StartForecast> found;
  for (const JobId id : ids) found[id] = recent.at(id).first;
  return found;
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
