#include "global/daemon/status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// Says why an unfinished job waits, or nothing if only its cluster can.
std::optional<Reason> reason_for_wait(Time now, const FederationView& federation, JobId id) {
  const ClusterSessions& sessions = federation.sessions;
  const LiveJob* const job = federation.jobs.find(id);
  if (sessions.size() == 0) return Reason{wait_code::kOutage, {}, "the federation has no cluster"};
  if (job == nullptr)
    return Reason{wait_code::kBacklog,
                  {},
                  fmt::format("the policy sees the first {} of the queue, and this one is behind those",
                              counted(static_cast<std::int64_t>(federation.jobs.limits().window), "job"))};
  for (const auto& [piece, attempt] : job->open) {
    if (sessions.is_connected(attempt.cluster)) continue;
    const char* const next = job->spec->job.movable
                                 ? "it goes elsewhere once the cluster's lease has lapsed"
                                 : "it waits for it, unless an operator runs `fedsched cluster evict`";
    return Reason{
        wait_code::kOutage, attempt.record.cluster,
        fmt::format("its cluster has been silent for {}; {}",
                    describe_seconds(to_seconds(now - sessions.silent_since(attempt.cluster))), next)};
  }
  if (job->record.suspended) return Reason{wait_code::kSuspended, {}, "its Job in the hub is suspended"};
  std::optional<Reason> reason = federation.agent.explain(now, id);
  if (const Refusals::Refusal* const refusal = job->refusals.next_to_end(now); refusal != nullptr && reason) {
    const std::string& cluster = sessions.record(refusal->cluster).hello.name;
    const std::string text =
        fmt::format("in cluster {}, {}; it may try there again in {}", quote(cluster), refusal->why,
                    describe_seconds(to_seconds(refusal->barred_until - now)));
    if (reason->rule == wait_code::kOutage) return Reason{wait_code::kCluster, cluster, text};
    reason->text += "; " + text;
  }
  const std::optional<ClusterId> named = reason ? sessions.find(reason->cluster) : std::nullopt;
  if (reason && named && !sessions.health(*named).trouble.empty())
    reason->text +=
        fmt::format("; in cluster {}, {}", quote(reason->cluster), sessions.health(*named).trouble);
  return reason;
}

}  // namespace

std::vector<ClusterOverview> describe_clusters(Time now, const FederationView& federation) {
  const ClusterSessions& sessions = federation.sessions;
  std::vector<ClusterOverview> clusters;
  for (ClusterId id = 0; id < sessions.size(); ++id) {
    const ClusterView& view = federation.agent.view(id);
    const ClusterHealth& health = sessions.health(id);
    clusters.push_back({sessions.record(id), sessions.is_connected(id), now - sessions.silent_since(id),
                        federation.jobs.at(id).size(), view.used(), view.load(), health.usage, health.trouble,
                        health.unmeasured});
  }
  return clusters;
}

std::vector<QueueOverview> describe_queues(const FederationView& federation, const Rules& rules) {
  Resources capacity;
  for (ClusterId id = 0; id < federation.sessions.size(); ++id)
    capacity += federation.agent.view(id).capacity();
  std::map<std::string, QueueOverview> by_name;
  for (const auto& [name, counts] : federation.jobs.counts()) by_name[name] = {{name}, counts};
  const QueueLedger& ledger = federation.agent.ledger();
  for (QueueId id = 0; id < ledger.size(); ++id) {
    const QueueSpec& spec = ledger.spec(id);
    if (!by_name.contains(spec.name) && std::ranges::count(rules.queues, spec) == 0) continue;
    by_name[spec.name].spec = spec;
    by_name[spec.name].share = dominant_share(ledger.taken(id), capacity);
    by_name[spec.name].used = ledger.taken(id);
  }
  std::vector<QueueOverview> queues;
  queues.reserve(by_name.size());
  for (auto& [name, queue] : by_name) queues.push_back(std::move(queue));
  return queues;
}

Explanation build_explanation(Time now, const FederationView& federation, JobId id) {
  const LiveJob* const live = federation.jobs.find(id);
  const std::optional<JobRecord> job = live != nullptr ? live->current_record() : federation.store.find(id);
  if (!job) throw no_such_job(id);
  Explanation result{*job,         live != nullptr ? live->spec : federation.store.spec(id),
                     std::nullopt, {},
                     {},           federation.store.attempts().preemptions(id),
                     now};
  if (!has_ended(result.job.state)) result.reason = reason_for_wait(now, federation, id);
  JobDetails details = federation.store.details(id);
  if (!result.job.cluster.empty()) result.scorecard = std::move(details.scorecard);
  if (details.ending) result.runs = std::move(details.ending->runs);
  return result;
}

UsageTable sum_usage(Time now, const FederationView& federation, Time from, Time until) {
  UsageTable table = federation.store.usage().between(from, until);
  for (ClusterId cluster = 0; cluster < federation.sessions.size(); ++cluster) {
    const Time heard =
        federation.sessions.is_alive(now, cluster) ? now : federation.sessions.last_heard(cluster);
    federation.jobs.add_unbooked(heard, cluster, from, until, table);
  }
  return table;
}

LoadSample sample_load(Time now, const FederationView& federation) {
  LoadSample sample{now, federation.jobs.queued(), {}};
  for (ClusterId id = 0; id < federation.sessions.size(); ++id) {
    const ClusterView& view = federation.agent.view(id);
    sample.reserved.push_back(federation.sessions.is_connected(id)
                                  ? static_cast<float>(dominant_share(view.used(), view.capacity()))
                                  : -1);
  }
  return sample;
}

}  // namespace fedsched
