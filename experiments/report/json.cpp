#include "experiments/report/json.hpp"

#include <nlohmann/json.hpp>

#include "common/base/version.hpp"
#include "experiments/compare/aggregates.hpp"
#include "experiments/compare/fidelity.hpp"
#include "experiments/compare/queue_changes.hpp"
#include "experiments/compare/verdicts.hpp"
#include "experiments/report/run_tables.hpp"
#include "experiments/report/study.hpp"

namespace fedsched {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Null unless it `is_known`.
Json cost_json(double cost, bool is_known) { return is_known ? Json(cost) : Json(); }

Json queue_json(const QueueFigures& queue, bool knows_cost) {
  return {{"name", queue.name},           {"jobs", queue.jobs},
          {"mean_wait", queue.mean_wait}, {"worst_wait", queue.worst_wait},
          {"share", queue.share},         {"p90_wait", queue.p90_wait},
          {"mean_jct", queue.mean_jct},   {"cost", cost_json(queue.cost, knows_cost)}};
}

Json clusters_json(const Metrics& metrics) {
  Json clusters = Json::array();
  for (const ClusterFigures& cluster : metrics.clusters)
    clusters.push_back({{"name", cluster.name},
                        {"jobs", cluster.jobs},
                        {"mean_wait", cluster.mean_wait},
                        {"last_end", cluster.last_end},
                        {"utilization", cluster.utilization},
                        {"node_hours", cost_json(cluster.node_hours, metrics.knows_cost)},
                        {"cost", cost_json(cluster.cost, metrics.knows_cost)}});
  return clusters;
}

Json summary(const Comparison& comparison, const Case& input, const Policy& policy, const Trial& trial) {
  const Metrics& metrics = trial.metrics;
  if (const std::optional<Packing>& packing = metrics.packing) {
    return {{"case", input.name},          {"policy", policy.name},
            {"seed", trial.seed},          {"pods", packing->pods},
            {"dropped", packing->dropped}, {"gpu_allocated", 100 * packing->allocated}};
  }
  Json queues = Json::array();
  for (const QueueFigures& queue : metrics.queues) queues.push_back(queue_json(queue, metrics.knows_cost));
  Json preemptions = Json::array();
  for (const auto& [by, victim, reclaims, instances, lost] : metrics.preemptions)
    preemptions.push_back({{"by_queue", by},
                           {"victim_queue", victim},
                           {"reason", reclaims ? "guarantee" : "priority"},
                           {"instances", instances},
                           {"lost_work", lost[0] / kCore},
                           {"lost_gpu_seconds", lost[2] / kDevice}});
  Json refused = Json::array();
  for (const Unschedulable& job : metrics.unschedulable)
    refused.push_back({{"job", job.job}, {"reason", job.reason}});
  Json utilization;
  for (std::size_t r = 0; r < kResourceCount; ++r) utilization[kResourceNames[r]] = metrics.utilization[r];
  for (const auto& [name, share] : metrics.utilization.named.entries()) utilization[name] = share;
  Json counts;
  for (std::size_t i = 0; i < kCountNames.size(); ++i) counts[kCountNames[i]] = metrics.counts.of[i];
  Json fields = {{"case", input.name},
                 {"synthetic", input.workload.synthetic()},
                 {"policy", policy.name},
                 {"parts", policy.parts()},
                 {"seed", trial.seed},
                 {"estimates", name_of(input.estimates)},
                 {"transport", name_of(comparison.transport)},
                 {"jobs", metrics.jobs},
                 {"instances", metrics.instances},
                 {"skipped_rows", input.workload.skipped_rows()},
                 {"unschedulable", metrics.unschedulable.size()},
                 {"makespan", metrics.makespan},
                 {"makespan_bound", metrics.bounds.makespan},
                 {"mean_jct", metrics.mean_jct},
                 {"mean_jct_bound", metrics.bounds.mean_jct},
                 {"p99_jct", metrics.p99_jct},
                 {"mean_wait", metrics.mean_wait},
                 {"p90_wait", metrics.p90_wait},
                 {"p99_wait", metrics.p99_wait},
                 {"worst_wait", metrics.worst_wait},
                 {"bounded_slowdown", metrics.bounded_slowdown},
                 {"utilization", metrics.utilization.largest()},
                 {"imbalance", metrics.imbalance},
                 {"energy_kwh", metrics.energy_kwh},
                 {"cost", cost_json(metrics.nodes.cost, metrics.knows_cost)},
                 {"elastic_cost", cost_json(metrics.elastic_nodes.cost, metrics.knows_cost)},
                 {"node_hours", cost_json(metrics.nodes.node_hours, metrics.knows_cost)},
                 {"lost_work", metrics.lost_work},
                 {"lost_instances", metrics.lost_instances},
                 {"lost_share", 100 * metrics.lost_share},
                 {"mean_delay", metrics.mean_delay},
                 {"preemptions", preemptions},
                 {"queues", queues},
                 {"clusters", clusters_json(metrics)},
                 {"counts", counts},
                 {"estimate_scale", input.estimate_scale},
                 {"estimate_noise", input.estimate_noise},
                 {"instance_spread", input.instance_spread},
                 {"start_delay", to_seconds(input.start_delay)},
                 {"left_out_jobs", input.workload.left_out.all.jobs},
                 {"left_out_work", 100 * input.workload.left_out.all.work_share},
                 {"left_out_work_in_period", 100 * input.workload.left_out.in_period.work_share},
                 {"message_delay", to_seconds(input.message_delay)},
                 {"fell_back", metrics.fell_back},
                 {"utilization_by_resource", utilization},
                 {"skipped_by_reason", input.workload.skipped},
                 {"unschedulable_jobs", refused},
                 {"notes", input.workload.notes}};
  if (!input.federation_name.empty()) fields["federation"] = input.federation_name;
  std::vector<std::string> figures = comparison.study.figures;
  if (metrics.guarantees.within > 0) figures.insert(figures.end(), {"within_guarantee", "guarantee_kept"});
  if (metrics.node_balance) figures.insert(figures.end(), {"node_utilization", "node_imbalance"});
  for (const std::string& figure : figures) fields[figure] = find_figure(figure).of(metrics);
  return fields;
}

Json to_json(const Interval& interval) {
  return {{"mean", interval.mean},
          {"low", interval.known ? Json(interval.low) : Json()},
          {"high", interval.known ? Json(interval.high) : Json()}};
}

Json to_json(const TimeAggregate& figure) {
  return {{"seconds", to_json(figure.seconds)},
          {"over_bound", to_json(figure.over_bound)},
          {"over_baseline", to_json(figure.over_baseline)}};
}

Json aggregates_json(const Comparison& comparison, const std::vector<std::size_t>& cases) {
  Json rows = Json::array();
  if (comparison.packs()) return rows;
  for (const Aggregate& aggregate : aggregates(comparison, cases)) {
    const std::size_t policy = rows.size();
    rows.push_back({{"policy", comparison.policies[policy].name},
                    {"label", comparison.label(policy)},
                    {"makespan", to_json(aggregate.makespan)},
                    {"mean_jct", to_json(aggregate.mean_jct)},
                    {"p99_jct", to_json(aggregate.p99_jct)},
                    {"mean_wait", to_json(aggregate.mean_wait)},
                    {"utilization", to_json(aggregate.utilization)},
                    {"imbalance", to_json(aggregate.imbalance)},
                    {"energy_kwh", to_json(aggregate.energy_kwh)},
                    {"p90_wait", to_json(aggregate.p90_wait)},
                    {"cost", is_known(comparison, kCost, policy) ? to_json(aggregate.cost) : Json()}});
    if (!comparison.federations.empty())
      rows.back()["federation"] = comparison.case_at(0, policy).federation_name;
  }
  return rows;
}

Json answers_json(const Comparison& comparison) {
  Json rows = Json::array();
  if (comparison.packs()) return rows;
  for (const BestPolicy& best_policy : best_policies(comparison))
    rows.push_back(
        {{"figure", best_policy.figure}, {"winner", best_policy.winner}, {"text", best_policy.text}});
  return rows;
}

/// Names a policy, and its federation if several are compared.
Json contender_json(const Comparison& comparison, std::size_t policy) {
  Json fields = {{"policy", comparison.policies[policy].name}};
  if (!comparison.federations.empty()) fields["federation"] = comparison.case_at(0, policy).federation_name;
  return fields;
}

Json recommendation_json(const Comparison& comparison) {
  if (comparison.packs() || comparison.policies.size() == 1) return {};
  const auto [policy, text] = recommend(comparison);
  Json fields = contender_json(comparison, policy);
  fields["text"] = text;
  return fields;
}

Json fidelity_json(const Comparison& comparison) {
  const std::optional<FidelityVerdict> verdict = judge_fidelity(comparison);
  if (!verdict) return {};
  const auto waits_json = [](const FidelityVerdict::Waits& waits) {
    return Json{{"mean_wait", waits.mean}, {"p90_wait", waits.p90}, {"p99_wait", waits.p99}};
  };
  return {{"policy", verdict->policy},
          {"as_ran", waits_json(verdict->real)},
          {"modelled", waits_json(verdict->modelled)},
          {"is_far", verdict->is_far},
          {"text", verdict->text}};
}

Json queue_changes_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const QueueChange& change : queue_changes(comparison)) {
    Json row = contender_json(comparison, change.policy);
    row.update(queue_json(change.figures, comparison.trial(0, change.policy, 0).metrics.knows_cost));
    row["loses"] = change.loses();
    rows.push_back(std::move(row));
  }
  return rows;
}

