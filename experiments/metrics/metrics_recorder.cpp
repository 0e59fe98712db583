#include "experiments/metrics/metrics_recorder.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "traces/statistics.hpp"

namespace fedsched {

namespace {

double largest_ratio(const Amounts& part, const Amounts& whole) {
  const auto ratio = [](double a, double b) { return b > 0 ? a / b : 0; };
  return Amounts{{ratio(part[0], whole[0]), ratio(part[1], whole[1]), ratio(part[2], whole[2])},
                 part.named.with(whole.named, ratio)}
      .largest();
}

}  // namespace

MetricsRecorder::MetricsRecorder(const Workload& workload, const Federation& federation)
    : workload_(workload),
      federation_(federation),
      energy_(workload, federation),
      costs_(workload, federation),
      losses_(workload),
      shares_(federation.clusters.size()),
      share_seconds_(federation.clusters.size()) {
  for (const TraceJob& entry : workload.jobs)
    spans_.push_back({.submit = entry.job.submit, .job = entry.job.id});
  for (const Cluster& cluster : federation.clusters) capacities_.push_back(cluster.capacity());
  if (federation.has_elastic_nodes()) work_by_cluster_.resize(capacities_.size());
}

void MetricsRecorder::add(const ReplayLog& log) {
  fell_back_ |= log.fell_back;
  // An empty chunk, which only says that the replay is alive, has no counts.
  std::ranges::transform(counts_.of, log.counts.of, counts_.of.begin(),
                         [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
  energy_.add(log);
  costs_.add(log);
  losses_.add(log);
  for (const Run& run : log.extra.lost) spans_[run.job].start = std::min(spans_[run.job].start, run.start);
  for (const Run& run : log.runs) {
    JobSpan& span = spans_[run.job];
    span.start = std::min(span.start, run.start);
    if (run.end >= span.end) span.cluster = run.cluster;
    span.end = std::max(span.end, run.end);
    instances_ += run.count;
  }
  for (const std::vector<Run>* runs : {&log.runs, &log.extra.lost}) {
    if (work_by_cluster_.empty()) break;
    for (const Run& run : *runs)
      work_by_cluster_[run.cluster] += to_amounts(workload_.jobs[run.job].job.tasks[run.task].demand) *
                                       (run.count * to_seconds(run.end - run.start));
  }
  for (const ClusterSample& sample : log.samples) add(sample);
  for (const Refusal& refusal : log.refusals) {
    unschedulable_.push_back({workload_.jobs[refusal.job].job.name, refusal.reason});
  }
}

void MetricsRecorder::add(const ClusterSample& sample) {
  if (sample.time > time_) {
    const auto count = static_cast<double>(shares_.size());
    const double variance = (squares_ / count) - (sum_ / count * sum_ / count);
    constexpr double kRounding = 1e-12;
    if (variance > kRounding) imbalance_seconds_ += std::sqrt(variance) * to_seconds(sample.time - time_);
    time_ = sample.time;
  }
  const double share = dominant_share(sample.used, capacities_[sample.cluster]);
  double& previous = shares_[sample.cluster];
  auto& [since, seconds] = share_seconds_[sample.cluster];
  seconds += previous * to_seconds(sample.time - std::exchange(since, sample.time));
  sum_ += share - previous;
  squares_ += (share * share) - (previous * previous);
  previous = share;
}

std::vector<JobSpan> MetricsRecorder::spans() const {
  std::vector<JobSpan> ran = spans_;
  std::erase_if(ran, [](const JobSpan& span) { return span.start == kNever; });
  return ran;
}

Metrics MetricsRecorder::metrics() const {
  Metrics metrics;
  metrics.instances = instances_;
  metrics.fell_back = fell_back_;
  metrics.counts = counts_;
  metrics.lost_work = losses_.work()[0] / kCore;
  metrics.lost_instances = losses_.instances();
  metrics.preemptions = losses_.preemptions();
  metrics.guarantees = guarantee_figures(workload_, federation_.rules, spans_);
  metrics.unschedulable = unschedulable_;
  std::vector<const TraceJob*> jobs;
  std::vector<double> waits;
  Amounts work;
  Time last_end = 0;
  for (const TraceJob& entry : workload_.jobs) {
    const JobSpan& span = spans_[entry.job.id];
    if (span.start == kNever) continue;
    jobs.push_back(&entry);
    work += entry.work();
    last_end = std::max(last_end, span.end);
    metrics.mean_jct += to_seconds(span.end - span.submit);
    metrics.mean_wait += waits.emplace_back(to_seconds(span.start - span.submit));
    constexpr double kShortestCounted = 10;
    const Time least = entry.least_completion();
    metrics.mean_delay += to_seconds(span.end - span.submit - least);
    metrics.bounded_slowdown +=
        std::max(1.0, to_seconds(span.end - span.submit) / std::max(to_seconds(least), kShortestCounted));
  }
  if (jobs.empty()) return metrics;
  metrics.jobs = std::ssize(jobs);
  metrics.mean_jct /= static_cast<double>(jobs.size());
  metrics.mean_wait /= static_cast<double>(jobs.size());
  metrics.mean_delay /= static_cast<double>(jobs.size());
  metrics.lost_share = largest_ratio(losses_.work(), work);
  metrics.bounded_slowdown /= static_cast<double>(jobs.size());
  std::ranges::sort(waits);
  metrics.p90_wait = quantile(waits, 0.9);
  metrics.p99_wait = quantile(waits, 0.99);
  metrics.worst_wait = waits.back();
  metrics.arrival_span = to_seconds(jobs.back()->job.submit - jobs.front()->job.submit);
  metrics.p99_jct = quantile(completion_times(spans()), 0.99);
  metrics.makespan = to_seconds(last_end - jobs.front()->job.submit);
  metrics.energy_kwh = energy_.kilowatt_hours(jobs.front()->job.submit, last_end);
  metrics.bounds = lower_bounds(jobs, federation_);
  const Costs costs = costs_.costs(jobs.front()->job.submit, last_end);
  metrics.nodes = costs.total;
  metrics.elastic_nodes = costs.elastic;
  metrics.clusters = by_cluster(jobs.front()->job.submit, last_end, costs);
  if (workload_.has_queues()) metrics.queues = by_queue(metrics.makespan, costs);
  if (metrics.makespan > 0) {
    metrics.utilization =
        shares(work * (1 / metrics.makespan), federation_.capacity() - rounded_down(costs.capacity_off));
    metrics.imbalance = imbalance_seconds_ / metrics.makespan;
  }
  return metrics;
}

std::vector<QueueFigures> MetricsRecorder::by_queue(double makespan, const Costs& costs) const {
  struct Sums {
    std::vector<double> waits;
    double wait = 0;
    double completion = 0;
    Amounts work;
  };
  std::map<std::string, Sums> sums;
  for (const TraceJob& entry : workload_.jobs) {
    const JobSpan& span = spans_[entry.job.id];
    if (span.start == kNever) continue;
    Sums& sum = sums[entry.job.queue];
    sum.wait += sum.waits.emplace_back(to_seconds(span.start - span.submit));
    sum.completion += to_seconds(span.end - span.submit);
    sum.work += entry.work();
  }
  const Resources capacity = federation_.capacity() - rounded_down(costs.capacity_off);
  std::vector<QueueFigures> queues;
  for (auto& [name, sum] : sums) {
    std::ranges::sort(sum.waits);
    const auto jobs = static_cast<double>(sum.waits.size());
    const auto cost = costs.by_queue.find(name);
    queues.push_back({.name = name,
                      .jobs = std::ssize(sum.waits),
                      .mean_wait = sum.wait / jobs,
                      .worst_wait = sum.waits.back(),
                      .share = makespan > 0 ? dominant_share(sum.work, capacity) / makespan : 0,
                      .p90_wait = quantile(sum.waits, 0.9),
                      .mean_jct = sum.completion / jobs,
                      .cost = cost != costs.by_queue.end() ? cost->second : 0});
  }
  return queues;
}

std::vector<ClusterFigures> MetricsRecorder::by_cluster(Time first, Time last, const Costs& costs) const {
  std::vector<ClusterFigures> clusters;
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    const auto [since, seconds] = share_seconds_[i];
    const double reserved = seconds + (shares_[i] * to_seconds(std::max<Time>(last - since, 0)));
    double utilization = last > first ? reserved / to_seconds(last - first) : 0;
    if (const Resources off = rounded_down(costs.capacity_off_by_cluster[i]); off != Resources())
      utilization = dominant_share(work_by_cluster_[i], capacities_[i] - off) / to_seconds(last - first);
    clusters.push_back({.name = federation_.clusters[i].name,
                        .utilization = utilization,
                        .node_hours = costs.by_cluster[i].node_hours,
                        .cost = costs.by_cluster[i].cost});
  }
  for (const JobSpan& span : spans()) {
    ClusterFigures& cluster = clusters[span.cluster];
    cluster.mean_wait +=
        (to_seconds(span.start - span.submit) - cluster.mean_wait) / static_cast<double>(++cluster.jobs);
    cluster.last_end = std::max(cluster.last_end, to_seconds(span.end - first));
  }
  return clusters;
}

std::vector<double> completion_times(const std::vector<JobSpan>& spans) {
  std::vector<double> times;
  times.reserve(spans.size());
  for (const JobSpan& span : spans) times.push_back(to_seconds(span.end - span.submit));
  std::ranges::sort(times);
  return times;
}

}  // namespace fedsched
