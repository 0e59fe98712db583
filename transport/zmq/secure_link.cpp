#include "transport/zmq/secure_link.hpp"

#include <fmt/format.h>
#include <zmq_addon.hpp>

#include <array>
#include <iterator>
#include <unordered_map>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/storage/state_folder.hpp"
#include "transport/channel.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kKeyLength = 40;
constexpr std::size_t kKeyBytes = 32;
using KeyText = std::array<char, kKeyLength + 1>;
using Parts = std::vector<zmq::message_t>;

bool is_key(const std::string& text) {
  std::array<std::uint8_t, kKeyBytes> bytes{};
  return text.size() == kKeyLength && text.find('\0') == std::string::npos &&
         zmq_z85_decode(bytes.data(), text.c_str()) != nullptr;
}

zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, const KeyPair& keys) {
  constexpr int kQueueLength = 128;
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(kMaxFrameBytes));
  socket.set(zmq::sockopt::sndhwm, kQueueLength);
  socket.set(zmq::sockopt::rcvhwm, kQueueLength);
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  socket.set(zmq::sockopt::curve_secretkey, keys.secret);
  socket.set(zmq::sockopt::curve_publickey, keys.open);
  return socket;
}

/// A signal is no failure: the caller's loop comes round again.
template <class Action>
void unless_interrupted(const Action& action) {
  try {
    action();
  } catch (const zmq::error_t& problem) {
    if (problem.num() != EINTR) throw;
  }
}

/// The parts of the next message; empty if none has arrived.
Parts receive_parts(zmq::socket_t& socket) {
  Parts parts;
  unless_interrupted(
      [&] { (void)zmq::recv_multipart(socket, std::back_inserter(parts), zmq::recv_flags::dontwait); });
  return parts;
}

/// Drops the message if it cannot be queued at once.
void send_parts(zmq::socket_t& socket, std::initializer_list<std::string_view> parts) {
  std::vector<zmq::const_buffer> buffers;
  buffers.reserve(parts.size());
  for (const std::string_view part : parts) buffers.push_back(zmq::buffer(part));
  unless_interrupted([&] { (void)zmq::send_multipart(socket, buffers, zmq::send_flags::dontwait); });
}

void wait_for(std::vector<zmq::pollitem_t> items, int other, Time longest) {
  if (other >= 0) items.push_back({nullptr, other, ZMQ_POLLIN, 0});
  const std::chrono::microseconds span(std::clamp<Time>(longest, 0, kSecond));
  unless_interrupted([&] { zmq::poll(items, std::chrono::ceil<std::chrono::milliseconds>(span)); });
}

InputError bad_endpoint(const char* action, const std::string& endpoint, const zmq::error_t& problem) {
  return InputError(fmt::format("cannot {} {} ({}); write an endpoint such as tcp://10.0.0.5:7401", action,
                                quote(endpoint), problem.what()));
}

}  // namespace

KeyPair keep_key_pair(const std::filesystem::path& file) {
  KeyText open{};
  KeyText fresh{};
  if (zmq_curve_keypair(open.data(), fresh.data()) != 0)
    throw std::runtime_error("this ZeroMQ library was built without CURVE");
  const std::string secret = load_or_create_secret(file, fresh.data());
  if (!is_key(secret) || zmq_curve_public(open.data(), secret.c_str()) != 0)
    throw InputError(file.string() + ": this is no key; delete it for a new one");
  return {secret, open.data()};
}

std::string read_public_key(const std::filesystem::path& file) {
  std::string key(trim(read_file(file)));
  if (!is_key(key))
    throw InputError(file.string() + ": this is no public key; write the output of `fedsched key` to it");
  return key;
}

struct AgentListener::State {
  /// ZeroMQ asks through its authentication protocol (ZAP) whether a key may connect. Without a handler,
  /// every key could.
  void answer_zap_requests() {
    constexpr std::size_t kParts = 7;
    for (Parts request = receive_parts(zap_handler); !request.empty(); request = receive_parts(zap_handler)) {
      KeyText key{};
      const bool has_key = request.size() == kParts && request[5].to_string_view() == "CURVE" &&
                           request[6].size() == kKeyBytes &&
                           zmq_z85_encode(key.data(), request[6].data<std::uint8_t>(), kKeyBytes) != nullptr;
      send_parts(zap_handler, {"1.0", request.at(1).to_string_view(),
                               has_key && is_allowed(key.data()) ? "200" : "400", "", key.data(), ""});
    }
  }

