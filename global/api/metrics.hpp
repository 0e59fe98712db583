// This file writes the body of /metrics, which Prometheus scrapes.
#pragma once

#include "global/daemon/overview.hpp"

namespace fedsched {

/// The federation's gauges and counters in Prometheus' text format.
std::string metrics_text(const FederationStatus& overview);

}  // namespace fedsched
