// The route `ray` is Ray's hybrid policy, with a cluster in the role of a Ray node and the first cluster as
// the submitter.
//
// A target's score is its highest utilisation, counted as 0 below 0.5, and lower wins. Targets with room now
// come before those that could hold the job later. The submitter wins ties; otherwise one of the best fifth
// is drawn. Each target has a FIFO per resource shape, and a head that does not fit spills to a target with
// room.
#include <algorithm>
#include <deque>
#include <map>

#include "common/base/random.hpp"
#include "global/router.hpp"

namespace fedsched {
namespace {

constexpr double kSpreadThreshold = 0.5;
constexpr std::size_t kTopOneIn = 5;
constexpr ClusterId kSubmitter = 0;

double score(const ClusterView& cluster) {
  const double highest = cluster.utilization().largest();
  return highest < kSpreadThreshold ? 0 : highest;
}

std::vector<ClusterId> targets_with_room(const RoutedJob& job, std::span<const ClusterView> clusters) {
  std::vector<ClusterId> targets = *job.eligible;
  std::erase_if(targets, [&](ClusterId id) { return !clusters[id].has_room_for(job); });
  return targets;
}

class RayRouter final : public Router {
 public:
  explicit RayRouter(std::uint64_t seed) : random_(seed) {}

  void route(RoutingContext& context) override {
    if (context.turn().empty()) {
      if (context.open_recalls() == 0) spill(context);  // a second recall would chase the same room
      return;
    }
    const RoutedJob& job = *context.turn().oldest();
    const ClusterId target = pick(job, context.clusters());
    queues_[{target, job.profile.first_shapes}].push_back(job.id());
    context.record_scores(job, "utilisation, as 0 below a half", Scorecard::Wins::kLowest,
                          [&](std::size_t i) { return score(context.clusters()[(*job.eligible)[i]]); });
    context.send(job, target);
  }

  [[nodiscard]] Binding binding() const override { return Binding::kEarly; }

 private:
  ClusterId pick(const RoutedJob& job, std::span<const ClusterView> clusters) {
    std::vector<ClusterId> targets = targets_with_room(job, clusters);
    if (targets.empty()) targets = *job.eligible;
    std::ranges::stable_sort(targets, {}, [&](ClusterId id) { return score(clusters[id]); });
    if (targets.front() == kSubmitter) return kSubmitter;
    const std::size_t best = std::clamp<std::size_t>(clusters.size() / kTopOneIn, 1, targets.size());
    return targets[random_.below(best)];
  }

  /// Of the jobs at the heads of the queues, recalls the oldest that has no room where it is and has room
  /// elsewhere.
  void spill(RoutingContext& context) {
    const RoutedJob* oldest = nullptr;
    for (auto queue = queues_.begin(); queue != queues_.end();) {
      const ClusterId home = queue->first.first;
      std::deque<JobId>& jobs = queue->second;
      while (!jobs.empty() && context.unstarted_at(jobs.front(), home) == nullptr) jobs.pop_front();
      if (jobs.empty()) {
        queue = queues_.erase(queue);
        continue;
      }
      const RoutedJob& head = *context.unstarted_at(jobs.front(), home);
      const auto has_room = [&](ClusterId id) { return context.clusters()[id].has_room_for(head); };
      // Until it has reported, the home's room may only seem taken, by the head itself.
      const bool stuck = context.clusters()[home].up_to_date() && !has_room(home);
      if (stuck && (oldest == nullptr || head.id() < oldest->id()) &&
          std::ranges::any_of(*head.eligible, has_room)) {
        oldest = &head;
      }
      ++queue;
    }
    if (oldest != nullptr) context.recall(*oldest);
  }

  Random random_;
  /// By target and shape. Jobs that have started or left are dropped when they reach the front.
  std::map<std::pair<ClusterId, std::vector<Resources>>, std::deque<JobId>> queues_;
};

}  // namespace

Registered<Router> ray_route() {
  return {"ray", "Ray's hybrid policy: packs up to half full, then spreads, and spills what cannot start",
          make_seeded<RayRouter>};
}

}  // namespace fedsched
