#include "experiments/replay/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/federation_file.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/replay/packing.hpp"
#include "traces/sizing.hpp"

namespace fedsched {
namespace {

std::int64_t parse_positive(std::string_view text) { return parse_count(text, 1, 1'000'000'000'000); }

double parse_scale(std::string_view text) {
  const double scale = parse_number(text);
  if (scale == 0) throw InputError(quote(text) + " is not allowed; write a number above 0, such as 2 or 0.5");
  return scale;
}

double parse_sigma(std::string_view text) {
  constexpr double kLargest = 5;
  const double sigma = parse_number(text);
  if (sigma > kLargest)
    throw InputError(quote(text) + " is not allowed; write a number from 0 to 5, such as 0.5");
  return sigma;
}

void set_columns(CaseSpec& spec, std::string_view text) {
  for (const std::string& pair : split(text, ",")) {
    const std::vector<std::string> names = split(pair, "=");
    if (names.size() != 2)
      throw InputError(quote(pair) + " is not OURS=THEIRS; write, for example, duration=Elapsed");
    for (const auto& [ours, theirs] : spec.selection.columns) {
      if (lower_case(theirs) == lower_case(trim(names[1])))
        throw InputError(quote(theirs) + " is used twice; a column can stand for only one of ours");
    }
    if (!spec.selection.columns.try_emplace(lower_case(trim(names[0])), trim(names[1])).second)
      throw InputError(quote(names[0]) + " is named twice; name it once");
  }
}

void set_dates(CaseSpec& spec, std::string_view text) {
  const std::vector<std::string> orders = {"day-first", "month-first", "year-first"};
  const auto order = std::ranges::find(orders, text);
  if (order == orders.end()) throw InputError(unknown_word("order", text, orders));
  spec.selection.dates = static_cast<DateOrder>(order - orders.begin());
}

constexpr auto kSelectionOptions = std::to_array<CaseOption>({
    {"from", "TIME", "Only jobs submitted from this time on, on the workload's clock",
     [](CaseSpec& spec, std::string_view text) { spec.selection.window.from = parse_time(text); }},
    {"until", "TIME", "Only jobs submitted before this time",
     [](CaseSpec& spec, std::string_view text) { spec.selection.window.until = parse_time(text); }},
    {"as-tasks", nullptr, "Make each task a job of one instance",
     [](CaseSpec& spec, std::string_view text) { spec.selection.as_tasks = parse_switch(text); }},
    {"max-cpu", "CORES", "Leave out jobs with a task that wants more CPU than this",
     [](CaseSpec& spec, std::string_view text) { spec.selection.max_cpu = parse_cpu(text); }},
    {"max-memory", "SIZE", "Leave out jobs with a task that wants more memory than this",
     [](CaseSpec& spec, std::string_view text) { spec.selection.max_memory = parse_memory(text); }},
    {"max-instances", "N", "Leave out jobs with more instances than this",
     [](CaseSpec& spec, std::string_view text) { spec.selection.max_instances = parse_positive(text); }},
    {"skip", "N", "Leave out the first N jobs",
     [](CaseSpec& spec, std::string_view text) {
       spec.selection.skip = parse_count(text, 0, 1'000'000'000'000);
     }},
    {"every", "N", "Only every N-th job",
     [](CaseSpec& spec, std::string_view text) { spec.selection.every = parse_positive(text); }},
    {"jobs", "N", "Only the first N jobs that are left",
     [](CaseSpec& spec, std::string_view text) { spec.selection.jobs = parse_positive(text); }},
    {"at-once", nullptr, "Submit all jobs at time 0",
     [](CaseSpec& spec, std::string_view text) { spec.selection.at_once = parse_switch(text); }},
    {"load-scale", "X", "Submit the jobs X times as fast",
     [](CaseSpec& spec, std::string_view text) { spec.selection.load_scale = parse_scale(text); }},
    {"columns", "OURS=THEIRS,...", "A workload's own column names, such as job=JobName,memory=Mem:MiB",
     set_columns},
    {"dates", "ORDER", "day-first, month-first or year-first, for dates such as 01/02/24", set_dates},
    {"run-times", "FILE", "Alibaba's batch_instance.csv, whose real run times replace the tasks' spans",
     [](CaseSpec& spec, std::string_view text) { spec.selection.run_times = text; }},
});

constexpr auto kCutOptions = std::to_array<CaseOption>({
    {"clusters", "N", "Cut a machine table into N clusters (default 4), or size N clusters (default 3)",
     [](CaseSpec& spec, std::string_view text) { spec.cut.clusters = parse_count(text, 1, kMaxClusters); }},
    {"nodes", "N", "Only the first N machines of a machine table",
     [](CaseSpec& spec, std::string_view text) { spec.cut.nodes = parse_count(text, 1, kMaxNodes); }},
});

constexpr auto kKnowledgeOptions = std::to_array<CaseOption>({
    {"estimates", "KIND", "given, exact, noisy or none (default: given if the workload has them, else noisy)",
     [](CaseSpec& spec, std::string_view text) { spec.estimates = parse_estimates(text); }},
    {"estimate-noise", "SIGMA", "Make estimates noisy, as duration x lognormal(0, SIGMA) (default 0.5)",
     [](CaseSpec& spec, std::string_view text) { spec.estimate_noise = parse_sigma(text); }},
    {"estimate-scale", "X", "Multiply every estimate by X, to try a bias",
     [](CaseSpec& spec, std::string_view text) { spec.estimate_scale = parse_scale(text); }},
    {"message-delay", "TIME",
     "How long a message takes between the agents, each way, such as 50ms (default 0)",
     [](CaseSpec& spec, std::string_view text) { spec.message_delay = parse_time(text); }},
});

Time parse_span(std::string_view text) {
  const Time span = parse_time(text);
  if (span == 0) throw InputError(quote(text) + " is not allowed; write a time above 0, such as 10m or 30d");
  return span;
}

constexpr auto kConditionOptions = std::to_array<CaseOption>({
    {"instance-spread", "SIGMA",
     "Let a task's instances run unequally long, lognormally around its duration (default 0)",
     [](CaseSpec& spec, std::string_view text) { spec.instance_spread = parse_sigma(text); }},
    {"start-delay", "TIME",
     "How long an instance holds its room before it runs, as for an image pull (default 0)",
     [](CaseSpec& spec, std::string_view text) { spec.start_delay = parse_time(text); }},
    {"max-wait", "TIME",
     "How long later arrivals may overtake a job, or never (default: the federation's, or 12h)",
     [](CaseSpec& spec, std::string_view text) { spec.max_wait = parse_time_or_never(text); }},
    {"node-mtbf", "TIME", "Each node fails at random, on average after this long",
     [](CaseSpec& spec, std::string_view text) { spec.failures.node_mtbf = parse_span(text); }},
    {"cluster-mtbf", "TIME", "Each cluster fails as a whole, on average after this long",
     [](CaseSpec& spec, std::string_view text) { spec.failures.cluster_mtbf = parse_span(text); }},
    {"repair-time", "TIME", "How long such a failure lasts on average (default 10m)",
     [](CaseSpec& spec, std::string_view text) { spec.failures.repair = parse_span(text); }},
});

void note_names(Workload& workload, const std::set<std::string>& names, std::string_view text) {
  constexpr std::size_t kMostNoted = 5;
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() <= kMostNoted) shown.push_back(shown.size() < kMostNoted ? quote(name) : "...");
  }
  if (!shown.empty()) workload.notes.push_back(fmt::format("{}: {}.", text, join(shown, ", ")));
}

