#include "transport/zmq/service_listener.hpp"

#include <fmt/format.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace fedsched {

ServiceListener::ServiceListener(const std::string& endpoint, const std::optional<StateFolder>& keys) {
  if (keys) {
    const std::filesystem::path secret = keys->secret_key("global");
    if (!std::filesystem::exists(secret))
      throw InputError(
          fmt::format("beyond loopback the service needs the agents' keys, and {} has none; name the global "
                      "agent's folder with --state",
                      printable(keys->root().string())));
    secure_ = std::make_unique<AgentListener>(
        std::vector{endpoint}, keep_key_pair(secret),
        [state = *keys](const std::string& key) { return !state.file_allowing(key).empty(); });
    return;
  }
  try {
    open_ = std::make_unique<Socket>(Socket::listen(endpoint));
  } catch (const std::exception& problem) {
    throw InputError(
        fmt::format("cannot listen on {} ({}); give a free endpoint such as tcp://127.0.0.1:5557",
                    quote(endpoint), problem.what()));
  }
}

std::string ServiceListener::endpoint() const {
  return open_ ? open_->endpoint() : secure_->endpoints().front();
}

std::optional<Incoming> ServiceListener::receive(std::chrono::milliseconds timeout) {
  if (open_) return open_->receive(timeout);
  secure_->wait(std::chrono::microseconds(timeout).count(), -1);
  return secure_->receive();
}

void ServiceListener::send(const std::string& peer, std::string_view bytes) {
  if (open_) {
    std::ignore = open_->send_to(peer, bytes);
  } else {
    secure_->send(peer, bytes);
  }
}

}  // namespace fedsched
