#pragma once

#include "common/base/clock.hpp"
#include "transport/kubernetes/credentials.hpp"

namespace fedsched::kubernetes {

/// An Api sends authenticated requests to one Kubernetes API server. It has no queue and repeats nothing:
/// callers send while it is `ready`, and know what a failure means for them. It is for one thread.
class Api {
 public:
  Api(const Connection& connection, const AgentClock& clock);

  [[nodiscard]] Time now() const { return clock_.now(); }
  /// False without a credential, and for as long as a Retry-After has asked.
  [[nodiscard]] bool ready() const { return credentials_.current() && now() >= not_before_; }
  /// Why there is no credential; empty if there is one or soon will be.
  [[nodiscard]] std::string problem() const { return credentials_.problem(); }
  /// The request is taken to be JSON and to ask for JSON, unless its own headers say otherwise.
  void send(ClientRequest request, HttpClient::Done done);

  // These three work like the HttpClient methods of the same names.
  void poll();
  [[nodiscard]] Time wake_time() const;
  [[nodiscard]] int descriptor() const { return client_.descriptor(); }

 private:
  AgentClock clock_;
  Credentials credentials_;
  HttpClient client_;
  Time not_before_ = 0;
};

/// The URL path of a namespace's objects of one resource, such as "pods", or of the one with this name.
std::string path_of(std::string_view kube_namespace, std::string_view resource, std::string_view name = {},
                    std::string_view group = "/api/v1");

/// Describes a failed request, in the server's own words if it gave any, such as "the API server answered
/// 403: pods is forbidden".
std::string describe_failure(const ClientResponse& reply);

}  // namespace fedsched::kubernetes