/// A misspelt name would otherwise go unnoticed: the job runs, only without its preference or quota.
void note_unknown_names(Workload& workload, const Federation& federation) {
  std::set<std::string> clusters;
  std::set<std::string> queues;
  std::set<std::string> labels;
  for (const TraceJob& entry : workload.jobs) {
    clusters.insert(entry.job.allowed_clusters.begin(), entry.job.allowed_clusters.end());
    clusters.insert(entry.job.preferred_clusters.begin(), entry.job.preferred_clusters.end());
    if (!federation.rules.queues.empty() && !federation.rules.strict_queues &&
        entry.job.queue != kDefaultQueue)
      queues.insert(entry.job.queue);
    for (const Task& task : entry.job.tasks) {
      for (const LabelRule& rule : task.selector) {
        if (rule.picks_nodes()) labels.insert(rule.key);
      }
    }
  }
  for (const Cluster& cluster : federation.clusters) {
    clusters.erase(cluster.name);
    for (const NodeGroup& group : cluster.groups)
      std::erase_if(labels, [&](const std::string& key) { return group.labels.contains(key); });
  }
  for (const QueueSpec& queue : federation.rules.queues) queues.erase(queue.name);
  note_names(workload, clusters, "Jobs name clusters that the federation lacks (put | between two names)");
  note_names(workload, labels, "Tasks name labels that no node has");
  note_names(workload, queues, "Queues that the federation does not list have weight 1 and no quota");
}

