#include "global/api/metrics.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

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

}  // namespace

std::string metrics_text(const FederationStatus& overview) {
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
  return prometheus::TextSerializer().Serialize({jobs, ended, share, up, load, reserved, used, fell_back});
}

}  // namespace fedsched