Json claims_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const auto& [claim, ours, holds, strongest, strongest_ratio] : check_claims(comparison)) {
    rows.push_back({{"figure", claim.figure},
                    {"policy", claim.policy},
                    {"against", claim.against},
                    {"in", claim.in},
                    {"against_in", claim.against_in},
                    {"published", claim.published},
                    {"ratio", ours ? to_json(*ours) : Json()},
                    {"holds", holds ? Json(*holds) : Json()},
                    {"strongest_heuristic", strongest},
                    {"its_ratio", strongest.empty() ? Json() : to_json(strongest_ratio)}});
  }
  return rows;
}

Json plots_json(const Comparison& comparison) {
  Json plots = Json::array();
  for (const Plot& plot : study_plots(comparison)) {
    Json lines = Json::array();
    for (const PlotLine& line : plot.lines) {
      Json points = Json::array();
      for (const auto& [x, y] : line.points) points.push_back({{"x", x}, {"y", to_json(y)}});
      lines.push_back({{"label", line.label}, {"policy", line.policy}, {"points", points}});
    }
    plots.push_back({{"title", plot.title}, {"x", plot.x}, {"y", plot.y}, {"lines", lines}});
  }
  return plots;
}

/// A chart needs few digits, and the page stays small.
Json rounded(Series values, double scale) {
  for (double& value : values) value = std::round(value * scale) / scale;
  return values;
}

