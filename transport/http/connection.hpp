// Only server.cpp includes this, since Boost.Beast is slow to compile.
#pragma once

#include <utility>  // Boost 1.74 needs it first
// clang-format off
#include <boost/asio/strand.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/ssl.hpp>
// clang-format on

#include <chrono>
#include <limits>
#include <memory>
#include <optional>

#include "common/base/text.hpp"
#include "transport/http/routing.hpp"

namespace fedsched::server {

namespace beast = boost::beast;
namespace http = beast::http;

/// A Connection serves one client's requests in turn. It takes a thread only while a handler runs, so idle
/// and slow clients hold up nobody. Its pending operation keeps it alive.
///
/// Each operation that completes wakes one of the server's idle threads. So a request takes as few as it can:
/// what needs no waiting is done at once, and one timer serves them all.
template <class Stream>
class Connection : public std::enable_shared_from_this<Connection<Stream>> {
 public:
  /// The server counts its connections by the copies of `ticket`.
  Connection(Stream stream, const HttpService& service, std::shared_ptr<const void> ticket)
      : stream_(std::move(stream)),
        timer_(stream_.get_executor()),
        service_(service),
        ticket_(std::move(ticket)) {}

  void start() {
    if constexpr (kIsPlain) {
      socket().non_blocking(true);
      read_head();
    } else {
      close_after(kPatience);
      stream_.async_handshake(boost::asio::ssl::stream_base::server,
                              [self = this->shared_from_this()](const beast::error_code& error) {
                                if (!error) self->read_head();
                              });
    }
  }

 private:
  using Socket = boost::asio::ip::tcp::socket;
  using Clock = std::chrono::steady_clock;
  using Step = void (Connection::*)(const beast::error_code&);

  static constexpr bool kIsPlain = std::is_same_v<Stream, Socket>;
  /// For a request's head, for each part of its body, and for each part of the response.
  static constexpr std::chrono::seconds kPatience{15};
  static constexpr std::size_t kLongestTarget = 8192;
  static constexpr std::uint32_t kLargestHead = 65'536;

  /// All operations share this one type of handler, so each is compiled once.
  struct Then {
    std::shared_ptr<Connection> self;
    Step step;

    void operator()(const beast::error_code& error, std::size_t /*bytes*/) const { ((*self).*step)(error); }
  };

  Socket& socket() { return beast::get_lowest_layer(stream_); }

  void close_after(Clock::duration patience) {
    deadline_ = Clock::now() + patience;
    if (deadline_ < alarm_) set_alarm();
  }

  void set_alarm() {
    timer_.expires_at(alarm_ = deadline_);
    timer_.async_wait([weak = this->weak_from_this()](beast::error_code error) {
      const std::shared_ptr<Connection> self = weak.lock();
      if (error || !self) return;
      if (Clock::now() < self->deadline_) {
        self->set_alarm();
      } else {
        std::ignore = self->socket().close(error);
      }
    });
  }

  Then then(Step step) {
    close_after(kPatience);
    return {this->shared_from_this(), step};
  }

  void read_head() {
    request_ = {};
    is_head_ = false;
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->header_limit(kLargestHead);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());  // the client is not known yet
    http::async_read_header(stream_, buffer_, *parser_, then(&Connection::on_head));
  }

  void on_head(const beast::error_code& error) {
    if (error) {
      if (error == http::error::header_limit) {
        refuse(error_response(414, "the request's path or headers are too long"));
      } else if (error != http::error::end_of_stream && is_malformed(error)) {
        refuse(error_response(400, "this is no HTTP request"));
      }
      return;
    }
    const auto& head = parser_->get();
    is_head_ = head.method() == http::verb::head;
    request_.method = is_head_ ? "GET" : std::string(head.method_string());
    set_target({head.target().data(), head.target().size()}, request_);
    for (const auto& field : head)
      request_.headers[lower_case(std::string(field.name_string()))] = std::string(field.value());
    if (const std::optional<HttpResponse> refusal = refusal_of_head()) {
      refuse(*refusal);
    } else if (!parser_->is_done() && beast::iequals(head[http::field::expect], "100-continue")) {
      write("HTTP/1.1 100 Continue\r\n\r\n", &Connection::read_body);
    } else {
      read_body(parse_buffered());
    }
  }

  /// A small body has usually come with its head.
  beast::error_code parse_buffered() {
    beast::error_code error;
    if (!parser_->is_done() && buffer_.size() > 0) buffer_.consume(parser_->put(buffer_.data(), error));
    return error == http::error::need_more ? beast::error_code() : error;
  }

