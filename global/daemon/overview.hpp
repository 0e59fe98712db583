// A live federation at one moment, for people.
#pragma once

#include <deque>

#include "global/daemon/job_store.hpp"

namespace fedsched {

struct ClusterOverview {
  ClusterRecord record;
  bool connected = false;
  /// Since its last word, or since the global agent started.
  Time silent_for = 0;
  std::size_t jobs = 0;
  Amounts reserved;
  double load = 0;
  Usage usage{};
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
  /// Its dominant share of the federation.
  double share = 0;
};

struct Overview {
  Time now = 0;
  std::string policy;
  /// Whether a model's output has been unusable, so that a heuristic decided instead.
  bool fell_back = false;
  std::vector<ClusterOverview> clusters;
  std::vector<QueueOverview> queues;
};

struct Explanation {
  JobRecord job;
  /// With the estimates that the policy has, while the job is unfinished.
  JobSpecPtr spec;
  /// Why it waits.
  std::optional<Reason> reason;
  /// How its cluster was chosen.
  Scorecard scorecard;
  std::vector<RunRecord> runs;
};

struct LoadSample {
  Time time = 0;
  std::int64_t queued = 0;
  /// By ClusterId: the reserved share of its busiest resource; negative if it was silent.
  std::vector<float> reserved;
};

using LoadHistory = std::deque<LoadSample>;

}  // namespace fedsched
