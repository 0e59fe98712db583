#include "global/api/api_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "global/api/plain_reasons.hpp"

namespace fedsched {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class Value>
Json unless(bool absent, const Value& value) {
  return absent ? Json() : Json(value);
}
Json moment(Time time) { return unless(time == 0, to_seconds(time)); }
double rounded(double share) { return std::round(share * 1000) / 1000; }

Json amounts(const Amounts& each) {
  Json result = {{"cpu", each[0] / kCore}, {"memory", each[1]}, {"gpu", each[2] / kDevice}};
  for (const auto& [name, amount] : each.named.entries()) {
    if (name != kEphemeralStorage || amount < static_cast<double>(kAmpleStorage)) result[name] = amount;
  }
  return result;
}

/// Only the resources that the quota limits.
Json limits(const Resources& quota) {
  Json result = amounts(to_amounts(quota));
  for (std::size_t r = 0; r < kResourceCount; ++r) {
    if (quota.*kResourceFields.at(r) == kUnlimited) result.erase(kResourceNames.at(r));
  }
  for (const auto& [name, amount] : quota.named.entries()) result[name] = static_cast<double>(amount);
  return result;
}

Json instance_counts(const JobRecord& job) {
  const std::int64_t rest =
      std::max<std::int64_t>(job.instances - job.running - job.succeeded - job.failed, 0);
  return {{"waiting", has_ended(job.state) ? 0 : rest},
          {"running", job.running},
          {"succeeded", job.succeeded},
          {"failed", job.failed},
          {"total", job.instances}};
}

Json of(const PreemptionRecord& preemption) {
  return {{"victim", preemption.victim},
          {"victim_name", preemption.victim_name},
          {"by", preemption.by},
          {"by_name", preemption.by_name},
          {"reason", preemption.reclaims ? "guarantee" : "priority"},
          {"cluster", preemption.cluster},
          {"instances", preemption.instances},
          {"time", moment(preemption.time)}};
}

Json of(const JobRecord& job) {
  return {{"id", job.id},
          {"name", job.name},
          {"state", name_of(job.state)},
          {"cluster", unless(job.cluster.empty(), job.cluster)},
          {"queue", job.queue},
          {"priority", job.priority},
          {"submitted", moment(job.submitted)},
          {"started", moment(job.started)},
          {"ended", moment(job.ended)},
          {"starts", job.starts},
          {"cancelling", job.cancelling},
          {"exit_code", unless(job.exit_code < 0, job.exit_code)},
          {"message", job.message},
          {"user", unless(job.user.empty(), job.user)},
          {"instances", instance_counts(job)}};
}

Json of(const JobRecord& job, const StartForecast& forecast) {
  Json result = of(job);
  result["start_p50"] = unless(forecast.likely == kNever, to_seconds(forecast.likely));
  result["start_p90"] = unless(forecast.bound == kNever, to_seconds(forecast.bound));
  return result;
}

Json of(const ClusterOverview& cluster) {
  const Hello& hello = cluster.record.hello;
  return {{"name", hello.name},
          {"state", cluster.state()},
          {"connected", cluster.connected},
          {"silent_for", to_seconds(cluster.silent_for)},
          {"executor", cluster.record.executor},
          {"nodes", hello.nodes},
          {"jobs", cluster.jobs},
          {"capacity", amounts(to_amounts(hello.capacity))},
          {"reserved", amounts(cluster.reserved)},
          {"load", rounded(cluster.load)},
          {"usage", {{"cpu", rounded(cluster.usage[0])}, {"memory", rounded(cluster.usage[1])}}},
          {"trouble", unless(cluster.trouble.empty(), cluster.trouble)},
          {"unmeasured", unless(cluster.unmeasured.empty(), cluster.unmeasured)}};
}

Json of(const QueueOverview& queue) {
  Json result = {{"name", queue.spec.name},
                 {"weight", queue.spec.weight},
                 {"quota", limits(queue.spec.quota)},
                 {"guarantee", limits(quota_on(queue.spec.guarantee, queue.spec.guarantee))},
                 {"preemptible", queue.spec.preemptible},
                 {"used", amounts(queue.used)},
                 {"share", rounded(queue.share)}};
  for (std::size_t state = 0; state < queue.counts.size(); ++state)
    result[kJobStateNames[state]] = queue.counts[state];
  return result;
}

Json of(const Scorecard& scorecard) {
  Json scores = Json::array();
  for (const Scorecard::Score& score : scorecard.scores)
    scores.push_back({{"name", score.name}, {"score", score.value}});
  return unless(scorecard.meaning.empty(), Json{{"meaning", scorecard.meaning}, {"scores", scores}});
}

Json of(const Caller& caller) {
  return {{"name", caller.name},
          {"role", name_of(caller.role)},
          {"queues", unless(caller.role == Role::kAdmin, caller.queues)},
          {"created", moment(caller.created)}};
}

Json reason_of(const Explanation& explanation) {
  const std::optional<Reason>& why = explanation.reason;
  if (!why) return {};
  return {{"rule", why->rule},
          {"cluster", unless(why->cluster.empty(), why->cluster)},
          {"text", why->text},
          {"summary", plain_reason(*why, explanation.spec->job)}};
}

const char* state_of(const RunRecord& run) {
  if (!run.result) return "running";
  if (run.result->kind == RunResult::Kind::kSucceeded) return "succeeded";
  const bool has_failed = run.result->kind == RunResult::Kind::kFailed || run.result->disrupted;
  return has_failed && !run.preemption ? "failed" : "stopped";
}

template <class Item>
Json list_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(of(item));
  return list;
}