  std::optional<HttpResponse> refusal_of_head() {
    const auto& head = parser_->get();
    if (head.target().size() > kLongestTarget) return error_response(414, "the request's path is too long");
    if (std::optional<HttpResponse> refusal = service_.authorize(request_)) return refusal;
    if (parser_->is_done()) return std::nullopt;
    if (head[http::field::content_type].starts_with("multipart/form-data"))
      return error_response(415, "send the body as it is, and not as a form");
    if (parser_->content_length().value_or(0) > body_limit()) return too_large();
    parser_->body_limit(body_limit());
    return std::nullopt;
  }

  /// Anybody may GET the public routes, and must not fill the memory with bodies that nothing reads.
  [[nodiscard]] std::uint64_t body_limit() const {
    return request_.method == "GET" ? 4096 : kMaxRequestBytes;
  }
  [[nodiscard]] HttpResponse too_large() const {
    return request_.method == "GET" ? error_response(413, "a GET takes no body") : too_large_response();
  }

  void read_body(const beast::error_code& error) {
    if (error == http::error::body_limit) {
      refuse(too_large());
    } else if (error) {
      if (is_malformed(error)) refuse(error_response(400, "the request's body is incomplete"));
    } else if (parser_->is_done()) {
      answer();
    } else {
      buffer_.reserve(kLargestHead);  // a read fills only the room that is there
      http::async_read_some(stream_, buffer_, *parser_, then(&Connection::read_body));
    }
  }

  static bool is_malformed(const beast::error_code& error) {
    return error.category() == http::make_error_code(http::error::bad_method).category();
  }

  void answer() {
    if (request_.method != "GET") request_.body = std::move(parser_->get().body());
    HttpResponse response;
    try {
      const std::optional<HttpResponse> refusal = decode_body(request_);
      response = refusal ? *refusal : route(service_, request_);
    } catch (const std::exception& problem) {
      response = error_response(500, problem.what());
    }
    respond(response, parser_->keep_alive() && parser_->get().version() >= 11);
  }

  /// The rest of the request is not read, so the connection cannot serve another.
  void refuse(const HttpResponse& response) { respond(response, /*stays_open=*/false); }

  void respond(const HttpResponse& response, bool stays_open) {
    std::string text = "HTTP/1.1 " + std::to_string(response.status) + " ";
    text += std::string(http::obsolete_reason(static_cast<http::status>(response.status)));
    text +=
        "\r\nContent-Type: " + response.type + "\r\nContent-Length: " + std::to_string(response.body.size());
    text +=
        "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
        "Content-Security-Policy: default-src 'self'; img-src 'self' data:; frame-ancestors 'none'\r\n";
    if (response.status == 401) text += "WWW-Authenticate: Bearer\r\n";
    text += stays_open ? "\r\n" : "Connection: close\r\n\r\n";
    if (!is_head_) text += response.body;
    write(std::move(text), stays_open ? &Connection::read_next : &Connection::close);
  }

  void write(std::string text, Step next) {
    if constexpr (kIsPlain) {
      beast::error_code left_to_the_retry;
      text.erase(0, socket().write_some(boost::asio::buffer(text), left_to_the_retry));
      if (text.empty()) {
        (this->*next)({});
        return;
      }
    }
    output_ = std::move(text);
    Then handler = then(next);
    // A long response gets as long as a slow line needs.
    close_after(kPatience + std::chrono::milliseconds(output_.size() / 16));
    boost::asio::async_write(stream_, boost::asio::buffer(output_), std::move(handler));
  }

  void read_next(const beast::error_code& error) {
    output_ = std::string();
    if (!error) read_head();
  }

  /// Closing with unread input would reset the connection, and the client might never see the response.
  void close(const beast::error_code& error) {
    beast::error_code ignored;
    socket().shutdown(Socket::shutdown_send, ignored);
    close_after(std::chrono::seconds(2));
    drain(error);
  }

  void drain(const beast::error_code& error) {
    buffer_.clear();
    if (!error)
      socket().async_read_some(buffer_.prepare(16'384), Then{this->shared_from_this(), &Connection::drain});
  }

  Stream stream_;
  boost::asio::steady_timer timer_;
  /// When to give the client up, and when the timer next looks whether that time has come.
  Clock::time_point deadline_;
  Clock::time_point alarm_ = Clock::time_point::max();
  const HttpService& service_;
  std::shared_ptr<const void> ticket_;
  beast::flat_buffer buffer_{4 * std::size_t{kLargestHead}};
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;
  bool is_head_ = false;
  std::string output_;
};

}  // namespace fedsched::server