void add_estimates(Case& loaded, const CaseSpec& spec) {
  loaded.estimate_noise = spec.estimate_noise.value_or(kDefaultEstimateNoise);
  loaded.estimates = resolve_estimates(
      loaded.workload, spec.estimate_noise ? spec.estimates.value_or(Estimates::kNoisy) : spec.estimates);
  if (spec.estimate_noise && (loaded.estimates == Estimates::kExact || loaded.estimates == Estimates::kNone))
    throw InputError("--estimate-noise does nothing with --estimates " + name_of(loaded.estimates) +
                     "; leave one of them out");
}

void add_conditions(Case& loaded, const CaseSpec& spec) {
  if (spec.max_wait) loaded.federation.rules.max_wait = spec.max_wait;
  if (!spec.outages.empty()) loaded.outages = load_outages(spec.outages, loaded.federation);
  loaded.instance_spread = spec.instance_spread;
  loaded.start_delay = spec.start_delay;
  loaded.failures = spec.failures;
  if (!spec.failures.any() && spec.failures.repair != FailureRates().repair)
    throw InputError("--repair-time needs --node-mtbf or --cluster-mtbf");
  note_unknown_names(loaded.workload, loaded.federation);
  loaded.pack = spec.pack;
  if (spec.pack > 0) check_packing(loaded);
}

}  // namespace

std::span<const CaseOption> condition_options() { return kConditionOptions; }
std::span<const CaseOption> selection_options() { return kSelectionOptions; }
std::span<const CaseOption> cut_options() { return kCutOptions; }
std::span<const CaseOption> knowledge_options() { return kKnowledgeOptions; }

bool Case::has_preemptible_jobs() const {
  return std::ranges::any_of(federation.rules.queues, &QueueSpec::preemptible) ||
         std::ranges::any_of(workload.jobs,
                             [](const TraceJob& entry) { return entry.job.preemptible == true; });
}

