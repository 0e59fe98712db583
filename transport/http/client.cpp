#include "transport/http/client.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "common/base/clock.hpp"
#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "transport/http/address.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kLargestReply = std::size_t{1} << 30;

template <auto Free>
struct FreedBy {
  void operator()(auto* handle) const { Free(handle); }
};
using CurlList = std::unique_ptr<curl_slist, FreedBy<curl_slist_free_all>>;
using CurlUrl = std::unique_ptr<CURLU, FreedBy<curl_url_cleanup>>;

void append(CurlList& list, const std::string& line) {
  list.reset(curl_slist_append(list.release(), line.c_str()));
}

std::string part_of(const CurlUrl& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const std::unique_ptr<char, FreedBy<curl_free>> owned(text);
  return text != nullptr ? text : "";
}

void set_pem(CURL* easy, CURLoption option, std::string pem) {
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  if (!pem.empty()) curl_easy_setopt(easy, option, &blob);
}

/// A request in flight, with the memory that libcurl borrows for it.
struct Transfer {
  ClientRequest request;
  HttpClient::Done done;
  CurlList headers = {};
  std::unique_ptr<CURL, FreedBy<curl_easy_cleanup>> easy{curl_easy_init()};
  std::array<char, CURL_ERROR_SIZE> error = {};
  ClientResponse reply = {};
  bool streaming = false;

  [[nodiscard]] int status() const {
    long code = 0;
    curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  /// Whether the transfer has passed the step whose duration `timer` reports.
  [[nodiscard]] bool has_passed(CURLINFO timer) const {
    curl_off_t microseconds = 0;
    curl_easy_getinfo(easy.get(), timer, &microseconds);
    return microseconds > 0;
  }

  [[nodiscard]] HttpFailure failure_of(CURLcode result) const {
    switch (result) {
      case CURLE_OK:
        return HttpFailure::kNone;
      case CURLE_COULDNT_RESOLVE_PROXY:
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_CONNECT:
        return HttpFailure::kConnect;
      case CURLE_SSL_CONNECT_ERROR:
      case CURLE_PEER_FAILED_VERIFICATION:
        return HttpFailure::kHandshake;
      case CURLE_SEND_ERROR:
        return HttpFailure::kSend;
      case CURLE_OPERATION_TIMEDOUT:
        return has_passed(CURLINFO_PRETRANSFER_TIME_T) ? HttpFailure::kReceive : HttpFailure::kConnectTimeout;
      default:
        return HttpFailure::kReceive;
    }
  }

  void flush_stream() {
    if (!request.stream || status() != 200) return;
    if (!std::exchange(streaming, true)) request.stream({});
    if (!reply.body.empty()) request.stream(std::exchange(reply.body, {}));
  }

  void finish(CURLcode result) {
    flush_stream();
    curl_off_t seconds = 0;
    curl_easy_getinfo(easy.get(), CURLINFO_RETRY_AFTER, &seconds);
    reply.retry_after = std::clamp<Time>(seconds, 0, 3600) * kSecond;
    reply.status = result == CURLE_OK ? status() : 0;
    reply.failure = failure_of(result);
    if (result != CURLE_OK) reply.body = error.front() != '\0' ? error.data() : curl_easy_strerror(result);
    done(std::move(reply));
  }
};

std::size_t gather_body(char* bytes, std::size_t /*one*/, std::size_t count, void* text) {
  std::string& body = *static_cast<std::string*>(text);
  if (body.size() + count > kLargestReply) return 0;
  body.append(bytes, count);
  return count;
}

}  // namespace

struct HttpClient::State {
  HttpEndpoint server;
  bool loopback = false;
  CurlList redirection;
  Descriptor events{checked(::epoll_create1(EPOLL_CLOEXEC), "cannot watch sockets")};
  /// When libcurl's timer expires, by the boot clock.
  Time due = kNever;
  std::unique_ptr<CURLM, FreedBy<curl_multi_cleanup>> multi{curl_multi_init()};
  std::map<CURL*, std::unique_ptr<Transfer>> transfers;

