// These handlers report on the federation as a whole: its health, metrics, status and load.
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/metrics.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {

HttpResponse show_health(const ApiContext& context, const HttpRequest& /*request*/) {
  context.requests.call(CallKind::kRead, [](const LiveGlobalAgent& /*agent*/, Time /*now*/) {});
  return context.store_is_writable ? HttpResponse{200, "{\"status\":\"ok\"}\n"}
                                   : error_response(503, "the store cannot be written");
}

HttpResponse show_metrics(const ApiContext& context, const HttpRequest& /*request*/) {
  const FederationStatus overview =
      context.requests.read([](const LiveGlobalAgent& agent, Time now) { return agent.overview(now); });
  return {200, metrics_text(overview), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse show_status(const ApiContext& context, const HttpRequest& request) {
  const auto [overview, page] = context.requests.read([&](const LiveGlobalAgent& agent, Time now) {
    return std::pair(agent.overview(now), read_page(agent, request));
  });
  return {200, status_json(overview, page)};
}

HttpResponse show_load(const ApiContext& context, const HttpRequest& /*request*/) {
  const auto [overview, history] = context.requests.read(
      [](const LiveGlobalAgent& agent, Time now) { return std::pair(agent.overview(now), agent.history()); });
  return {200, load_json(overview, history)};
}

}  // namespace fedsched::handlers
