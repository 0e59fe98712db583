#include "experiments/metrics/history.hpp"

#include <algorithm>

#include "traces/statistics.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kBands = 96;
constexpr std::size_t kLanes = 150;

std::size_t scarcest_resource(const Workload& workload, const Federation& federation) {
  Amounts work;
  for (const TraceJob& entry : workload.jobs) work += entry.work();
  const Amounts needed = shares(work, federation.capacity());
  return static_cast<std::size_t>(std::ranges::max_element(needed.of) - needed.of.begin());
}

}  // namespace

HistoryRecorder::HistoryRecorder(const Workload& workload, const Federation& federation)
    : workload_(workload),
      origin_(workload.jobs.front().job.submit),
      scarcest_(scarcest_resource(workload, federation)),
      last_held_{origin_, 0},
      grid_(lay_out(federation), origin_) {}

std::size_t HistoryRecorder::lay_out(const Federation& federation) {
  const std::size_t all_nodes = federation.node_count();
  std::size_t rows = kHeldRow + 1;
  for (const Cluster& cluster : federation.clusters) {
    const std::size_t nodes = cluster.node_count();
    const std::size_t bands = std::clamp<std::size_t>(kBands * nodes / all_nodes, 1, nodes);
    ClusterRows& entry = clusters_.emplace_back(
        ClusterRows{cluster.capacity(), rows, {}, std::vector<double>(bands), {origin_, 0, {}, 0}});
    for (const NodeGroup& group : cluster.groups) {
      for (std::int32_t i = 0; i < group.count; ++i) {
        const std::size_t band = entry.row_of_node.size() * bands / nodes;
        entry.row_of_node.push_back(static_cast<std::uint32_t>(rows + 2 + band));
        entry.band_capacity[band] += to_amounts(group.capacity)[scarcest_];
      }
    }
    rows += 2 + bands;
  }
  return rows;
}

void HistoryRecorder::add(const ReplayLog& log) {
  for (const std::vector<Run>* runs : {&log.runs, &log.extra.lost}) {
    for (const Run& run : *runs) {
      const double demand = to_amounts(workload_.jobs[run.job].job.tasks[run.task].demand)[scarcest_];
      grid_.add(clusters_[run.cluster].row_of_node[run.node], run.start, run.end, demand * run.count);
    }
  }
  for (const ClusterSample& sample : log.samples) {
    ClusterRows& cluster = clusters_[sample.cluster];
    const ClusterSample& last = cluster.last;
    grid_.add(cluster.utilization_row, last.time, sample.time, dominant_share(last.used, cluster.capacity));
    grid_.add(cluster.utilization_row + 1, last.time, sample.time, static_cast<double>(last.ready_instances));
    cluster.last = sample;
  }
  for (const HeldSample& sample : log.held) {
    grid_.add(kHeldRow, last_held_.time, sample.time, static_cast<double>(last_held_.jobs));
    last_held_ = sample;
  }
}

History HistoryRecorder::history(const std::vector<JobSpan>& spans) const {
  History history{origin_, grid_.column_width(), scarcest_, {}, grid_.means(kHeldRow), {}, {}};
  for (const ClusterRows& cluster : clusters_) {
    ClusterHistory& entry = history.clusters.emplace_back(
        ClusterHistory{grid_.means(cluster.utilization_row), grid_.means(cluster.utilization_row + 1), {}});
    for (const double capacity : cluster.band_capacity) {
      Series band = grid_.means(cluster.utilization_row + 2 + entry.bands.size());
      for (double& value : band) value = capacity > 0 ? value / capacity : 0;
      entry.bands.push_back(std::move(band));
    }
  }
  const std::vector<double> times = completion_times(spans);
  for (int percent = 0; percent <= 100; ++percent)
    history.jct_percentiles.push_back(quantile(times, percent / 100.0));
  const std::size_t lanes = std::min(kLanes, spans.size());
  for (std::size_t lane = 0; lane < lanes; ++lane)
    history.lanes.push_back(spans[lane * spans.size() / lanes]);
  return history;
}

}  // namespace fedsched