  zmq::context_t context;
  zmq::socket_t zap_handler{context, zmq::socket_type::rep};
  zmq::socket_t socket;
  std::function<bool(const std::string&)> is_allowed;
  std::vector<std::string> endpoints;
  /// The ROUTER's routing id for each peer, by public key.
  std::unordered_map<std::string, std::string> routes;
};

AgentListener::AgentListener(const std::vector<std::string>& endpoints, const KeyPair& keys,
                             std::function<bool(const std::string&)> is_allowed)
    : state_(std::make_unique<State>()) {
  state_->is_allowed = std::move(is_allowed);
  state_->zap_handler.set(zmq::sockopt::linger, 0);
  state_->zap_handler.bind("inproc://zeromq.zap.01");
  zmq::socket_t& socket = state_->socket = make_socket(state_->context, zmq::socket_type::router, keys);
  socket.set(zmq::sockopt::curve_server, true);
  socket.set(zmq::sockopt::zap_domain, "fedsched");
  socket.set(zmq::sockopt::backlog, 1024);
  for (const std::string& endpoint : endpoints) {
    try {
      socket.set(zmq::sockopt::ipv6, is_ipv6(endpoint));
      socket.bind(endpoint);
    } catch (const zmq::error_t& problem) {
      throw bad_endpoint("listen on", endpoint, problem);
    }
    state_->endpoints.push_back(socket.get(zmq::sockopt::last_endpoint));
  }
}

AgentListener::~AgentListener() = default;

const std::vector<std::string>& AgentListener::endpoints() const { return state_->endpoints; }

void AgentListener::wait(Time longest, int other) {
  wait_for({{state_->socket.handle(), 0, ZMQ_POLLIN, 0}, {state_->zap_handler.handle(), 0, ZMQ_POLLIN, 0}},
           other, longest);
  state_->answer_zap_requests();
}

std::optional<Incoming> AgentListener::receive() {
  for (Parts parts = receive_parts(state_->socket); !parts.empty(); parts = receive_parts(state_->socket)) {
    const char* const key = parts.size() == 2 ? zmq_msg_gets(parts[1].handle(), "User-Id") : nullptr;
    if (key == nullptr) continue;
    state_->routes[key] = parts[0].to_string();
    return Incoming{key, parts[1].to_string()};
  }
  return std::nullopt;
}

void AgentListener::send(const std::string& key, std::string_view bytes) {
  if (const auto route = state_->routes.find(key); route != state_->routes.end())
    send_parts(state_->socket, {route->second, bytes});
}

struct AgentCaller::State {
  std::string endpoint;
  KeyPair keys;
  std::string listener_key;
  zmq::context_t context = {};
  zmq::socket_t socket = {};
};

AgentCaller::AgentCaller(const std::string& endpoint, const KeyPair& keys, const std::string& listener_key)
    : state_(std::make_unique<State>(State{endpoint, keys, listener_key})) {
  reconnect();
}

AgentCaller::~AgentCaller() = default;

void AgentCaller::reconnect() {
  zmq::socket_t& socket = state_->socket =
      make_socket(state_->context, zmq::socket_type::dealer, state_->keys);
  socket.set(zmq::sockopt::curve_serverkey, state_->listener_key);
  // No other peer can guess a random routing id, and so none can take over this connection.
  socket.set(zmq::sockopt::routing_id, random_word());
  socket.set(zmq::sockopt::ipv6, is_ipv6(state_->endpoint));
  socket.set(zmq::sockopt::immediate, true);
  socket.set(zmq::sockopt::reconnect_ivl, 20);
  socket.set(zmq::sockopt::reconnect_ivl_max, 500);
  try {
    socket.connect(state_->endpoint);
  } catch (const zmq::error_t& problem) {
    throw bad_endpoint("connect to", state_->endpoint, problem);
  }
}

void AgentCaller::wait(Time longest, int other) {
  wait_for({{state_->socket.handle(), 0, ZMQ_POLLIN, 0}}, other, longest);
}

std::optional<std::string> AgentCaller::receive() {
  const Parts parts = receive_parts(state_->socket);
  return parts.empty() ? std::nullopt : std::optional(parts.front().to_string());
}

void AgentCaller::send(std::string_view bytes) { send_parts(state_->socket, {bytes}); }

}  // namespace fedsched
