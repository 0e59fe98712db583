// `fedsched trace inspect` prints what a workload or a machine table holds.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/offline/commands.hpp"
#include "cli/options.hpp"
#include "cli/workload_options.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/history/past_jobs.hpp"
#include "experiments/report/result_tables.hpp"

namespace fedsched {
namespace {

using Json = nlohmann::ordered_json;

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace));
}

Json federation_json(const Federation& federation) {
  Json clusters = Json::array();
  for (const Cluster& cluster : federation.clusters) {
    const Amounts total = shares(cluster.capacity(), {kCore, 1, kDevice});
    clusters.push_back({{"name", cluster.name},
                        {"nodes", cluster.node_count()},
                        {"cores", total[0]},
                        {"memory_bytes", total[1]},
                        {"gpus", total[2]}});
  }
  return {{"nodes", federation.node_count()}, {"clusters", clusters}};
}

void print_federation(const Federation& federation) {
  Table table = {{"cluster", "group", "each node", "nodes"}};
  for (const Cluster& cluster : federation.clusters) {
    for (const NodeGroup& group : cluster.groups) {
      table.push_back({printable(cluster.name), printable(group.name), describe(group.capacity),
                       with_commas(group.count)});
    }
  }
  fmt::print("{}\n\n{}", describe(federation), align(table, 3));
}

/// Core-hours, GiB-hours and GPU-hours, and for each named resource its amount x hours.
Amounts hours_of_work(const Workload& workload) {
  Amounts work;
  for (const TraceJob& entry : workload.jobs) work += entry.work();
  Amounts hours = shares(work * (1.0 / 3600), {kCore, kGibibyte, kDevice});
  hours.named = work.named * (1.0 / 3600);
  return hours;
}

Json workload_json(const Workload& workload) {
  const WorkloadStatistics statistics = measure(workload);
  Json quantiles = {{"levels", kQuantileLevels}, {"gap_seconds", statistics.gaps}};
  for (std::size_t trait = 0; trait < kTraitCount; ++trait)
    quantiles[kTraitNames[trait]] = statistics.traits[trait];
  const Amounts work = hours_of_work(workload);
  const std::map<std::string, double> named(work.named.entries().begin(), work.named.entries().end());
  return {
      {"format", workload.format},
      {"synthetic", workload.synthetic()},
      {"jobs", workload.jobs.size()},
      {"tasks", workload.tasks()},
      {"instances", workload.instances()},
      {"first_submit", to_seconds(workload.jobs.front().job.submit)},
      {"last_submit", to_seconds(workload.jobs.back().job.submit)},
      {"work",
       {{"core_hours", work[0]}, {"gib_hours", work[1]}, {"gpu_hours", work[2]}, {"resource_hours", named}}},
      {"skipped_rows", workload.skipped_rows()},
      {"skipped_by_reason", workload.skipped},
      {"notes", workload.notes},
      {"quantiles", quantiles},
      {"correlations",
       {{"traits", kTraitNames}, {"same_task", statistics.same_task}, {"same_job", statistics.same_job}}}};
}

void print_workload(const Workload& workload) {
  const Amounts work = hours_of_work(workload);
  Table facts = {
      {"Format", workload.format},
      {"Workload", describe(workload)},
      {"Submitted", fmt::format("from {} s to {} s", format_seconds(workload.jobs.front().job.submit),
                                format_seconds(workload.jobs.back().job.submit))},
      {"Work",
       fmt::format("{:.1f} core-hours, {:.1f} GiB-hours, {:.1f} GPU-hours", work[0], work[1], work[2])}};
  for (const auto& [name, hours] : work.named.entries())
    facts.push_back({"", fmt::format("{:.4g} x hours of {}", hours, printable(name))});
  if (!workload.skipped.empty()) facts.push_back({"Skipped", describe_skipped(workload)});
  for (const std::string& note : workload.notes) facts.push_back({"Note", note});

  const WorkloadStatistics statistics = measure(workload);
  Table spread = {{"", "least", "median", "90%", "99%", "most"}};
  const auto add_row = [&](std::string_view name, const Quantiles& quantiles) {
    spread.push_back({join(split(name, "_"), " ")});
    for (const double level : {0.0, 0.5, 0.9, 0.99, 1.0}) {
      const auto position =
          static_cast<std::size_t>(std::ranges::find(kQuantileLevels, level) - kQuantileLevels.begin());
      spread.back().push_back(fmt::format("{:.7g}", quantiles.at(position)));
    }
  };
  add_row("seconds_between_jobs", statistics.gaps);
  for (std::size_t trait = 0; trait < kTraitCount; ++trait)
    add_row(kTraitNames[trait], statistics.traits[trait]);
  fmt::print("{}\n{}", align(facts, 2), align(spread));
}

struct InspectRequest {
  CaseSpec input;
  bool json = false;
};

void inspect(const InspectRequest& request) {
  const CaseSpec& input = request.input;
  const auto loaded = is_job_store(input.workload) ? load_history(input.workload, input.selection)
                                                   : load_either(input.workload, input.selection, input.cut);
  if (const auto* federation = std::get_if<Federation>(&loaded)) {
    request.json ? print_json(federation_json(*federation)) : print_federation(*federation);
  } else {
    const auto& workload = std::get<Workload>(loaded);
    request.json ? print_json(workload_json(workload)) : print_workload(workload);
  }
}

}  // namespace

CliCommand trace_inspect_command() {
  const auto request = std::make_shared<InspectRequest>();
  CliCommand command{"inspect",
                     "Describe a workload or a machine table",
                     "fedsched trace inspect batch_task.csv --until 40000",
                     trace_flags(request->input),
                     [request](const Arguments& /*arguments*/) { inspect(*request); },
                     {}};
  command.add(
      {switch_option("--json", "Print JSON, with more quantiles and the correlations", request->json)});
  return command;
}

}  // namespace fedsched
