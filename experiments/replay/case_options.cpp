// This file lists the CaseOptions; see case.hpp.

#include <algorithm>
#include <array>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/replay/case.hpp"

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

}  // namespace

std::span<const CaseOption> condition_options() { return kConditionOptions; }
std::span<const CaseOption> selection_options() { return kSelectionOptions; }
std::span<const CaseOption> cut_options() { return kCutOptions; }
std::span<const CaseOption> knowledge_options() { return kKnowledgeOptions; }

}  // namespace fedsched