  static int watch_socket(CURL* /*easy*/, curl_socket_t socket, int wanted, void* self, void* /*own*/) {
    const int events = static_cast<State*>(self)->events.get();
    epoll_event event{
        ((wanted & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) | ((wanted & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U), {}};
    event.data.fd = socket;
    if (wanted == CURL_POLL_REMOVE) {
      ::epoll_ctl(events, EPOLL_CTL_DEL, socket, nullptr);
    } else if (::epoll_ctl(events, EPOLL_CTL_MOD, socket, &event) != 0) {
      ::epoll_ctl(events, EPOLL_CTL_ADD, socket, &event);
    }
    return 0;
  }

  static int set_timer(CURLM* /*multi*/, long milliseconds, void* self) {
    static_cast<State*>(self)->due = milliseconds < 0 ? kNever : boot_time() + (milliseconds * 1000);
    return 0;
  }

  static CURLcode prepare_tls(CURL* /*easy*/, void* context, void* self) {
    static_cast<const State*>(self)->server.install_verifier(static_cast<ssl_ctx_st*>(context));
    return CURLE_OK;
  }

  void configure(Transfer& transfer) const {
    CURL* const easy = transfer.easy.get();
    const ClientRequest& request = transfer.request;
    for (const std::string& line : request.headers) append(transfer.headers, line);
    append(transfer.headers, "Expect:");
    curl_easy_setopt(easy, CURLOPT_URL, (server.url + request.path).c_str());
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    if (request.method == "HEAD") curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    if (!request.body.empty()) {
      curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.data());
    }
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer.headers.get());
    // With HTTP/2, one connection that has died in silence would take all requests with it.
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, gather_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer.reply.body);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer.error.data());
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout / 1000));
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(server.connect_timeout / 1000));
    if (request.idle_timeout > 0) {
      curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
      curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, static_cast<long>(request.idle_timeout / kSecond));
    }
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, 15L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, 5L);
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, redirection.get());
    if (loopback || server.ignores_proxy_variables || !server.proxy.empty())
      curl_easy_setopt(easy, CURLOPT_PROXY, server.proxy.c_str());
    configure_tls(easy, request);
  }

  void configure_tls(CURL* easy, const ClientRequest& request) const {
    if (server.install_verifier) {
      // The name check is given up only if this libcurl can call the verifier that replaces it.
      if (curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, prepare_tls) != CURLE_OK)
        throw std::runtime_error("this libcurl was built without OpenSSL");
      curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, this);
      curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (server.install_verifier || !server.authority.empty()) {
      curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
      curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
    }
    set_pem(easy, CURLOPT_CAINFO_BLOB, server.authority);
    set_pem(easy, CURLOPT_SSLCERT_BLOB, request.certificate);
    set_pem(easy, CURLOPT_SSLKEY_BLOB, request.key);
  }

  void drive() {
    int running = 0;
    std::array<epoll_event, 64> ready{};
    const int count = ::epoll_wait(events.get(), ready.data(), ready.size(), 0);
    for (int i = 0; i < count; ++i)
      curl_multi_socket_action(multi.get(), ready.at(static_cast<std::size_t>(i)).data.fd, 0, &running);
    if (due > boot_time()) return;
    due = kNever;
    curl_multi_socket_action(multi.get(), CURL_SOCKET_TIMEOUT, 0, &running);
  }
};

HttpClient::HttpClient(const HttpEndpoint& server) : state_(std::make_unique<State>()) {
  const CurlUrl url(curl_url());
  const bool parsed = curl_url_set(url.get(), CURLUPART_URL, server.url.c_str(), 0) == CURLUE_OK;
  const std::string host = part_of(url, CURLUPART_HOST);
  const std::string scheme = part_of(url, CURLUPART_SCHEME);
  state_->loopback =
      HttpAddress{host.starts_with('[') ? host.substr(1, host.size() - 2) : host}.is_loopback();
  if (!parsed || (scheme != "https" && (scheme != "http" || !state_->loopback)))
    throw InputError(quote(server.url) + " is not allowed as a server's address; write https://HOST:PORT");
  if (!server.name.empty()) {
    append(state_->redirection,
           fmt::format("::{}:{}", host, part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT)));
    curl_url_set(url.get(), CURLUPART_HOST, server.name.c_str(), 0);
  }
  state_->server = server;
  std::string& base = state_->server.url = part_of(url, CURLUPART_URL);
  base.erase(base.find_last_not_of('/') + 1);
  CURLM* const multi = state_->multi.get();
  curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, State::watch_socket);
  curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, state_.get());
  curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, State::set_timer);
  curl_multi_setopt(multi, CURLMOPT_TIMERDATA, state_.get());
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 32L);
}

HttpClient::~HttpClient() {
  for (const auto& [easy, transfer] : state_->transfers) curl_multi_remove_handle(state_->multi.get(), easy);
}

void HttpClient::send(ClientRequest request, Done done) {
  auto transfer = std::make_unique<Transfer>(Transfer{std::move(request), std::move(done)});
  state_->configure(*transfer);
  CURL* const easy = transfer->easy.get();
  if (curl_multi_add_handle(state_->multi.get(), easy) != CURLM_OK)
    throw std::runtime_error("cannot start an HTTP request");
  state_->transfers[easy] = std::move(transfer);
}

void HttpClient::poll() {
  state_->drive();
  for (const auto& [easy, transfer] : state_->transfers) transfer->flush_stream();
  int left = 0;
  while (const CURLMsg* const message = curl_multi_info_read(state_->multi.get(), &left)) {
    const CURLcode result = message->data.result;
    const auto entry = state_->transfers.extract(message->easy_handle);
    curl_multi_remove_handle(state_->multi.get(), entry.key());
    entry.mapped()->finish(result);
  }
}

ClientResponse HttpClient::send_and_wait(ClientRequest request) {
  std::optional<ClientResponse> result;
  send(std::move(request), [&result](ClientResponse reply) { result = std::move(reply); });
  while (!result) {
    pollfd events{descriptor(), POLLIN, 0};
    ::poll(&events, 1, static_cast<int>((std::min(time_to_next_poll(), kSecond) + 999) / 1000));
    poll();
  }
  return std::move(*result);
}

Time HttpClient::time_to_next_poll() const {
  return state_->due == kNever ? kNever : std::max<Time>(state_->due - boot_time(), 0);
}

int HttpClient::descriptor() const { return state_->events.get(); }

}  // namespace fedsched
