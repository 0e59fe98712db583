#include "transport/http/server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <thread>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "transport/http/connection.hpp"

namespace fedsched {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;

/// A handler keeps its thread while it waits for a commit or a cluster.
constexpr std::size_t kServerThreads = 64;

/// Returns null for plain HTTP.
std::unique_ptr<asio::ssl::context> make_tls_context(const HttpAddress& address, const TlsFiles& tls) {
  if (tls.certificate.empty() != tls.key.empty())
    throw InputError("give both --tls-certificate and --tls-key");
  if (tls.key.empty()) {
    if (address.is_loopback()) return nullptr;
    throw InputError(
        fmt::format("{} is beyond loopback, where the token must not travel in the clear; add "
                    "--tls-certificate and --tls-key",
                    quote(address.host)));
  }
  check_readable(tls.certificate);
  check_readable(tls.key);
  auto context = std::make_unique<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  if (SSL_CTX_use_certificate_chain_file(context->native_handle(), tls.certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(context->native_handle(), tls.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context->native_handle()) != 1)
    throw InputError(tls.certificate.string() +
                     ": this is no PEM certificate for that key; check both files");
  return context;
}

Tcp::acceptor listen_at(asio::io_context& io, const HttpAddress& address) {
  try {
    const Tcp::endpoint endpoint =
        *Tcp::resolver(io)
             .resolve(address.host, std::to_string(address.port), Tcp::resolver::passive)
             .begin();
    return {io, endpoint};
  } catch (const boost::system::system_error&) {
    throw InputError(
        fmt::format("cannot listen on {}:{}; it is in use or not this machine's, so choose another --listen",
                    printable(address.host), address.port));
  }
}

/// Beast throws for some malformed requests, such as one with a huge trailer. That ends only their
/// connection.
void run_handlers(asio::io_context& io) {
  while (!io.stopped()) {
    try {
      io.run();
    } catch (const std::exception&) {
      continue;
    }
  }
}

/// The store and the clusters' connections need open files too.
std::size_t most_connections() {
  const std::size_t limit = raise_open_file_limit();
  return limit - std::min<std::size_t>(limit / 2, 2048);
}

}  // namespace

HttpResponse error_response(int status, const std::string& message) {
  return {status,
          nlohmann::json{{"error", message}}.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
              "\n"};
}

struct HttpServer::State {
  State(const HttpAddress& address, const TlsFiles& files, HttpService served)
      : service(std::move(served)), tls(make_tls_context(address, files)), acceptor(listen_at(io, address)) {
    ::fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);  // a credential plugin must not keep the port
  }

  void accept() {
    if (std::cmp_greater(ticket.use_count(), limit)) {
      accept_later();
      return;
    }
    acceptor.async_accept(asio::make_strand(io), [this](const ErrorCode& error, Tcp::socket socket) {
      if (!error) serve(std::move(socket));
      error ? accept_later() : accept();
    });
  }

  /// Clients wait in the kernel's queue meanwhile.
  void accept_later() {
    pause.expires_after(std::chrono::milliseconds(50));
    pause.async_wait([this](const ErrorCode& /*cancelled*/) { accept(); });
  }

  void serve(Tcp::socket socket) {
    using Secure = boost::beast::ssl_stream<Tcp::socket>;
    const int yes = 1;
    ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    ::setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    const auto strand = socket.get_executor();
    const auto start = [&]<class Stream>(Stream stream) {
      asio::post(strand, [connection = std::make_shared<server::Connection<Stream>>(
                              std::move(stream), service, ticket)] { connection->start(); });
    };
    tls ? start(Secure(std::move(socket), *tls)) : start(std::move(socket));
  }

  HttpService service;
  std::unique_ptr<asio::ssl::context> tls;
  std::shared_ptr<const void> ticket = std::make_shared<char>();
  std::size_t limit = most_connections();
  asio::io_context io;
  Tcp::acceptor acceptor;
  asio::steady_timer pause{io};
  std::string url;
  std::vector<std::jthread> threads;
};

HttpServer::HttpServer(const HttpAddress& address, const TlsFiles& tls, const HttpService& service)
    : state_(std::make_unique<State>(address, tls, service)) {
  std::string host = address.host == "0.0.0.0" || address.host == "::" ? "localhost" : address.host;
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  state_->url = fmt::format("{}://{}:{}", state_->tls ? "https" : "http", host,
                            state_->acceptor.local_endpoint().port());
  state_->accept();
  for (std::size_t i = 0; i < kServerThreads; ++i)
    state_->threads.emplace_back([&io = state_->io] { run_handlers(io); });
}

HttpServer::~HttpServer() { state_->io.stop(); }

const std::string& HttpServer::url() const { return state_->url; }

std::string HttpServer::certificate() const {
  if (!state_->tls) return {};
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_X509(text.get(), SSL_CTX_get0_certificate(state_->tls->native_handle()));
  std::string pem(BIO_ctrl_pending(text.get()), ' ');
  BIO_read(text.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

}  // namespace fedsched
