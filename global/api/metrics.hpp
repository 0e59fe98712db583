// This file writes the body of /metrics, which Prometheus scrapes.
#pragma once

#include "global/daemon/overview.hpp"

namespace fedsched {

/// The federation's gauges, counters and histograms in Prometheus' text format. `usage` and `waits` are a
/// UsageStore's, of all time.
std::string metrics_text(const FederationStatus& overview, const UsageTable& usage,
                         const std::map<std::string, WaitCounts>& waits, bool store_is_writable);

}  // namespace fedsched
