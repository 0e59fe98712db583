// These are the metrics of how queues have shared a federation: what preemption has cost, and whether the
// guarantees were kept.
#pragma once

#include <map>

#include "experiments/replay/replay_log.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// PreemptionFigures sum up the preemptions of one queue's jobs by another's, or by its own.
struct PreemptionFigures {
  std::string by_queue;
  std::string victim_queue;
  /// Whether they were for a guarantee, and not for a priority.
  bool reclaims = false;
  std::int64_t instances = 0;
  /// In amount x seconds.
  Amounts lost = {};
};

/// The work that a stopped run has lost, which is what its checkpoints have not saved.
Amounts lost_work_of(const Run& run, const Workload& workload);

/// A LossMeter adds up the work that was stopped before its end.
class LossMeter {
 public:
  /// `workload` must outlive the meter.
  explicit LossMeter(const Workload& workload) : workload_(workload) {}

  void add(const ReplayLog& log);

  [[nodiscard]] std::int64_t instances() const { return instances_; }
  [[nodiscard]] const Amounts& work() const { return work_; }
  /// From the most instances down.
  [[nodiscard]] std::vector<PreemptionFigures> preemptions() const;

 private:
  const Workload& workload_;
  std::int64_t instances_ = 0;
  Amounts work_;
  std::map<std::tuple<std::string, std::string, bool>, PreemptionFigures> preemptions_;
};

/// A JobSpan says when and where a job ran.
struct JobSpan {
  Time submit = 0;
  Time start = kNever;
  Time end = 0;
  ClusterId cluster = 0;
  JobId job = 0;
};

/// A job is *within its guarantee* if that covers it together with all earlier jobs of its queue that have
/// not ended when it is submitted, whether they run or wait. Each counts with all its instances.
/// It is *prompt* if it starts within the grace period plus the minimum run time.
struct GuaranteeFigures {
  std::int64_t within = 0;
  std::int64_t prompt = 0;
};

/// `spans` are by job.
GuaranteeFigures guarantee_figures(const Workload& workload, const Rules& rules,
                                   std::span<const JobSpan> spans);

}  // namespace fedsched
