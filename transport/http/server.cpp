#include "transport/http/server.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <nlohmann/json.hpp>
#include <openssl/pem.h>

#include <thread>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// A connection has a thread for as long as it is open. So our client closes its own after each request, and
/// no other's lasts long.
constexpr std::size_t kThreads = 64;
constexpr std::size_t kRequestsPerConnection = 10;

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

HttpRequest head_of(const httplib::Request& from) {
  HttpRequest request{from.method == "HEAD" ? "GET" : from.method, from.path};
  for (const auto& [name, value] : from.headers) request.headers[lower_case(name)] = value;
  request.query.insert(from.params.begin(), from.params.end());
  return request;
}

void answer(httplib::Response& to, const HttpResponse& response) {
  to.status = response.status;
  to.set_content(response.body, response.type);
  if (response.status == 401) to.set_header("WWW-Authenticate", "Bearer");
}

HttpResponse too_large() { return error_response(413, "the request is larger than 8 MiB; split it"); }

/// The library limits only a body that declares its length and is not compressed.
std::optional<HttpResponse> read_body(const httplib::Request& from, const httplib::ContentReader& reader,
                                      std::string& body) {
  if (!from.has_header("Content-Length") && !from.has_header("Transfer-Encoding")) return std::nullopt;
  if (from.is_multipart_form_data()) return error_response(415, "send the body as it is, and not as a form");
  bool fits = true;
  const bool whole = reader([&](const char* bytes, std::size_t size) {
    fits = body.size() + size <= kMaxRequestBytes;
    if (fits) body.append(bytes, size);
    return fits;
  });
  if (whole) return std::nullopt;
  const bool declared = to_number(from.get_header_value("Content-Length")).value_or(0) > kMaxRequestBytes;
  return !fits || declared ? too_large() : error_response(400, "the request's body is incomplete");
}

std::unique_ptr<httplib::Server> make_server(const HttpAddress& address, const TlsFiles& tls) {
  if (tls.certificate.empty() != tls.key.empty())
    throw InputError("give both --tls-certificate and --tls-key");
  if (tls.key.empty()) {
    if (address.is_loopback()) return std::make_unique<httplib::Server>();
    throw InputError(
        fmt::format("{} is beyond loopback, where the token must not travel in the clear; add "
                    "--tls-certificate and --tls-key",
                    quote(address.host)));
  }
  check_readable(tls.certificate);
  check_readable(tls.key);
  auto server = std::make_unique<httplib::SSLServer>(tls.certificate.c_str(), tls.key.c_str());
  if (!server->is_valid())
    throw InputError(tls.certificate.string() +
                     ": this is no PEM certificate for that key; check both files");
  return server;
}

}  // namespace

HttpResponse error_response(int status, const std::string& message) {
  return {status,
          nlohmann::json{{"error", message}}.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
              "\n"};
}

struct HttpServer::State {
  void route() {
    using Handled = httplib::Server::HandlerResponse;
    server->set_pre_routing_handler([this](const httplib::Request& from, httplib::Response& to) {
      // The library would compress with Brotli at its slowest setting, and cut ranges out of any answer.
      auto& editable = const_cast<httplib::Request&>(from);
      editable.headers.erase("Accept-Encoding");
      editable.ranges.clear();
      const HttpRequest request = head_of(from);
      const std::optional<HttpResponse> refusal = gate(request);
      if (!refusal && (request.method == "POST" || request.method == "PUT")) return Handled::Unhandled;
      if (refusal) to.set_header("Connection", "close");
      answer(to, refusal ? *refusal : handler(request));
      return Handled::Handled;
    });
    const auto with_body = [this](const httplib::Request& from, httplib::Response& to,
                                  const httplib::ContentReader& reader) {
      HttpRequest request = head_of(from);
      const std::optional<HttpResponse> refusal = read_body(from, reader, request.body);
      answer(to, refusal ? *refusal : handler(request));
    };
    server->Post("[^]*", with_body).Put("[^]*", with_body);
  }

  std::unique_ptr<httplib::Server> server;
  Gate gate;
  Handler handler;
  std::string url;
  std::thread thread;
};

HttpServer::HttpServer(const HttpAddress& address, const TlsFiles& tls, Gate gate, Handler handler)
    : state_(std::make_unique<State>(
          State{make_server(address, tls), std::move(gate), std::move(handler), {}, {}})) {
  httplib::Server& server = *state_->server;
  state_->route();
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server.set_payload_max_length(kMaxRequestBytes)
      .set_tcp_nodelay(true)
      .set_keep_alive_max_count(kRequestsPerConnection)
      .set_keep_alive_timeout(1);
  server.set_default_headers(
      {{"Cache-Control", "no-store"},
       {"X-Content-Type-Options", "nosniff"},
       {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"}});
  // The library's own options would let a second server share the port.
  const auto listening = std::make_shared<int>(-1);
  server.set_socket_options([listening](int socket) {
    const int yes = 1;
    ::setsockopt(*listening = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const int port = address.port == 0 ? server.bind_to_any_port(address.host) : address.port;
  if (port < 0 || (address.port != 0 && !server.bind_to_port(address.host, port)))
    throw InputError(
        fmt::format("cannot listen on {}:{}; it is in use or not this machine's, so choose another --listen",
                    printable(address.host), address.port));
  ::listen(*listening, SOMAXCONN);  // the library asks for a backlog of 5

  std::string host = address.host == "0.0.0.0" || address.host == "::" ? "localhost" : address.host;
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  state_->url = fmt::format("{}://{}:{}", tls.key.empty() ? "http" : "https", host, port);
  state_->thread = std::thread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();  // until then, it would not stop
}

HttpServer::~HttpServer() {
  state_->server->stop();
  state_->thread.join();
}

const std::string& HttpServer::url() const { return state_->url; }

std::string HttpServer::certificate() const {
  const auto* const secure = dynamic_cast<const httplib::SSLServer*>(state_->server.get());
  if (secure == nullptr) return {};
  const Bio text(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_X509(text.get(), SSL_CTX_get0_certificate(secure->ssl_context()));
  std::string pem(BIO_ctrl_pending(text.get()), ' ');
  BIO_read(text.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

}  // namespace fedsched
