// These types are snapshots of a live federation, which the API turns into JSON and metrics. The daemon's
// loop thread builds them (see status.hpp). Nothing in them changes afterwards, so any thread may read them.
#pragma once

#include "global/daemon/job_store.hpp"
#include "global/daemon/load_history.hpp"
#include "global/prediction/start_forecast.hpp"

namespace fedsched {

struct ClusterOverview {
  ClusterRecord record;
  bool connected = false;
  /// The time since the cluster's last frame. If it fell silent unnoticed before a restart, since that.
  Time silent_for = 0;
  std::size_t jobs = 0;
  Amounts reserved;
  double load = 0;
  Usage usage{};
  /// These two mean what they do in an Update.
  std::string trouble = {};
  std::string unmeasured = {};

  [[nodiscard]] const char* state() const {
    if (record.mode == ClusterMode::kEvicted) return "evicted";
    if (record.mode == ClusterMode::kDraining && jobs == 0) return "drained";
    if (!connected) return "silent";
    return record.mode == ClusterMode::kDraining ? "draining" : "active";
  }
};

struct QueueOverview {
  QueueSpec spec;
  JobCounts counts{};
  /// The queue's dominant share of the federation.
  double share = 0;
  Amounts used = {};
};

struct FederationStatus {
  Time now = 0;
  std::string policy;
  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  bool fell_back = false;
  std::vector<ClusterOverview> clusters;
  std::vector<QueueOverview> queues;
};

struct Explanation {
  JobRecord job;
  /// While the policy sees the job, its tasks have the estimates that the policy uses.
  JobSpecPtr spec;
  /// Why the job waits.
  std::optional<Reason> reason;
  /// How the job's cluster was chosen.
  Scorecard scorecard;
  std::vector<RunRecord> runs;
  /// Of the job, and by it.
  std::vector<PreemptionRecord> preemptions = {};
  Time now = 0;
  StartForecast forecast = {};
};

}  // namespace fedsched
