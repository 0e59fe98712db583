#pragma once

#include "common/base/clock.hpp"
#include "local/executors/kubernetes/credentials.hpp"

namespace fedsched::kubernetes {

/// Requests to one API server. It has no queue and repeats nothing: callers send while it is `ready`, and
/// know what a failure means for them. For one thread.
class Api {
 public:
  Api(const Connection& connection, const AgentClock& clock);

  [[nodiscard]] Time now() const { return clock_.now(); }
  [[nodiscard]] const std::string& space() const { return namespace_; }
  /// Of the pods in that namespace, or of one of them.
  [[nodiscard]] std::string pod_path(const std::string& name = {}) const;

  /// False without a credential, and for as long as a Retry-After has asked.
  [[nodiscard]] bool ready() const { return credentials_.current() && now() >= not_before_; }
  /// Why it has no credential; empty if it has or soon will.
  [[nodiscard]] std::string problem() const { return credentials_.problem(); }
  void send(ClientRequest request, HttpClient::Done done);

  // As an HttpClient's.
  void poll();
  [[nodiscard]] Time wake_time() const;
  [[nodiscard]] int descriptor() const { return client_.descriptor(); }

 private:
  AgentClock clock_;
  std::string namespace_;
  Credentials credentials_;
  HttpClient client_;
  Time not_before_ = 0;
};

/// In the server's own words if it gave any, such as "the API server answered 403: pods is forbidden".
std::string describe_failure(const ClientResponse& reply);

}  // namespace fedsched::kubernetes
