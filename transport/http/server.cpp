#include "transport/http/server.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <nlohmann/json.hpp>
#include <openssl/pem.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <thread>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// A connection holds a thread for as long as it is open. So commands close theirs after each request, and
/// the server keeps no other client's connection for long.
constexpr std::size_t kThreads = 64;
constexpr std::size_t kRequestsPerConnection = 10;

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

HttpRequest head_of(const httplib::Request& from) {
  HttpRequest request{from.method == "HEAD" ? "GET" : from.method, from.path};
  for (const auto& [name, value] : from.headers) request.headers[lower_case(name)] = value;
  request.query.insert(from.params.begin(), from.params.end());
  for (std::size_t i = 1; i < from.matches.size(); ++i)
    request.path_parameters.push_back(from.matches.str(i));
  return request;
}

void answer(httplib::Response& to, const HttpResponse& response) {
  to.status = response.status;
  to.set_content(response.body, response.type);
  if (response.status == 401) to.set_header("WWW-Authenticate", "Bearer");
}

HttpResponse too_large() { return error_response(413, "the request is larger than 8 MiB; split it"); }

/// Returns the refusal, if there is one. The library limits only a body that declares its length and is not
/// compressed.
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

/// The regular expression for an HttpRoute's path. `[^]` is any byte, whereas `.` would leave out line ends.
std::string pattern_of(const std::string& path) {
  std::string pattern;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '{') {
      pattern += i == path.rfind('{') ? "([^]+)" : "([^/]+)";
      i = std::min(path.find('}', i), path.size());
    } else {
      pattern += fmt::format("[{}]", path[i]);  // in brackets, a dot is only a dot
    }
  }
  return pattern;
}

void add_route(httplib::Server& server, const std::string& method, const std::string& pattern,
               const HttpHandler& handler) {
  const auto without_body = [handler](const httplib::Request& from, httplib::Response& to) {
    answer(to, handler(head_of(from)));
  };
  const auto with_body = [handler](const httplib::Request& from, httplib::Response& to,
                                   const httplib::ContentReader& reader) {
    HttpRequest request = head_of(from);
    const std::optional<HttpResponse> refusal = read_body(from, reader, request.body);
    answer(to, refusal ? *refusal : handler(request));
  };
  if (method == "GET") {
    server.Get(pattern, without_body);
  } else if (method == "POST") {
    server.Post(pattern, with_body);
  } else if (method == "PUT") {
    server.Put(pattern, with_body);
  } else {
    throw std::logic_error("a route cannot have the method " + method);
  }
}

void add_service(httplib::Server& server, const HttpService& service) {
  static constexpr std::array kRoutedMethods = {"GET", "POST", "PUT"};
  for (const HttpRoute& route : service.routes)
    add_route(server, route.method, pattern_of(route.path), route.handler);
  for (const char* method : kRoutedMethods) add_route(server, method, "[^]*", service.not_found);
  server.set_pre_routing_handler([service](const httplib::Request& from, httplib::Response& to) {
    using Handled = httplib::Server::HandlerResponse;
    // The library would compress with Brotli at its slowest setting, and cut ranges out of any answer.
    auto& editable = const_cast<httplib::Request&>(from);
    editable.headers.erase("Accept-Encoding");
    editable.ranges.clear();
    const HttpRequest request = head_of(from);
    const std::optional<HttpResponse> refusal = service.authorize(request);
    if (!refusal && std::ranges::count(kRoutedMethods, request.method) > 0) return Handled::Unhandled;
    if (refusal) to.set_header("Connection", "close");
    answer(to, refusal ? *refusal : service.not_found(request));
    return Handled::Handled;
  });
}

/// The library routes with std::regex, which recurses for each byte of a path of up to 8 KiB. That overflows
/// the 2 MiB that a thread gets under `ulimit -s unlimited`, and the library has no setting for its threads'
/// stacks.
void reserve_thread_stacks() {
  constexpr std::size_t kStackBytes = std::size_t{8} << 20;
  pthread_attr_t defaults;
  if (::pthread_getattr_default_np(&defaults) != 0) return;
  std::size_t bytes = 0;
  ::pthread_attr_getstacksize(&defaults, &bytes);
  ::pthread_attr_setstacksize(&defaults, std::max(bytes, kStackBytes));
  ::pthread_setattr_default_np(&defaults);
  ::pthread_attr_destroy(&defaults);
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
  std::unique_ptr<httplib::Server> server;
  std::string url = {};
  std::thread thread = {};
};

HttpServer::HttpServer(const HttpAddress& address, const TlsFiles& tls, const HttpService& service)
    : state_(std::make_unique<State>(State{make_server(address, tls)})) {
  httplib::Server& server = *state_->server;
  add_service(server, service);
  reserve_thread_stacks();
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
