// These handlers show one queue with its history, and replace all queues and the other rules.
#include "common/base/text.hpp"
#include "common/parse/federation_file.hpp"
#include "common/parse/rules_file.hpp"
#include "global/api/api_json.hpp"
#include "global/api/handlers.hpp"
#include "global/api/parameters.hpp"

namespace fedsched::handlers {

HttpResponse show_queue(ApiCall& call) {
  const std::string& name = call.request.path_parameters.at(0);
  const Time span =
      std::max<Time>(query_number(call.request, "span", QueuePeaks::kKeptFor / kSecond, 3600), 1) * kSecond;
  const auto [overview, history] = call.context.requests.read([&](const LiveGlobalAgent& agent, Time now) {
    return std::pair(agent.overview(now), agent.queue_peaks().read(name, now, span));
  });
  const auto queue =
      std::ranges::find(overview.queues, name, [](const QueueOverview& each) { return each.spec.name; });
  if (queue == overview.queues.end())
    throw Rejection(Rejection::Kind::kUnknown, "there is no queue " + quote(name));
  return {200, queue_json(*queue, history)};
}

HttpResponse put_rules(ApiCall& call) {
  const Rules rules = read_global_settings(Document::parse(call.request.body, "the rules")).rules;
  change_and_await_clusters(call, [&](LiveGlobalAgent& agent, Time now) { agent.set_rules(now, rules); });
  call.audited = {{"rules", format_rules(rules)}};
  return {200, status_json(overview_of(call), {})};
}

}  // namespace fedsched::handlers
