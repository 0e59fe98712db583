#include "experiments/metrics/history.hpp"

#include <algorithm>

#include "experiments/metrics/last_jobs.hpp"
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
      federation_(federation),
      origin_(workload.jobs.front().job.submit),
      scarcest_(scarcest_resource(workload, federation)),
      capacity_(federation.capacity()),
      last_held_{origin_, 0},
      grid_(lay_out(federation), origin_) {}

std::size_t HistoryRecorder::lay_out(const Federation& federation) {
  const std::size_t all_nodes = federation.node_count();
  std::size_t rows = kHeldRow + 1;
  for (const Cluster& cluster : federation.clusters) {
    const std::size_t nodes = cluster.node_count();
    const std::size_t bands = std::clamp<std::size_t>(kBands * nodes / all_nodes, 1, nodes);
    ClusterRows& entry = clusters_.emplace_back();
    entry.capacity = cluster.capacity();
    entry.utilization_row = rows;
    entry.band_capacity.resize(bands);
    entry.last.time = origin_;
    entry.name = cluster.name;
    for (const NodeGroup& group : cluster.groups) {
      for (std::int32_t i = 0; i < group.count; ++i) {
        const std::size_t band = entry.row_of_node.size() * bands / nodes;
        entry.row_of_node.push_back(static_cast<std::uint32_t>(rows + 2 + band));
        entry.band_capacity[band] += to_amounts(group.capacity)[scarcest_];
      }
    }
    rows += 2 + bands;
  }
  return workload_.has_queues() ? lay_out_queues(rows) : rows;
}

std::size_t HistoryRecorder::lay_out_queues(std::size_t row) {
  constexpr std::size_t kMostShown = 8;
  std::map<std::string, double> work;
  for (const TraceJob& entry : workload_.jobs)
    work[entry.job.queue] += dominant_share(entry.work(), capacity_);
  std::vector<std::pair<std::string, double>> largest(work.begin(), work.end());
  if (largest.size() > kMostShown)
    std::ranges::stable_sort(largest, std::greater<>(), [](const auto& queue) { return queue.second; });
  std::map<std::string, std::size_t> row_of;
  for (const auto& [name, size] : largest) {
    if (queues_.size() < kMostShown) {
      queues_.emplace_back(name, row);
      row += kResourceCount;
    } else {
      queues_.back().first = std::to_string(largest.size() + 1 - kMostShown) + " others";
    }
    row_of[name] = queues_.back().second;
  }
  for (const TraceJob& entry : workload_.jobs)
    queue_row_.push_back(static_cast<std::uint32_t>(row_of[entry.job.queue]));
  return row;
}

void HistoryRecorder::add(const ReplayLog& log) {
  for (const std::vector<Run>* runs : {&log.runs, &log.extra.lost}) {
    for (const Run& run : *runs) {
      const Amounts demand = to_amounts(workload_.jobs[run.job].job.tasks[run.task].demand) * run.count;
      grid_.add(clusters_[run.cluster].row_of_node[run.node], run.start, run.end, demand[scarcest_]);
      for (std::size_t r = 0; r < kResourceCount && !queues_.empty(); ++r)
        grid_.add(queue_row_[run.job] + r, run.start, run.end, shares(demand, capacity_)[r]);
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

History HistoryRecorder::history(const std::vector<JobSpan>& spans, std::span<const JobPtr> seen) const {
  History history{origin_, grid_.column_width(), scarcest_, {}, grid_.means(kHeldRow), {}, {}};
  for (const ClusterRows& cluster : clusters_) {
    ClusterHistory& entry = history.clusters.emplace_back(ClusterHistory{
        grid_.means(cluster.utilization_row), grid_.means(cluster.utilization_row + 1), {}, cluster.name});
    for (const double capacity : cluster.band_capacity) {
      Series band = grid_.means(cluster.utilization_row + 2 + entry.bands.size());
      for (double& value : band) value = capacity > 0 ? value / capacity : 0;
      entry.bands.push_back(std::move(band));
    }
  }
  for (const auto& [name, row] : queues_) {
    Series share = grid_.means(row);
    for (std::size_t r = 1; r < kResourceCount; ++r)
      std::ranges::transform(share, grid_.means(row + r), share.begin(),
                             [](double a, double b) { return std::max(a, b); });
    history.queues.push_back({name, std::move(share)});
  }
  const std::vector<double> times = completion_times(spans);
  for (int percent = 0; percent <= 100; ++percent)
    history.jct_percentiles.push_back(quantile(times, percent / 100.0));
  const std::size_t lanes = std::min(kLanes, spans.size());
  for (std::size_t lane = 0; lane < lanes; ++lane)
    history.lanes.push_back(spans[lane * spans.size() / lanes]);
  history.last_jobs = last_jobs(workload_, federation_, seen, spans, history);
  for (const LastJob& last : history.last_jobs) {
    if (std::ranges::count(history.lanes, last.span.job, &JobSpan::job) == 0)
      history.lanes.push_back(last.span);
  }
  return history;
}

}  // namespace fedsched
