// These handlers report on the federation as a whole: its health, metrics, status and load.
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/job_pages.hpp"
#include "global/api/metrics.hpp"

namespace fedsched::handlers {

HttpResponse show_health(ApiCall& call) {
  call.context.requests.call(CallKind::kRead, [](const LiveGlobalAgent& /*agent*/, Time /*now*/) {});
  return call.context.store_is_writable ? HttpResponse{200, "{\"status\":\"ok\"}\n"}
                                        : error_response(503, "the store cannot be written");
}

HttpResponse show_metrics(ApiCall& call) {
  const auto [overview, usage,
              waits] = call.context.requests.read([](const LiveGlobalAgent& agent, Time now) {
    return std::tuple(agent.overview(now), agent.store().usage().counters(), agent.store().usage().waits());
  });
  return {200, metrics_text(overview, usage, waits, call.context.store_is_writable),
          "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse show_status(ApiCall& call) {
  const JobPage page = read_page(call);
  return {200, status_json(overview_of(call), page)};
}

HttpResponse show_load(ApiCall& call) {
  const auto [overview, history] = call.context.requests.read(
      [](const LiveGlobalAgent& agent, Time now) { return std::pair(agent.overview(now), agent.history()); });
  return {200, load_json(overview, history)};
}

}  // namespace fedsched::handlers
