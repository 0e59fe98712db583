#include "common/parse/job_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/named_resources.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// Names are separated by bars, since a cluster's name may have a space.
std::vector<std::string> parse_names(std::string_view text) {
  std::vector<std::string> names = split(text, "|");
  for (std::string& name : names) name = std::string(trim(name));
  std::ranges::sort(names);
  return names;
}

constexpr auto kFields = std::to_array<JobField>({
    {"priority",
     [](Job& job, std::string_view text) {
       using Limits = std::numeric_limits<std::int32_t>;
       job.priority = static_cast<std::int32_t>(parse_count(text, Limits::min(), Limits::max()));
     },
     [](const Job& job) { return std::to_string(job.priority); }, "N", "Higher goes first (default 0)"},
    {"queue", [](Job& job, std::string_view text) { job.queue = text; },
     [](const Job& job) { return job.queue; }, "NAME", "Whose share it uses"},
    {"allowed_clusters", [](Job& job, std::string_view text) { job.allowed_clusters = parse_names(text); },
     [](const Job& job) { return join(job.allowed_clusters, "|"); }, "NAMES",
     "Where it may run, such as 'east|west'"},
    {"preferred_clusters",
     [](Job& job, std::string_view text) { job.preferred_clusters = parse_names(text); },
     [](const Job& job) { return join(job.preferred_clusters, "|"); }, "NAMES",
     "Where it goes if there is room"},
    {"max_wait", [](Job& job, std::string_view text) { job.max_wait = parse_time_or_never(text); },
     [](const Job& job) { return job.max_wait ? format_time_or_never(*job.max_wait) : ""; }, "TIME",
     "How long later arrivals may overtake it, or never"},
    {"user", [](Job& job, std::string_view text) { job.user = text; },
     [](const Job& job) { return job.user; }, "NAME", "Whose past run times predict its own"},
    {"preemptible", [](Job& job, std::string_view text) { job.preemptible = parse_switch(text); },
     [](const Job& job) { return job.preemptible ? fmt::to_string(*job.preemptible) : ""; }, "",
     "It may be stopped for a higher priority or a guarantee (default: as its queue says)", true},
    {"split", [](Job& job, std::string_view text) { job.split = parse_switch(text); },
     [](const Job& job) -> std::string { return job.split ? "true" : ""; }, "",
     "Its instances may run in several clusters", true},
    {"max_failed",
     [](Job& job, std::string_view text) {
       job.max_failed = static_cast<std::int32_t>(parse_count(text, 0, kMaxInstances));
     },
     [](const Job& job) { return job.max_failed > 0 ? std::to_string(job.max_failed) : ""; }, "N",
     "How many instances may fail for good before the job does (default 0)", true},
});

void set_gang(Task& task, std::string_view text) {
  const std::optional<bool> is_on = to_switch(text);
  if (!is_on && (text.empty() || text.size() > kMaxNameBytes || printable(text) != text))
    throw InputError(quote(text) + " is not allowed; write true, false or a name that tasks share");
  task.gang = is_on.value_or(true);
  task.gang_name = is_on ? "" : text;
}

void set_checkpoint(Task& task, std::string_view text) {
  task.checkpoint = parse_time_or_never(text);
  if (task.checkpoint == 0) throw InputError(quote(text) + " is not allowed; write a time above 0, or never");
}

constexpr auto kTaskRuleFields = std::to_array<TaskField>({
    {"gang", set_gang,
     [](const Task& task) { return task.gang && task.gang_name.empty() ? "true" : task.gang_name; }, "",
     "Start all instances of a task together; with --gang=NAME, those of all tasks"},
    {"node_labels", [](Task& task, std::string_view text) { task.selector = parse_selector(text); },
     [](const Task& task) { return format_selector(task.selector); }, "RULES",
     "The nodes that it may use, such as 'gpu_model=T4|V100'"},
    {"resources", [](Task& task, std::string_view text) { task.demand.named = parse_named_resources(text); },
     [](const Task& task) { return format_named_resources(task.demand.named); }, "AMOUNTS",
     "More for each instance, such as 'amd.com/gpu=1 ephemeral-storage=20Gi'", true},
    {"checkpoint", set_checkpoint,
     [](const Task& task) { return task.checkpoint == kNever ? "" : format_seconds(task.checkpoint); },
     "TIME", "How often an instance saves its work, so that a preemption loses only the rest", true},
});

}  // namespace

std::span<const JobField> job_fields() { return kFields; }
std::span<const TaskField> task_fields() { return kTaskRuleFields; }

}  // namespace fedsched
