#pragma once

#include "global/api/context.hpp"
#include "transport/http/server.hpp"

namespace fedsched {

/// An ApiCall is one request, as its handler gets it.
struct ApiCall {
  const ApiContext& context;
  const HttpRequest& request;
  /// Its role allows the route. Whether it has a job's queue is for the handler to check.
  const Caller& caller;
  /// The handler of a change adds what that has done, for the audit log.
  LogEvent::Fields audited = {};

  /// Throws Rejection unless the caller has the queue. `action` completes "the token may not ... queue 'a'".
  void require_queue(const std::string& queue, std::string_view action) const;
};

FederationStatus overview_of(const ApiCall& call);

/// Makes a change after which all clusters join anew, and waits briefly for those that were connected.
void change_and_await_clusters(const ApiCall& call, const RequestQueue::Work& change);

/// It keeps so many files that no user can push an entry out.
inline EventLog open_audit_log(const StateFolder& state) { return EventLog(state.audit_log(), 10'000); }

/// An entry of the audit log.
LogEvent audit_event(const char* action, const Caller& caller, LogEvent::Fields fields);

}  // namespace fedsched
