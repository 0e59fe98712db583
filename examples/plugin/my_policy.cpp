// A policy of your own, compared with fedsched's:
//
//   cmake -S examples/plugin -B out/plugin
//   cmake --build out/plugin --target compare
#include <fedsched/plugin.hpp>

#include <cmath>

namespace {

namespace plugin = fedsched::plugin;

/// The cluster that would be done first.
double soonest(const plugin::Job& job, const plugin::Cluster& cluster) {
  return -(cluster.work_left.cores + job.work.cores) / cluster.capacity.cores;
}

/// Small jobs first, but each hundred later arrivals count as much as an e-fold in size.
double small_or_old(const plugin::Waiting& job) { return -std::log1p(job.work) - (job.arrival / 100); }

/// The node with the fewest cores left over.
double snug(const plugin::Task& task, const plugin::Node& node) {
  return task.demand.cores - node.free.cores;
}

}  // namespace

void fedsched_register(plugin::Parts& parts) {
  parts.add_route("soonest", "The cluster that would be done first", soonest);
  parts.add_order("small-or-old", "Small jobs first, unless a large one is much older", small_or_old);
  parts.add_place("snug", "The node with the fewest cores left over", snug);
}
