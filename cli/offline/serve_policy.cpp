#include "cli/offline/serve_policy.hpp"

#include "cli/options.hpp"

namespace fedsched {

CliCommand serve_policy_command(const std::function<void(const ServeRequest&, const Arguments&)>& run) {
  const auto request = std::make_shared<ServeRequest>();
  return {
      "serve-policy",
      "Score nodes for ppo over ZeroMQ, and learn from what agents report",
      "fedsched serve-policy --checkpoint out/service.checkpoint",
      {{"--listen", "ENDPOINT",
        "Where agents reach it (default tcp://127.0.0.1:5557). On loopback it trusts every peer",
        [request](const std::string& text) { request->listen = text; }},
       path_option("--checkpoint", "FILE",
                   "It goes on from this if it exists, and saves to it after each lesson",
                   request->checkpoint, Occurs::kRequired),
       path_option("--from", "FILE", "Another checkpoint of ppo to start from (default: random weights)",
                   request->from),
       path_option("--out", "MODEL", "Also keeps the latest model here, for --model ppo=MODEL", request->out),
       path_option("--state", "DIR", "Beyond loopback: the global agent's state folder, for its keys",
                   request->state),
       seed_option(request->seed)},
      [request, run](const Arguments& arguments) { run(*request, arguments); },
      {}};
}

}  // namespace fedsched
