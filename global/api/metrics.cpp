#include "global/api/metrics.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <limits>

namespace fedsched {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

void add(MetricFamily& family, std::vector<prometheus::ClientMetric::Label> labels, double value) {
  prometheus::ClientMetric& metric = family.metric.emplace_back();
  metric.label = std::move(labels);
  metric.gauge.value = metric.counter.value = value;
}

MetricFamily gauge(const char* name, const char* help) { return {name, help, MetricType::Gauge, {}}; }

MetricFamily usage_counter(const char* name, const char* help, const UsageTable& usage,
                           double (*figure)(const UsageTotals&)) {
  MetricFamily family{name, help, MetricType::Counter, {}};
  for (const auto& [key, sums] : usage)
    add(family, {{"queue", key.queue}, {"user", key.user}, {"cluster", key.cluster}}, figure(sums));
  return family;
}

MetricFamily wait_histogram(const UsageTable& usage, const std::map<std::string, WaitCounts>& waits) {
  MetricFamily family{
      "fedsched_job_wait_seconds", "How long jobs waited for their first start.", MetricType::Histogram, {}};
  std::map<std::string, double> sums;
  for (const auto& [key, own] : usage) sums[key.queue] += own.wait_seconds;
  for (const auto& [queue, counts] : waits) {
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    metric.label = {{"queue", queue}};
    metric.histogram.sample_sum = sums[queue];
    for (std::size_t bucket = 0; bucket < counts.size(); ++bucket) {
      metric.histogram.sample_count += static_cast<std::uint64_t>(counts[bucket]);
      metric.histogram.bucket.push_back(
          {metric.histogram.sample_count, bucket < kWaitBounds.size()
                                              ? static_cast<double>(kWaitBounds[bucket])
                                              : std::numeric_limits<double>::infinity()});
    }
  }
  return family;
}

std::vector<MetricFamily> usage_metrics(const UsageTable& usage,
                                        const std::map<std::string, WaitCounts>& waits) {
  return {usage_counter("fedsched_core_seconds_total", "What runs have reserved of cores.", usage,
                        [](const UsageTotals& sums) { return sums.spent.core_seconds; }),
          usage_counter("fedsched_gpu_seconds_total", "What they reserved of GPUs.", usage,
                        [](const UsageTotals& sums) { return sums.spent.gpu_seconds; }),
          usage_counter("fedsched_cost_total", "What they cost, by the nodes' prices.", usage,
                        [](const UsageTotals& sums) { return sums.spent.cost; }),
          usage_counter("fedsched_lost_core_seconds_total", "The core-seconds of runs that came to nothing.",
                        usage, [](const UsageTotals& sums) { return sums.lost.core_seconds; }),
          usage_counter("fedsched_lost_gpu_seconds_total", "The GPU-seconds of runs that came to nothing.",
                        usage, [](const UsageTotals& sums) { return sums.lost.gpu_seconds; }),
          usage_counter("fedsched_jobs_started_total", "Jobs that have started, each counted once.", usage,
                        [](const UsageTotals& sums) { return static_cast<double>(sums.jobs); }),
          wait_histogram(usage, waits)};
}

std::vector<MetricFamily> federation_metrics(const FederationStatus& overview) {
  MetricFamily jobs = gauge("fedsched_jobs", "Jobs that are queued or running.");
  MetricFamily ended = {"fedsched_jobs_ended_total", "Jobs that have ended.", MetricType::Counter, {}};
  MetricFamily share = gauge("fedsched_queue_share", "A queue's dominant share of the federation.");
  for (const QueueOverview& queue : overview.queues) {
    for (std::size_t state = 0; state < queue.counts.size(); ++state)
      add(has_ended(static_cast<JobState>(state)) ? ended : jobs,
          {{"queue", queue.spec.name}, {"state", kJobStateNames[state]}},
          static_cast<double>(queue.counts[state]));
    add(share, {{"queue", queue.spec.name}}, queue.share);
  }
  MetricFamily up = gauge("fedsched_cluster_up", "Whether a cluster is connected.");
  MetricFamily load =
      gauge("fedsched_cluster_load", "Running plus ready demand over capacity. Above 1, work queues.");
  MetricFamily reserved =
      gauge("fedsched_cluster_reserved_ratio", "The share of a resource that running instances hold.");
  MetricFamily used = gauge("fedsched_cluster_used_ratio", "The share of a resource that they really use.");
  for (const ClusterOverview& cluster : overview.clusters) {
    const Hello& hello = cluster.record.hello;
    add(up, {{"cluster", hello.name}}, cluster.connected ? 1 : 0);
    add(load, {{"cluster", hello.name}}, cluster.load);
    for (std::size_t r = 0; r < kResourceCount; ++r)
      add(reserved, {{"cluster", hello.name}, {"resource", kResourceNames[r]}},
          shares(cluster.reserved, hello.capacity)[r]);
    for (const auto& [name, amount] : hello.capacity.named.entries()) {
      if (amount > 0 && (name != kEphemeralStorage || amount < kAmpleStorage))
        add(reserved, {{"cluster", hello.name}, {"resource", name}},
            cluster.reserved.named[name] / static_cast<double>(amount));
    }
    for (std::size_t r = 0; r < 2; ++r)
      add(used, {{"cluster", hello.name}, {"resource", kResourceNames[r]}}, cluster.usage[r]);
  }
  MetricFamily fell_back =
      gauge("fedsched_policy_fell_back", "Whether a heuristic has decided in place of a model.");
  add(fell_back, {{"policy", overview.policy}}, overview.fell_back ? 1 : 0);
  return {jobs, ended, share, up, load, reserved, used, fell_back};
}

}  // namespace

std::string metrics_text(const FederationStatus& overview, const UsageTable& usage,
                         const std::map<std::string, WaitCounts>& waits, bool store_is_writable) {
  std::vector<MetricFamily> families = federation_metrics(overview);
  add(families.emplace_back(gauge("fedsched_store_writable", "Whether the job store can be written.")), {},
      store_is_writable ? 1 : 0);
  std::ranges::move(usage_metrics(usage, waits), std::back_inserter(families));
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace fedsched