Case load_case(const CaseSpec& spec) {
  Case loaded;
  loaded.message_delay = spec.message_delay;
  loaded.estimate_scale = spec.estimate_scale;
  loaded.family = spec.family;
  loaded.x = spec.x;
  loaded.sized = spec.federation.empty() && !spec.own_federation;
  if (spec.own_federation && (spec.cut.nodes || spec.cut.clusters))
    throw InputError(printable(spec.name) +
                     ": its federation names its own clusters; leave out `clusters` and `nodes`");
  if (loaded.sized && spec.cut.nodes)
    throw InputError("--nodes cuts a machine table; name one with --federation");
  if (!loaded.sized)
    loaded.federation =
        spec.own_federation ? *spec.own_federation : load_federation(spec.federation, spec.cut);
  for (const Cluster& cluster : loaded.federation.clusters) {
    if (cluster.kubernetes) throw InputError(describe_missing_nodes(cluster, "to replay it"));
  }
  // A federation sized to the scaled load would cancel the scale.
  Selection unscaled = spec.selection;
  unscaled.untimed = spec.pack > 0;
  Selection scale;
  std::swap(unscaled.load_scale, scale.load_scale);
  if (spec.generate && spec.generate_family) {
    SyntheticCase made = generate_case(*spec.generate_family, spec.generate->seed);
    loaded.workload = select_jobs(std::move(made.workload), unscaled);
    if (loaded.sized && !spec.cut.clusters) {
      loaded.federation = std::move(made.federation);
      loaded.sized = false;
    }
  } else {
    loaded.workload = spec.generate ? select_jobs(generate_workload(*spec.generate), unscaled)
                                    : load_workload(spec.workload, unscaled);
  }
  if (loaded.federation.clusters.empty())
    loaded.federation = size_federation(loaded.workload, spec.cut.clusters.value_or(kSizedClusters));
  loaded.workload = select_jobs(std::move(loaded.workload), scale);
  loaded.name = spec.name.empty() ? spec.workload.filename().string() : spec.name;
  if (loaded.workload.synthetic() && loaded.name.find("synthetic") == std::string::npos)
    loaded.name += " (synthetic)";
  try {
    add_estimates(loaded, spec);
  } catch (const InputError& problem) {
    throw InputError(printable(loaded.name) + ": " + problem.what());
  }
  add_conditions(loaded, spec);
  return loaded;
}

Case slice(const Case& input, std::size_t first, std::size_t count) {
  Case part{input.name,         {}, input.federation, input.sized, input.estimates, input.estimate_scale,
            input.message_delay};
  part.outages = input.outages;
  part.failures = input.failures;
  part.estimate_noise = input.estimate_noise;
  part.instance_spread = input.instance_spread;
  part.start_delay = input.start_delay;
  const std::span<const TraceJob> jobs = std::span(input.workload.jobs).subspan(first, count);
  part.workload.jobs.assign(jobs.begin(), jobs.end());
  sort_jobs(part.workload);
  return part;
}

std::string describe(const Workload& workload) {
  return fmt::format("{}, {}, {}",
                     counted(std::ssize(workload.jobs), workload.synthetic() ? "synthetic job" : "job"),
                     counted(workload.tasks(), "task"), counted(workload.instances(), "instance"));
}

std::string describe_left_out(const Workload& workload) {
  const auto text_of = [](const LeftOut& part) {
    return fmt::format("{} of {}, with {:.1f}% of the work", with_commas(part.jobs),
                       counted(part.of_jobs, "job"), 100 * part.work_share);
  };
  const auto& [all, in_period] = workload.left_out;
  if (all.jobs == 0) return {};
  if (in_period.jobs == 0) return text_of(all) + "; none between the first job that is kept and the last";
  if (in_period.of_jobs == all.of_jobs) return text_of(all);
  return text_of(all) + "; between the first job that is kept and the last, " + text_of(in_period);
}

std::string describe_skipped(const Workload& workload) {
  if (workload.skipped.empty()) return {};
  std::vector<std::pair<std::string, std::int64_t>> reasons(workload.skipped.begin(), workload.skipped.end());
  std::ranges::stable_sort(reasons, std::greater<>(), [](const auto& reason) { return reason.second; });
  std::vector<std::string> parts;
  parts.reserve(reasons.size());
  for (const auto& [reason, rows] : reasons) parts.push_back(fmt::format("{} {}", with_commas(rows), reason));
  return fmt::format("{} of the file skipped: {}", counted(workload.skipped_rows(), "row"),
                     join(parts, ", "));
}

}  // namespace fedsched
