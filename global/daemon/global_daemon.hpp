#pragma once

#include "common/storage/state_folder.hpp"
#include "global/api/api.hpp"

namespace fedsched {

struct GlobalDaemonOptions {
  LiveGlobalOptions agent;
  ModelLoader load_model;
  /// With port 0 it takes the port of its last start if that is free, and else any.
  HttpAddress listen;
  TlsFiles tls;
  /// Where local agents reach it, beside those with its own state folder.
  std::vector<std::string> endpoints;
};

/// Runs the global agent until `should_stop`. `serving` gets the API's address once it is up. Throws
/// InputError for a bad set-up.
void run_global_daemon(const StateFolder& state, const GlobalDaemonOptions& options,
                       const std::function<void(const std::string&)>& serving,
                       const std::function<bool()>& should_stop);

}  // namespace fedsched
