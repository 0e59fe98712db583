// `fedsched key` prints an agent's public CURVE key, which its peer needs in order to trust it.
#include <fmt/format.h>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "transport/zmq/secure_link.hpp"

namespace fedsched {
namespace {

struct KeyRequest {
  std::filesystem::path state;
  std::string cluster;
};

void print_key(const KeyRequest& request) {
  const StateFolder state = state_folder(request.state);
  state.create();
  fmt::print("{}\n", keep_key_pair(state.secret_key(request.cluster.empty()
                                                        ? "global"
                                                        : StateFolder::local_agent(request.cluster)))
                         .open);
}

}  // namespace

CliCommand key_command() {
  const auto request = std::make_shared<KeyRequest>();
  return {"key",
          "Print an agent's public key, making its key pair if there is none",
          "fedsched key --cluster east > east.pub",
          {state_option(request->state),
           {"--cluster", "NAME", "That of this cluster's local agent (default: the global agent's)",
            [request](const std::string& text) { request->cluster = text; }}},
          [request](const Arguments& /*arguments*/) { print_key(*request); },
          {}};
}

}  // namespace fedsched
