#include "global/api/call.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"

namespace fedsched {

void ApiCall::require_queue(const std::string& queue, std::string_view action) const {
  if (caller.has_queue(queue)) return;
  throw Rejection(
      Rejection::Kind::kForbidden,
      fmt::format("the token {} may not {} queue {}; it has {}", quote(caller.name), action, quote(queue),
                  caller.queues.empty() ? "no queues" : "only " + printable(join(caller.queues, ", "))));
}

FederationStatus overview_of(const ApiCall& call) {
  return call.context.requests.read(
      [](const LiveGlobalAgent& agent, Time now) { return agent.overview(now); });
}

void change_and_await_clusters(const ApiCall& call, const RequestQueue::Work& change) {
  std::size_t alive = 0;
  call.context.requests.call(RequestQueue::Call::Kind::kChange, [&](LiveGlobalAgent& agent, Time now) {
    alive = agent.alive_clusters(now);
    change(agent, now);
  });
  call.context.requests.wait_until(
      [&](const LiveGlobalAgent& agent, Time now) { return agent.alive_clusters(now) >= alive; });
}

LogEvent audit_event(const char* action, const Caller& caller, LogEvent::Fields fields) {
  fields.insert(fields.begin(), {{"user", caller.name}, {"role", name_of(caller.role)}});
  return {LogEvent::Level::kInfo, action, std::move(fields)};
}

}  // namespace fedsched
