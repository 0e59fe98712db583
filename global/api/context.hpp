// An ApiContext is all that the API's handlers can reach. They run on the HTTP server's threads, so they
// touch the global agent only through its RequestQueue.
#pragma once

#include <atomic>

#include "global/daemon/request_queue.hpp"

namespace fedsched {

/// Returns `policy` with this model under that name. Throws InputError unless the result would work on these
/// clusters.
using ModelLoader =
    std::function<SerializedPolicy(SerializedPolicy policy, const std::string& name, const std::string& model,
                                   const std::vector<Hello>& clusters)>;

struct ApiContext {
  RequestQueue& requests;
  ModelLoader load_model;
  std::atomic<bool> store_is_writable = true;
};

}  // namespace fedsched
