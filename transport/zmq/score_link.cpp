#include "transport/zmq/score_link.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "transport/codec/service_wire.hpp"
#include "transport/http/address.hpp"

namespace fedsched {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

class SocketLink final : public ScoreLink {
 public:
  SocketLink(const std::string& endpoint, const std::optional<CallerKeys>& keys)
      : socket_(Socket::call(endpoint, keys)) {}

  std::optional<std::vector<float>> ask(const ScoreQuery& query) override {
    // Only the first question waits for the connection.
    const milliseconds grace(last_id_ == 0 ? std::max<Time>(300, query.timeout / 1000) : 0);
    if (!socket_.try_send(encode(ScoreRequest{++last_id_, query}), grace)) return std::vector<float>();
    const Clock::time_point deadline = Clock::now() + std::chrono::microseconds(query.timeout);
    try {
      for (Clock::time_point now = Clock::now(); now < deadline; now = Clock::now()) {
        const std::optional<Incoming> incoming =
            socket_.receive(std::chrono::ceil<milliseconds>(deadline - now));
        if (!incoming) continue;
        auto answer = decode<ScoreAnswer>(incoming->bytes);
        if (answer.id != last_id_) continue;  // a late answer to an earlier query
        if (answer.scores.empty()) throw ProtocolError("an answer has no scores");
        return std::move(answer.scores);
      }
    } catch (const ProtocolError&) {
      return std::vector{std::numeric_limits<float>::quiet_NaN()};
    }
    return std::nullopt;
  }

 private:
  Socket socket_;
  std::uint64_t last_id_ = 0;
};

}  // namespace

bool is_beyond_loopback(const std::string& endpoint) {
  if (endpoint.find("://") == std::string::npos || endpoint.starts_with("ipc://") ||
      endpoint.starts_with("inproc://"))
    return false;
  const std::size_t start = endpoint.find("://") + 3;
  std::string host = endpoint.substr(start, endpoint.rfind(':') - start);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  return host != "lo" && !HttpAddress{host}.is_loopback();
}

std::unique_ptr<ScoreLink> connect_to_service(const std::string& endpoint,
                                              const std::optional<CallerKeys>& keys) {
  try {
    return std::make_unique<SocketLink>(endpoint, keys);
  } catch (const std::exception& problem) {
    throw InputError(quote(endpoint) + " is no endpoint (" + problem.what() +
                     "); write one such as tcp://127.0.0.1:5557");
  }
}

}  // namespace fedsched
