#include "experiments/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "traces/sizing.hpp"

namespace fedsched {
namespace {

std::int64_t parse_positive(std::string_view text) { return parse_count(text, 1, 1'000'000'000'000); }

bool parse_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word != "true" && word != "false")
    throw InputError(quote(text) + " is not allowed; write true or false");
  return word == "true";
}

double parse_scale(std::string_view text) {
  const double scale = parse_number(text);
  if (scale == 0) throw InputError(quote(text) + " is not allowed; write a number above 0, such as 2 or 0.5");
  return scale;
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
    {"every", "N", "Only every N-th job",
     [](CaseSpec& spec, std::string_view text) { spec.selection.every = parse_positive(text); }},
    {"jobs", "N", "Only the first N jobs that are left",
     [](CaseSpec& spec, std::string_view text) { spec.selection.jobs = parse_positive(text); }},
    {"at-once", nullptr, "Submit all jobs at time 0",
     [](CaseSpec& spec, std::string_view text) { spec.selection.at_once = parse_switch(text); }},
    {"load-scale", "X", "Submit the jobs X times as fast",
     [](CaseSpec& spec, std::string_view text) { spec.selection.load_scale = parse_scale(text); }},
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
    {"estimate-scale", "X", "Multiply every estimate by X, to try a bias",
     [](CaseSpec& spec, std::string_view text) { spec.estimate_scale = parse_scale(text); }},
    {"message-delay", "TIME",
     "How long a message takes between the agents, each way, such as 50ms (default 0)",
     [](CaseSpec& spec, std::string_view text) { spec.message_delay = parse_time(text); }},
});

}  // namespace

std::span<const CaseOption> selection_options() { return kSelectionOptions; }
std::span<const CaseOption> cut_options() { return kCutOptions; }
std::span<const CaseOption> knowledge_options() { return kKnowledgeOptions; }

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
  // A federation sized to the scaled load would cancel the scale.
  Selection unscaled = spec.selection;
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
    loaded.estimates = settle_estimates(loaded.workload, spec.estimates);
  } catch (const InputError& problem) {
    throw InputError(printable(loaded.name) + ": " + problem.what());
  }
  return loaded;
}

std::string describe(const Workload& workload) {
  return fmt::format("{}, {}, {}",
                     counted(std::ssize(workload.jobs), workload.synthetic() ? "synthetic job" : "job"),
                     counted(workload.tasks(), "task"), counted(workload.instances(), "instance"));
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
