#include "transport/kubernetes/api.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/base/version.hpp"
#include "common/parse/document.hpp"

namespace fedsched::kubernetes {

Api::Api(const Connection& connection, const AgentClock& clock)
    : clock_(clock), credentials_(connection.identity), client_(connection.server) {}

void Api::send(ClientRequest request, HttpClient::Done done) {
  const Credential credential = credentials_.current().value_or(Credential());
  const auto add_unless_given = [&](std::string_view name, std::string_view value) {
    if (std::ranges::none_of(request.headers,
                             [&](const std::string& line) { return line.starts_with(name); }))
      request.headers.push_back(fmt::format("{}: {}", name, value));
  };
  add_unless_given("Accept", "application/json, */*");
  add_unless_given("Content-Type", "application/json");
  request.headers.push_back(fmt::format("User-Agent: fedsched/{}", kVersion));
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

std::string path_of(std::string_view kube_namespace, std::string_view resource, std::string_view name,
                    std::string_view group) {
  return fmt::format("{}/namespaces/{}/{}{}{}", group, percent_encoded(kube_namespace), resource,
                     name.empty() ? "" : "/", percent_encoded(name));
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
