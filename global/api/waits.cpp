// This handler says of a page of jobs why each one waits, and when it will start.
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "global/api/api_json.hpp"
#include "global/api/cluster_questions.hpp"
#include "global/api/handlers.hpp"
#include "global/api/job_explanation.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {
namespace {

std::vector<JobId> ids_in_query(const HttpRequest& request) {
  constexpr std::size_t kMostIds = 100;
  std::vector<JobId> ids;
  for (const std::string& text : split(query_text(request, "ids"), ","))
    ids.push_back(static_cast<JobId>(parse_count(text, 1, kLargestQueryNumber)));
  if (ids.size() > kMostIds) throw InputError("ids: ask about at most 100 jobs at once");
  return ids;
}

/// Asks the cluster that has had the job last, unless the global agent knows the reason.
PendingAnswer ask_why(LiveGlobalAgent& agent, const Explanation& wait) {
  if (wait.reason) return {};
  std::vector<AttemptRecord> attempts = attempts_in(agent.store(), wait.job.id);
  std::erase_if(attempts, [](const AttemptRecord& attempt) { return !attempt.open; });
  if (attempts.empty()) return {};
  return {agent, attempts.back().cluster, {0, JobQuestion::Kind::kExplain, attempts.back().attempt, {}, 0}};
}

}  // namespace

HttpResponse list_waits(ApiCall& call) {
  std::vector<JobId> ids = ids_in_query(call.request);
  std::vector<Explanation> waits;
  std::vector<PendingAnswer> answers;
  call.context.requests.call(CallKind::kRead, [&](LiveGlobalAgent& agent, Time now) {
    std::erase_if(ids, [&](JobId id) {
      const std::optional<JobRecord> job = agent.find(id);
      return !job || job->state != JobState::kQueued;
    });
    for (const JobId id : ids) answers.push_back(ask_why(agent, waits.emplace_back(agent.explain(now, id))));
  });
  const std::map<JobId, StartForecast> forecasts = recent_forecasts(call.context, ids);
  for (std::size_t i = 0; i < waits.size(); ++i) {
    waits[i].forecast = forecasts.at(ids[i]);
    if (std::optional<JobAnswer> answer = answers[i].take()) waits[i].reason = std::move(answer->reason);
  }
  return {200, waits_json(waits)};
}

}  // namespace fedsched::handlers
