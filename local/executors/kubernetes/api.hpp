#pragma once

#include "common/base/clock.hpp"
#include "local/executors/kubernetes/credentials.hpp"

namespace fedsched::kubernetes {

/// An Api sends authenticated requests to one Kubernetes API server. It has no queue and repeats nothing:
/// callers send while it is `ready`, and know what a failure means for them. It is for one thread.
class Api {
 public:
  Api(const Connection& connection, const AgentClock& clock);

  [[nodiscard]] Time now() const { return clock_.now(); }
  /// The namespace of the agent's pods.
  [[nodiscard]] const std::string& kube_namespace() const { return namespace_; }
  /// The URL path of the pods in that namespace, or of the one with this name.
  [[nodiscard]] std::string pod_path(const std::string& name = {}) const;

  /// False without a credential, and for as long as a Retry-After has asked.
  [[nodiscard]] bool ready() const { return credentials_.current() && now() >= not_before_; }
  /// Why there is no credential; empty if there is one or soon will be.
  [[nodiscard]] std::string problem() const { return credentials_.problem(); }
  void send(ClientRequest request, HttpClient::Done done);

  // These three work like the HttpClient methods of the same names.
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

/// Describes a failed request, in the server's own words if it gave any, such as "the API server answered
/// 403: pods is forbidden".
std::string describe_failure(const ClientResponse& reply);

}  // namespace fedsched::kubernetes
