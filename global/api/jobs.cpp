// These handlers list, show, cancel and explain jobs.
#include "global/api/api_json.hpp"
#include "global/api/cluster_questions.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

/// The scheduling loop only takes the snapshot, and this thread replays the futures.
StartForecast forecast_start(const ApiContext& context, const JobRecord& job) {
  if (job.state != JobState::kQueued) return {};
  const std::scoped_lock one_at_a_time(context.forecasting);
  const auto [snapshot, policy] = context.requests.read([&](const LiveGlobalAgent& agent, Time now) {
    return std::pair(agent.snapshot_for(now, job.id), agent.policy_in_use());
  });
  return snapshot ? context.make_forecaster(policy)(*snapshot, {&job.id, 1}).front() : StartForecast();
}

}  // namespace

HttpResponse list_jobs(const ApiContext& context, const HttpRequest& request) {
  const JobPage page = context.requests.read(
      [&](const LiveGlobalAgent& agent, Time /*now*/) { return read_page(agent, request); });
  return {200, page_json(page)};
}

HttpResponse show_job(const ApiContext& context, const HttpRequest& request) {
  const JobRecord job = find_job(context, job_id_of(request));
  return {200,
          job_json(job, wants_forecast(request, false) ? forecast_start(context, job) : StartForecast())};
}

HttpResponse cancel_job(const ApiContext& context, const HttpRequest& request) {
  context.requests.call(CallKind::kChange, [id = job_id_of(request)](LiveGlobalAgent& agent, Time now) {
    agent.cancel(now, id);
  });
  return show_job(context, request);
}

HttpResponse explain_job(const ApiContext& context, const HttpRequest& request) {
  const JobId id = find_job(context, job_id_of(request)).id;
  Explanation result =
      context.requests.read([&](LiveGlobalAgent& agent, Time now) { return agent.explain(now, id); });
  if (wants_forecast(request, true)) result.forecast = forecast_start(context, result.job);
  if (has_ended(result.job.state) || result.reason) return {200, explanation_json(result)};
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
  return {200, explanation_json(result)};
}

}  // namespace fedsched::handlers
