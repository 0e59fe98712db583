#include "global/controllers/control_loop.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace fedsched {

namespace {

/// How many more nodes like the `awake` ones would hold `wanted` too: one at least, since it does not fit as
/// it is.
std::int64_t missing_nodes(const Amounts& used, const Amounts& wanted, const Resources& awake,
                           std::int64_t awake_nodes) {
  if (wanted.largest() == 0) return 0;
  const double missing =
      std::ceil((dominant_share(used + wanted, awake) - 1) * static_cast<double>(awake_nodes));
  return std::llround(std::clamp<double>(missing, 1, kMaxNodes));
}

std::int64_t missing_nodes(const ClusterView& cluster) {
  const PowerState& power = cluster.power();
  return std::min(power.parked_nodes,
                  missing_nodes(cluster.used(), cluster.ready(), cluster.capacity() - power.parked,
                                cluster.hello().nodes - power.parked_nodes));
}

}  // namespace

void ControlLoop::run(ControlContext& context, bool has_jobs) {
  const double seconds = to_seconds(context.now() - std::exchange(time_, context.now()));
  seen_.waited += seconds * std::exchange(waiting_jobs_, static_cast<double>(context.held().size()));
  seen_.idle_joules += seconds * std::exchange(idle_watts_, 0);
  for (const ClusterView& cluster : context.clusters()) {
    waiting_jobs_ += static_cast<double>(cluster.waiting_jobs());
    idle_watts_ += cluster.power().idle_watts;
  }
  if (resting_ && has_jobs) {
    resting_ = false;
    due_ = context.now() + kControlPeriod;
  }
  if (context.now() < wake_time()) return;
  observe(context);
  const bool changed = carry_out(controller_->act(seen_), context);
  due_ = context.now() + kControlPeriod;
  // Without jobs it goes on for a while, since a controller may wait before it parks.
  constexpr std::int64_t kQuietPeriods = 120;
  quiet_ = changed || has_jobs ? 0 : quiet_ + 1;
  resting_ = quiet_ >= kQuietPeriods;
}

void ControlLoop::observe(const RoutingContext& context) {
  const std::span<const ClusterView> clusters = context.clusters();
  Resources awake;
  Amounts used;
  Amounts wanted = context.held().first_demand();
  std::int64_t spare_nodes = 0;
  seen_.nodes = seen_.awake_nodes = seen_.missing_nodes = 0;
  seen_.network = 0;
  for (const ClusterView& cluster : clusters) {
    awake += cluster.capacity() - cluster.power().parked;
    used += cluster.used();
    wanted += cluster.ready();
    const std::int64_t awake_nodes = cluster.hello().nodes - cluster.power().parked_nodes;
    seen_.nodes += cluster.hello().nodes;
    seen_.awake_nodes += awake_nodes;
    seen_.network += cluster.network() * static_cast<double>(cluster.hello().nodes);
    spare_nodes += cluster.power().spare_nodes;
    seen_.missing_nodes += missing_nodes(cluster);
  }
  by_load_.resize(clusters.size());
  std::iota(by_load_.begin(), by_load_.end(), 0);
  std::ranges::stable_sort(by_load_, {}, [&](ClusterId id) { return clusters[id].load(); });
  const ClusterView& least = clusters[by_load_.front()];
  const ClusterView& most = clusters[by_load_.back()];

  seen_.now = context.now();
  if (!context.held().empty())
    seen_.missing_nodes =
        std::max(seen_.missing_nodes, missing_nodes(used, wanted, awake, seen_.awake_nodes));
  seen_.cpu = shares(used, awake)[0];
  seen_.memory = shares(used, awake)[1];
  seen_.network /= static_cast<double>(seen_.awake_nodes);
  seen_.backlog = dominant_share(wanted, awake);
  seen_.imbalance = std::min(most.load(), 2.0) - std::min(least.load(), 2.0);
  seen_.allowed = {true, clusters.size() > 1 && !most.queued().empty(), most.load() > 1 && least.load() < 1,
                   seen_.awake_nodes < seen_.nodes, spare_nodes > 0};
}

bool ControlLoop::carry_out(const ControlAction& action, ControlContext& context) {
  if (!seen_.allowed.at(static_cast<std::size_t>(action.control))) return false;
  const ClusterId most = by_load_.back();
  switch (action.control) {
    case Control::kNothing:
      return false;
    case Control::kBalance:
      for (const auto& [key, job] : context.clusters()[most].queued()) {
        if (context.unstarted_at(job->id(), most) == nullptr) continue;
        context.recall(*job);
        ++counts_[Count::kRebalanced];
      }
      return true;
    case Control::kMigrate: {
      const std::optional<Time> started = context.migrate(most, by_load_.front());
      seen_.waited += to_seconds(context.now() - started.value_or(context.now()));
      return started.has_value();
    }
    case Control::kScaleUp:
      return scale(action.nodes, context);
    case Control::kScaleDown:
      return scale(-action.nodes, context);
  }
  return false;
}

// Nodes wake first where work waits. For the rest the clusters take turns, a node each: the most loaded first
// to wake, and the least loaded first to park. If jobs are held, only the clusters that suit the first of
// them wake more.
bool ControlLoop::scale(std::int64_t nodes, ControlContext& context) {
  std::vector<std::int64_t> shares(by_load_.size());
  std::int64_t left = std::abs(nodes);
  std::optional<Resources> wanted;
  if (nodes > 0) {
    std::ranges::reverse(by_load_);
    for (const ClusterId id : by_load_)
      left -= shares[id] = std::min(left, missing_nodes(context.clusters()[id]));
  }
  if (const RoutedJob* const job = nodes > 0 ? context.held().first() : nullptr) {
    wanted = job->profile.first_shapes.front();
    std::erase_if(by_load_, [&](ClusterId id) { return !job->may_go_to(id); });
  }
  for (std::int64_t before = left + 1; left > 0 && left < before;) {
    before = left;
    for (const ClusterId id : by_load_) {
      const PowerState& power = context.clusters()[id].power();
      if (left == 0 || shares[id] == (nodes > 0 ? power.parked_nodes : power.spare_nodes)) continue;
      ++shares[id];
      --left;
    }
  }
  for (ClusterId id = 0; id < shares.size(); ++id) {
    if (shares[id] > 0) context.scale(id, {nodes > 0 ? shares[id] : -shares[id], wanted});
  }
  return left < std::abs(nodes);
}

}  // namespace fedsched
