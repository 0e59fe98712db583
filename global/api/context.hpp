// An ApiContext is all that the API's handlers can reach. They run on the HTTP server's threads, so they
// touch the global agent only through its RequestQueue.
#pragma once

#include <atomic>
#include <mutex>

#include "global/access/token_store.hpp"
#include "global/daemon/request_queue.hpp"
#include "global/prediction/start_forecast.hpp"

namespace fedsched {

/// Returns `policy` with this model under that name. Throws InputError unless the result would work on these
/// clusters.
using ModelLoader =
    std::function<SerializedPolicy(SerializedPolicy policy, const std::string& name, const std::string& model,
                                   const std::vector<Hello>& clusters)>;

using ForecasterMaker = std::function<StartForecaster(const SerializedPolicy&)>;

struct ApiContext {
  RequestQueue& requests;
  TokenStore& tokens;
  /// Gets an event for each change, and for each request that a token's role or queues forbid.
  const EventLog& audit;
  /// The queue of each of the hub's namespaces.
  std::map<std::string, std::string> namespace_queues;
  ModelLoader load_model;
  ForecasterMaker make_forecaster;
  /// Held during a forecast, so that many requests do not take the cores from the scheduling loop.
  mutable std::mutex forecasting = {};
  /// The forecasts that lists of jobs have asked for, each with when it expires. `forecasting` guards them.
  mutable std::map<JobId, std::pair<StartForecast, Time>> recent_forecasts = {};
  /// While it is not, /healthz answers 503.
  std::atomic<bool> store_is_writable = true;
};

}  // namespace fedsched
