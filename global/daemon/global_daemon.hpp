// The global daemon is the process behind `fedsched global`: it gives a LiveGlobalAgent a clock, a database,
// a socket to the clusters and an HTTP API. The thread that calls `run_global_daemon` becomes the daemon's
// loop thread, and alone touches the agent. The hub's thread and the HTTP server's reach it through a
// RequestQueue.
#pragma once

#include "common/storage/state_folder.hpp"
#include "global/api/api.hpp"

namespace fedsched {

struct GlobalDaemonOptions {
  LiveGlobalOptions agent;
  ModelLoader load_model;
  ForecasterMaker make_forecaster;
  /// Where the API listens. Port 0 means the port of the last start if that is free, and otherwise any.
  HttpAddress listen;
  TlsFiles tls;
  /// The ZeroMQ endpoints for local agents. Those that share the state folder need none.
  std::vector<std::string> endpoints;
  std::optional<HubSettings> hub = std::nullopt;
};

/// Runs the global agent until `should_stop` returns true. `serving` is called with the API's URL once that
/// is up. Throws InputError for a bad set-up.
void run_global_daemon(const StateFolder& state, const GlobalDaemonOptions& options,
                       const std::function<void(const std::string&)>& serving,
                       const std::function<bool()>& should_stop);

}  // namespace fedsched