/// A letter for each share, from 'a' (empty) to 'z' (full).
std::string shades(const Series& shares) {
  std::string text;
  for (const double share : shares)
    text += static_cast<char>('a' + std::lround(std::clamp(share, 0.0, 1.0) * 25));
  return text;
}

Json history_json(const Case& input, const Trial& trial) {
  const History history = trial.history.value_or(History());
  Json clusters = Json::array();
  for (const ClusterHistory& cluster : history.clusters) {
    Json bands = Json::array();
    for (const Series& band : cluster.bands) bands.push_back(shades(band));
    clusters.push_back({{"name", cluster.name},
                        {"utilization", rounded(cluster.utilization, 1000)},
                        {"ready", rounded(cluster.ready_instances, 10)},
                        {"bands", bands}});
  }
  Json queues = Json::array();
  for (const QueueHistory& queue : history.queues)
    queues.push_back({{"name", queue.name}, {"share", rounded(queue.share, 1000)}});
  Json lanes = Json::array();
  for (const JobSpan& job : history.lanes) {
    const auto is_it = [&](const LastJob& last) { return last.span.job == job.job; };
    lanes.push_back({to_seconds(job.submit - history.origin), to_seconds(job.start - history.origin),
                     to_seconds(job.end - history.origin), job.cluster, input.workload.jobs[job.job].job.name,
                     std::ranges::any_of(history.last_jobs, is_it)});
  }
  return {{"step", to_seconds(history.step)},
          {"scarcest", kResourceNames[history.scarcest]},
          {"clusters", clusters},
          {"held", rounded(history.held_jobs, 10)},
          {"percentiles", history.jct_percentiles},
          {"lanes", lanes},
          {"jobs", trial.metrics.jobs},
          {"last_jobs", last_jobs_table(input, trial)},
          {"by_cluster", clusters_table(input, trial)},
          {"queues", queues}};
}

