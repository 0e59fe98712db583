// These handlers list, show, cancel and explain jobs.
#include "global/api/api_json.hpp"
#include "global/api/cluster_questions.hpp"
#include "global/api/handlers.hpp"
#include "global/api/job_explanation.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {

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
  return {200, explanation_json(explanation_of(context, id, wants_forecast(request, true)))};
}

}  // namespace fedsched::handlers
