#include "experiments/replay/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/federation_file.hpp"
#include "experiments/history/past_jobs.hpp"
#include "experiments/replay/packing.hpp"
#include "traces/sizing.hpp"

namespace fedsched {
namespace {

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

/// Has no clusters if the case leaves them to be sized.
Federation given_federation(const CaseSpec& spec) {
  if (spec.own_federation && (spec.cut.nodes || spec.cut.clusters))
    throw InputError(printable(spec.name) +
                     ": its federation names its own clusters; leave out `clusters` and `nodes`");
  if (spec.federation.empty() && !spec.own_federation) {
    if (spec.cut.nodes) throw InputError("--nodes cuts a machine table; name one with --federation");
    return {};
  }
  Federation federation =
      spec.own_federation ? *spec.own_federation : load_federation(spec.federation, spec.cut);
  for (const Cluster& cluster : federation.clusters) {
    if (cluster.kubernetes) throw InputError(describe_missing_nodes(cluster, "to replay it"));
  }
  return federation;
}

/// `read` is the workload of `spec`, if that has been read before.
Case load_case_once(const CaseSpec& spec, std::optional<Workload>& read, bool keeps_it) {
  Case loaded;
  loaded.message_delay = spec.message_delay;
  loaded.estimate_scale = spec.estimate_scale;
  loaded.family = spec.family;
  loaded.x = spec.x;
  loaded.sized = spec.federation.empty() && !spec.own_federation;
  loaded.federation = given_federation(spec);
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
    if (!read)
      read = spec.generate ? select_jobs(generate_workload(*spec.generate), unscaled)
                           : load_history(spec.workload, unscaled);
    loaded.workload = keeps_it ? *read : std::move(*read);
  }
  if (loaded.federation.clusters.empty())
    loaded.federation = size_federation(loaded.workload, spec.cut.clusters.value_or(kSizedClusters));
  loaded.workload = select_jobs(std::move(loaded.workload), scale);
  const std::filesystem::path file =
      spec.workload.has_filename() ? spec.workload : spec.workload.parent_path();
  loaded.name = spec.name.empty() ? file.filename().string() : spec.name;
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

/// Names each file by its stem, with as much of its path as tells it from the others.
std::string name_among(const std::filesystem::path& file, std::span<const std::filesystem::path> files) {
  const auto namesakes = std::ranges::count(files, file.stem(), &std::filesystem::path::stem);
  return (namesakes > 1 ? file : file.stem()).string();
}

}  // namespace

bool Case::has_preemptible_jobs() const {
  return std::ranges::any_of(federation.rules.queues, &QueueSpec::preemptible) ||
         std::ranges::any_of(workload.jobs,
                             [](const TraceJob& entry) { return entry.job.preemptible == true; });
}

Case load_case(const CaseSpec& spec) {
  std::optional<Workload> workload;
  return load_case_once(spec, workload, /*keeps_it=*/false);
}

std::vector<Case> load_cases(CaseSpec spec, std::span<const std::filesystem::path> federations) {
  std::optional<Workload> workload;
  std::vector<Case> cases;
  for (const std::filesystem::path& file : federations) {
    if (std::ranges::count(federations, file) > 1)
      throw InputError(fmt::format("the federation {} is listed twice; remove one", quote(file.string())));
    spec.federation = file;
    cases.push_back(load_case_once(spec, workload, /*keeps_it=*/true));
    cases.back().federation_name = name_among(file, federations);
  }
  return cases;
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
