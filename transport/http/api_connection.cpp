#include "transport/http/api_connection.hpp"

#include <fmt/format.h>

#include <array>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "transport/http/address.hpp"

namespace fedsched {
namespace {

std::string without_last_slash(const std::string& url) {
  return url.ends_with('/') ? url.substr(0, url.size() - 1) : url;
}

/// Throws InputError unless the URL is SCHEME://HOST[:PORT] and the token may be sent there.
std::string checked_host(const std::string& url) {
  const std::string base = without_last_slash(url);
  const bool plain = base.starts_with("http://");
  const std::string place = plain || base.starts_with("https://") ? base.substr(base.find("://") + 3) : "";
  if (place.empty() || place.find_first_of("/?#@ ") != std::string::npos)
    throw InputError(quote(url) +
                     " is no server's address; write one such as https://scheduler.example:7400");
  const bool has_port = place.find(':') != std::string::npos && !place.ends_with(']');
  const HttpAddress address = HttpAddress::parse(has_port ? place : place + ":80");
  if (plain && !address.is_loopback())
    throw InputError(quote(url) +
                     " is beyond loopback, where the token must not travel in the clear; use https");
  return address.host;
}

ClientRequest to_http(const ApiRequest& request) {
  ClientRequest result{request.method, request.path, request.body};
  result.timeout = request.timeout;
  result.idle_timeout = 60 * kSecond;
  for (const auto& [name, value] : request.headers)
    result.headers.push_back(fmt::format("{}: {}", name, value));
  // With the first release's server, an open connection holds a thread.
  result.headers.emplace_back("Connection: close");
  if (!request.body.empty()) {
    result.headers.emplace_back("Content-Type: application/json");
  } else if (request.method == "POST" || request.method == "PUT") {
    result.headers.emplace_back("Content-Length: 0");
  }
  return result;
}

Unreachable no_answer(const std::string& url, HttpFailure failure) {
  constexpr std::array kSteps = {"", "connection", "connectiontimeout", "sslconnection", "write", "read"};
  return Unreachable(
      fmt::format("{} does not answer ({})", url, kSteps.at(static_cast<std::size_t>(failure))));
}

}  // namespace

ApiConnection::ApiConnection(const std::string& url, std::filesystem::path authority)
    : url_(without_last_slash(url)), verifier_(checked_host(url), std::move(authority)) {}

void ApiConnection::pin(const std::filesystem::path& certificate) {
  if (url_.starts_with("https://") && !verifier_.pin(certificate))
    throw InputError(certificate.string() + ": no certificate can be read from it; restart the global agent");
}

ClientResponse ApiConnection::send(const ApiRequest& request) {
  bool began_handshake = false;
  HttpEndpoint server{url_};
  server.ignores_proxy_variables = true;
  server.connect_timeout = 5 * kSecond;
  server.install_verifier = [&](ssl_ctx_st* context) {
    began_handshake = true;
    verifier_.install(context);
  };
  ClientResponse reply;
  try {
    reply = HttpClient(server).send_and_wait(to_http(request));
  } catch (const InputError&) {
    throw no_answer(url_, HttpFailure::kConnect);  // no host can have such a name
  }
  if (reply.failure == HttpFailure::kNone) return reply;
  if (began_handshake && verifier_.has_refused()) {
    throw InputError(url_ + (verifier_.is_pinned()
                                 ? ": its certificate is not trusted, since it is not the global agent's own"
                                 : ": its certificate is not trusted, or is for another name; pass its "
                                   "authority's as --certificate"));
  }
  const bool stalled_in_handshake = began_handshake && reply.failure == HttpFailure::kConnectTimeout;
  throw no_answer(url_, stalled_in_handshake ? HttpFailure::kHandshake : reply.failure);
}

}  // namespace fedsched
