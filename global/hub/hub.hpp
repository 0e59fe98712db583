// The hub lets people submit with kubectl: the global agent acts as the controller of the Jobs whose
// `managedBy` names it. It stores nothing of its own. A Job's UID is its submission's idempotency key, and
// the rest is read anew from the API server and the job store after a restart.
#pragma once

#include <thread>

#include "common/storage/event_log.hpp"
#include "global/api/context.hpp"

namespace fedsched::hub {

/// Follows the hub on a thread of its own, which reaches the agent as the API's handlers do. The context and
/// the log must outlive the thread, and the context's RequestQueue must be closed before the thread is
/// joined. Throws InputError for a bad kubeconfig.
std::jthread follow_hub(const HubSettings& settings, const ApiContext& context, const EventLog& log);

}  // namespace fedsched::hub