Json cases_json(const Comparison& comparison) {
  Json cases = Json::array();
  if (comparison.packs()) return cases;
  for (const Case& input : comparison.cases) {
    Json histories = Json::array();
    for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy)
      histories.push_back(
          history_json(comparison.case_at(cases.size(), policy), comparison.trial(cases.size(), policy, 0)));
    cases.push_back({{"name", input.name}, {"histories", histories}});
  }
  return cases;
}

}  // namespace

std::string summary_json(const Comparison& comparison) {
  Json file =
      summary(comparison, comparison.cases.front(), comparison.policies.front(), comparison.trials.front());
  file["last_jobs"] = Json::array();
  const History history = comparison.trials.front().history.value_or(History());
  for (const auto& [span, why] : history.last_jobs)
    file["last_jobs"].push_back({{"job", comparison.cases.front().workload.jobs[span.job].job.name},
                                 {"submit", to_seconds(span.submit)},
                                 {"start", to_seconds(span.start)},
                                 {"end", to_seconds(span.end)},
                                 {"why", why}});
  file["version"] = kVersion;
  return text_of(file, 2);
}

std::string results_json(const Comparison& comparison) {
  Json by_family = Json::object();
  for (const auto& [family, cases] : families(comparison))
    by_family[family] = aggregates_json(comparison, cases);
  Json runs = Json::array();
  comparison.for_each_trial([&](const Case& input, const Policy& policy, const Trial& trial) {
    runs.push_back(summary(comparison, input, policy, trial));
  });
  return text_of({{"title", comparison.title},
                  {"synthetic", comparison.synthetic()},
                  {"version", kVersion},
                  {"command", comparison.command},
                  {"method", describe_method(comparison)},
                  {"baseline", comparison.policies[comparison.baseline].name},
                  {"recommendation", recommendation_json(comparison)},
                  {"fidelity", fidelity_json(comparison)},
                  {"answers", answers_json(comparison)},
                  {"standings", aggregates_json(comparison, {})},
                  {"families", by_family},
                  {"queues", queue_changes_json(comparison)},
                  {"claims", claims_json(comparison)},
                  {"plots", plots_json(comparison)},
                  {"runs", runs}},
                 2);
}

std::string chart_json(const Comparison& comparison) {
  return text_of({{"standings", aggregates_json(comparison, {})},
                  {"baseline", comparison.baseline},
                  {"ranking", comparison.packs() || comparison.ran_nothing() ? std::vector<std::size_t>{0}
                                                                             : ranking(comparison)},
                  {"shares_bounds", comparison.shares_bounds()},
                  {"cases", cases_json(comparison)},
                  {"plots", plots_json(comparison)}},
                 -1);
}

}  // namespace fedsched
