#include "global/rules/progress.hpp"

#include <algorithm>

namespace fedsched {

void move_stuck_job(JobTracker& jobs, DispatchContext& context) {
  // A summary can promise room that is not there, and the job would then go to and fro without a pause.
  constexpr Time kPause = 5 * kSecond;
  const std::span<const ClusterView> clusters = context.clusters();
  for (ClusterId home = 0; home < clusters.size(); ++home) {
    for (const JobId id : clusters[home].stuck()) {
      const RoutedJob* const job = jobs.unstarted_at(id, home);
      if (job == nullptr || job->stranded || !clusters[home].connected()) continue;
      const auto target = std::ranges::find_if(*job->eligible, [&](ClusterId other) {
        return other != home && is_open_to(clusters[other], *job);
      });
      Time& recalled = jobs.at(id).recalled;
      if (target == job->eligible->end() || (recalled != kNever && context.now() < recalled + kPause))
        continue;
      recalled = context.now();
      context.move(*job, *target);
      return;
    }
  }
}

void dispatch_if_idle(const DispatchRules& rules, RoutingContext& context) {
  if (rules.all().empty() || !context.federation_idle()) return;
  const RoutedJob* const job = rules.first();
  if (job == nullptr) return;
  const auto soonest = std::ranges::min_element(*job->eligible, {}, [&](ClusterId id) {
    return dominant_share(job->profile.work, context.clusters()[id].capacity());
  });
  context.send(*job, *soonest);
}

}  // namespace fedsched
