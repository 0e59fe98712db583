#include "transport/zmq/socket.hpp"

#include <fmt/format.h>
#include <zmq.hpp>

#include "transport/codec/msgpack_io.hpp"

namespace fedsched {
namespace {

/// Messages in each queue. Replays keep one or two in flight, apart from the stream of results.
constexpr int kQueueLength = 16;

void check_size(std::string_view bytes) {
  if (bytes.size() > kMaxMessageBytes) {
    throw ProtocolError(
        fmt::format("a message of {} bytes exceeds the limit of {}", bytes.size(), kMaxMessageBytes));
  }
}

}  // namespace

struct Socket::State {
  explicit State(zmq::socket_type type) : socket(context, type), listens(type == zmq::socket_type::router) {
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(kMaxMessageBytes));
    if (!listens) socket.set(zmq::sockopt::sndhwm, kQueueLength);
    socket.set(zmq::sockopt::rcvhwm, kQueueLength);
  }

  zmq::context_t context;
  zmq::socket_t socket;
  bool listens;
};

Socket::Socket(std::unique_ptr<State> state) : state_(std::move(state)) {}
Socket::Socket(Socket&& other) noexcept = default;
Socket& Socket::operator=(Socket&& other) noexcept = default;
Socket::~Socket() = default;

Socket Socket::listen(const std::string& endpoint) {
  auto state = std::make_unique<State>(zmq::socket_type::router);
  state->socket.set(zmq::sockopt::router_mandatory, true);
  state->socket.set(zmq::sockopt::ipv6, is_ipv6(endpoint));
  state->socket.bind(endpoint);
  return Socket(std::move(state));
}

Socket Socket::connect(const std::string& endpoint, const std::string& name) {
  auto state = std::make_unique<State>(zmq::socket_type::dealer);
  state->socket.set(zmq::sockopt::routing_id, name);
  state->socket.set(zmq::sockopt::reconnect_ivl, 10);
  state->socket.set(zmq::sockopt::ipv6, is_ipv6(endpoint));
  state->socket.connect(endpoint);
  return Socket(std::move(state));
}

Socket Socket::call(const std::string& endpoint, const std::optional<CallerKeys>& keys) {
  auto state = std::make_unique<State>(zmq::socket_type::dealer);
  if (keys) {
    state->socket.set(zmq::sockopt::curve_secretkey, keys->own.secret);
    state->socket.set(zmq::sockopt::curve_publickey, keys->own.open);
    state->socket.set(zmq::sockopt::curve_serverkey, keys->listener);
  }
  state->socket.set(zmq::sockopt::immediate, true);
  // A sender learns late that its queue has drained, so with a short one a send that may not wait can fail.
  state->socket.set(zmq::sockopt::sndhwm, 64 * kQueueLength);
  state->socket.set(zmq::sockopt::reconnect_ivl, 10);
  state->socket.set(zmq::sockopt::ipv6, is_ipv6(endpoint));
  state->socket.connect(endpoint);
  return Socket(std::move(state));
}

std::string Socket::endpoint() const { return state_->socket.get(zmq::sockopt::last_endpoint); }

bool Socket::try_send(std::string_view bytes, std::chrono::milliseconds timeout) {
  check_size(bytes);
  state_->socket.set(zmq::sockopt::sndtimeo, static_cast<int>(timeout.count()));
  try {
    return state_->socket.send(zmq::buffer(bytes), zmq::send_flags::none).has_value();
  } catch (const zmq::error_t& problem) {
    if (problem.num() == EINTR) return false;
    throw;
  }
}

void Socket::send(std::string_view bytes) {
  check_size(bytes);
  state_->socket.send(zmq::buffer(bytes), zmq::send_flags::none);
}

bool Socket::send_to(std::string_view peer, std::string_view bytes) {
  check_size(bytes);
  try {
    return state_->socket.send(zmq::buffer(peer), zmq::send_flags::sndmore | zmq::send_flags::dontwait) &&
           state_->socket.send(zmq::buffer(bytes), zmq::send_flags::dontwait);
  } catch (const zmq::error_t& problem) {
    if (problem.num() == EHOSTUNREACH || problem.num() == EINTR) return false;
    throw;
  }
}

std::optional<Incoming> Socket::receive(std::chrono::milliseconds timeout) {
  zmq::socket_t& socket = state_->socket;
  socket.set(zmq::sockopt::rcvtimeo, static_cast<int>(timeout.count()));
  Incoming incoming;
  zmq::message_t frame;
  try {
    if (!socket.recv(frame)) return std::nullopt;
    if (state_->listens) {
      incoming.peer = frame.to_string();
      if (!frame.more() || !socket.recv(frame)) throw ProtocolError("a message has no content");
    }
  } catch (const zmq::error_t& problem) {
    if (problem.num() == EINTR) return std::nullopt;
    throw;
  }
  if (frame.more()) {
    while (frame.more() && socket.recv(frame)) {
    }  // or its other parts would pass for messages
    throw ProtocolError("a message has more than one part");
  }
  incoming.bytes = frame.to_string();
  return incoming;
}

Incoming Socket::receive() {
  for (;;) {
    if (std::optional<Incoming> incoming = receive(std::chrono::milliseconds(-1)))
      return std::move(*incoming);
  }
}

}  // namespace fedsched
