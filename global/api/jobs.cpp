// These handlers list, show, cancel, explain and prune jobs.
#include <fmt/format.h>

#include "common/base/clock.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"
#include "global/api/api_json.hpp"
#include "global/api/cluster_questions.hpp"
#include "global/api/handlers.hpp"
#include "global/api/job_explanation.hpp"
#include "global/api/job_pages.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {

HttpResponse list_jobs(ApiCall& call) { return {200, page_json(read_page(call))}; }

HttpResponse show_job(ApiCall& call) {
  const JobRecord job = find_job(call.context, job_id_of(call.request));
  return {200, job_json(job, wants_forecast(call.request, false) ? forecast_start(call.context, job)
                                                                 : StartForecast())};
}

HttpResponse cancel_job(ApiCall& call) {
  const JobRecord job = find_job(call.context, job_id_of(call.request));
  call.require_queue(job.queue, "cancel jobs of");
  call.context.requests.call(CallKind::kChange,
                             [&](LiveGlobalAgent& agent, Time now) { agent.cancel(now, job.id); });
  call.audited = {{"jobs", std::to_string(job.id)}};
  return show_job(call);
}

HttpResponse explain_job(ApiCall& call) {
  const Explanation explanation =
      explanation_of(call.context, job_id_of(call.request), wants_forecast(call.request, true));
  return {200, explanation_json(explanation, /*with_commands=*/call.caller.has_queue(explanation.job.queue))};
}

// It takes many short steps, so that scheduling goes on between them.
HttpResponse prune_jobs(ApiCall& call) {
  const Document root = body_of(call.request, "the pruning");
  root.allow_keys({"before", "older_than"});
  if (root.find("before").has_value() == root.find("older_than").has_value())
    throw InputError("give either before or older_than");
  const Time before = root.find("before") ? root.at("before").read(parse_moment)
                                          : AgentClock().now() - root.at("older_than").read(parse_time);
  call.audited = {{"before", format_moment(std::max<Time>(before, 0))}, {"count", std::uint64_t{0}}};
  std::uint64_t count = 0;
  JobId after = 0;
  do {
    call.context.requests.call(CallKind::kChange, [&](LiveGlobalAgent& agent, Time /*now*/) {
      count += static_cast<std::uint64_t>(agent.prune(before, after));
    });
    call.audited.back().second = count;
  } while (after != 0);
  return {200, fmt::format("{{\"count\":{}}}\n", count)};
}

}  // namespace fedsched::handlers
