#include "local/executors/kubernetes/api.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/base/version.hpp"
#include "common/parse/document.hpp"

namespace fedsched::kubernetes {

Api::Api(const Connection& connection, const AgentClock& clock)
    : clock_(clock),
      namespace_(connection.kube_namespace),
      credentials_(connection.identity),
      client_(connection.server) {}

std::string Api::pod_path(const std::string& name) const {
  return fmt::format("/api/v1/namespaces/{}/pods{}{}", percent_encoded(namespace_), name.empty() ? "" : "/",
                     percent_encoded(name));
}

void Api::send(ClientRequest request, HttpClient::Done done) {
  const Credential credential = credentials_.current().value_or(Credential());
  request.headers = {"Accept: application/json, */*", "Content-Type: application/json",
                     fmt::format("User-Agent: fedsched/{}", kVersion)};
  if (!credential.token.empty()) request.headers.push_back("Authorization: Bearer " + credential.token);
  request.certificate = credential.certificate;
  request.key = credential.key;
  client_.send(std::move(request), [this, done = std::move(done)](ClientResponse reply) {
    if (reply.status == 401) credentials_.reject();
    if (reply.status == 429 || reply.status >= 500)
      not_before_ = std::max(not_before_, now() + reply.retry_after);
    done(std::move(reply));
  });
}

void Api::poll() {
  credentials_.refresh(now());
  client_.poll();
}

Time Api::wake_time() const {
  const Time time = now();
  return std::min({credentials_.wake_time(), not_before_ > time ? not_before_ : kNever,
                   time + std::min(client_.time_to_next_poll(), 60 * kSecond)});
}

std::string describe_failure(const ClientResponse& reply) {
  constexpr std::size_t kLongest = 1000;
  if (reply.status == 0) return "no answer from the API server: " + reply.body;
  std::string message;
  try {
    message = Document::parse_json(reply.body, "").text_at({"message"});
  } catch (const InputError&) {
    message = trim(reply.body);  // a proxy's page, or the plain text of a 429
  }
  return fmt::format("the API server answered {}: {}", reply.status, message.substr(0, kLongest));
}

}  // namespace fedsched::kubernetes