Json by_name(std::vector<ClusterOverview> clusters) {
  std::ranges::sort(clusters, {}, [](const ClusterOverview& cluster) -> const std::string& {
    return cluster.record.hello.name;
  });
  return list_of(clusters);
}

Json of(const JobPage& page) {
  return {{"jobs", list_of(page.jobs)}, {"next_before", page.has_more ? Json(page.jobs.back().id) : Json()}};
}

Json of(const RunId& run, const JobSpec& spec) {
  return {{"task", run.task < spec.job.tasks.size() ? spec.job.tasks[run.task].name : ""},
          {"instance", run.instance},
          {"try", run.tries}};
}

}  // namespace

std::string receipt_json(const Receipt& receipt, const Notes& notes) {
  if (!notes.empty()) return text_of({{"id", receipt.first}, {"count", receipt.count}, {"notes", notes}});
  return text_of({{"id", receipt.first}, {"count", receipt.count}});
}
std::string job_json(const JobRecord& job, const StartForecast& forecast) {
  return text_of(of(job, forecast));
}
std::string page_json(const JobPage& page) { return text_of(of(page)); }
std::string cancellation_json(std::size_t count, const std::vector<JobRecord>& jobs) {
  return text_of({{"count", count}, {"jobs", of(JobPage{jobs}).at("jobs")}});
}
std::string clusters_json(const FederationStatus& overview) {
  return text_of({{"clusters", by_name(overview.clusters)}});
}

std::string status_json(const FederationStatus& overview, const JobPage& page) {
  Json status = of(page);
  status.update({{"clusters", by_name(overview.clusters)},
                 {"queues", list_of(overview.queues)},
                 {"policy", overview.policy},
                 {"fell_back", overview.fell_back},
                 {"time", to_seconds(overview.now)}});
  return text_of(status);
}

std::string removal_json(const FederationStatus& overview, const std::vector<JobId>& failed) {
  return text_of({{"clusters", by_name(overview.clusters)}, {"failed_jobs", failed}});
}

std::string queue_json(const QueueOverview& queue, const std::vector<QueueSample>& history) {
  Json samples = Json::array();
  for (const QueueSample& sample : history) {
    samples.push_back({{"time", sample.time / kSecond},
                       {"used", {{"cpu", sample.cores}, {"memory", sample.memory}, {"gpu", sample.gpus}}},
                       {"queued", sample.queued},
                       {"running", sample.running}});
  }
  return text_of({{"queue", of(queue)}, {"history", samples}});
}

std::string caller_json(const Caller& caller, const std::string& token) {
  Json result = of(caller);
  if (!token.empty()) result["token"] = token;
  return text_of(result);
}

std::string tokens_json(const std::vector<Caller>& callers) {
  return text_of({{"tokens", list_of(callers)}});
}

std::string waits_json(const std::vector<Explanation>& waits) {
  Json list = Json::array();
  for (const Explanation& wait : waits)
    list.push_back({{"job", of(wait.job, wait.forecast)}, {"reason", reason_of(wait)}});
  return text_of({{"waits", list}});
}

std::string explanation_json(const Explanation& explanation, bool with_commands) {
  const JobSpec& spec = *explanation.spec;
  Json tasks = Json::array();
  for (std::size_t i = 0; i < spec.programs.size(); ++i) {
    const Task& task = spec.job.tasks[i];
    tasks.push_back({{"name", task.name},
                     {"instances", task.instances},
                     {"command", with_commands ? Json(spec.programs[i].command) : Json::array()},
                     {"estimate", unless(has_ended(explanation.job.state) && !spec.programs[i].has_estimate,
                                         to_seconds(task.estimate))},
                     {"estimate_given", spec.programs[i].has_estimate}});
  }
  Json runs = Json::array();
  for (const RunRecord& run : explanation.runs) {
    Json entry = of(run.id, spec);
    entry.update({{"state", state_of(run)},
                  {"node", run.node_name},
                  {"started", moment(run.start)},
                  {"ended", moment(run.result ? run.result->end : 0)},
                  {"result", run.result ? Json(run.result->text) : Json()},
                  {"choice", of(run.scorecard)}});
    runs.push_back(std::move(entry));
  }
  return text_of({{"job", of(explanation.job, explanation.forecast)},
                  {"reason", reason_of(explanation)},
                  {"choice", of(explanation.scorecard)},
                  {"tasks", tasks},
                  {"runs", runs},
                  {"preemptions", list_of(explanation.preemptions)},
                  {"time", to_seconds(explanation.now)}});
}

std::string streams_json(const JobRecord& job, const JobSpec& spec, const std::vector<LogStream>& streams) {
  Json list = Json::array();
  for (const LogStream& stream : streams) {
    Json entry = of(stream.run, spec);
    entry.update({{"stream", stream.name}, {"bytes", stream.bytes}});
    list.push_back(std::move(entry));
  }
  return text_of({{"job", of(job)}, {"instances", spec.job.instances()}, {"streams", list}});
}

std::string load_json(const FederationStatus& overview, const LoadHistory& history) {
  Json result = {{"times", Json::array()}, {"queued", Json::array()}, {"clusters", Json::array()}};
  for (const LoadSample& sample : history) {
    result["times"].push_back(sample.time / kSecond);
    result["queued"].push_back(sample.queued);
  }
  for (std::size_t id = 0; id < overview.clusters.size(); ++id) {
    Json shares = Json::array();
    for (const LoadSample& sample : history)
      shares.push_back(id < sample.reserved.size() && sample.reserved[id] >= 0
                           ? Json(rounded(sample.reserved[id]))
                           : Json());
    result["clusters"].push_back({{"name", overview.clusters[id].record.hello.name}, {"reserved", shares}});
  }
  return text_of(result);
}

}  // namespace fedsched
