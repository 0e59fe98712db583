// This file holds the tables of SpecFields (see job_spec.hpp): a row for each single-valued key of a live job
// and of its tasks. The properties that workloads have too are in job_fields.cpp.
#include <array>
#include <filesystem>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/parse/job_spec.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

using Text = std::string_view;

Task& task_of(JobSpec& spec, std::size_t task) { return spec.job.tasks[task]; }
const Task& task_of(const JobSpec& spec, std::size_t task) { return spec.job.tasks[task]; }
std::string unless(bool is_default, const std::string& text) { return is_default ? "" : text; }

/// Parses a duration of at most ten years. Live clocks count from 1970, and sums with them must not overflow.
Time parse_span(Text text) {
  constexpr Time kLongest = 3650 * (86'400 * kSecond);
  const Time span = parse_time(text);
  if (span > kLongest) throw InputError(quote(text) + " is over ten years; check the unit");
  return span;
}

std::string parse_directory(Text text) {
  if (!text.starts_with('/'))
    throw InputError(quote(text) + " is not a full path; write one that starts with /");
  return std::string(text);
}

bool parse_on_lost(Text text) {
  if (text != "wait" && text != "requeue") throw InputError(unknown_word("value", text, {"wait", "requeue"}));
  return text == "requeue";
}

Time parse_time_limit(Text text) {
  const Time limit = lower_case(text) == "never" ? kNever : parse_span(text);
  if (limit == 0) throw InputError(quote(text) + " is not allowed; write a time above 0, or never");
  return limit;
}

constexpr auto kJobFields = std::to_array<SpecField>({
    {"name", "NAME", "The job's name (default: the program's or the first task's)",
     [](JobSpec& spec, std::size_t, Text text) { spec.job.name = text; },
     [](const JobSpec& spec, std::size_t) { return spec.job.name; }},
    {"on_lost", "WHAT",
     "If its cluster goes silent: wait (default), or requeue, which may run it again from its start",
     [](JobSpec& spec, std::size_t, Text text) { spec.job.movable = parse_on_lost(text); },
     [](const JobSpec& spec, std::size_t) { return unless(!spec.job.movable, "requeue"); }},
    {"directory", "DIR", "Where it runs (default: where it is submitted, if the cluster has that folder)",
     [](JobSpec& spec, std::size_t, Text text) { spec.directory = parse_directory(text); },
     [](const JobSpec& spec, std::size_t) { return spec.directory; }},
    {"deadline", "TIME", "It fails if it has not ended so long after its start",
     [](JobSpec& spec, std::size_t, Text text) { spec.deadline = parse_time_limit(text); },
     [](const JobSpec& spec, std::size_t) {
       return spec.deadline == kNever ? "" : format_seconds(spec.deadline);
     }},
    {"namespace", "NAME", "The Kubernetes namespace of its pods (default: each cluster's own)",
     [](JobSpec& spec, std::size_t, Text text) {
       spec.job.kube_namespace = kubernetes::parse_namespace(text);
     },
     [](const JobSpec& spec, std::size_t) { return spec.job.kube_namespace; }},
    {"fails_at_end", nullptr, nullptr,
     [](JobSpec& spec, std::size_t, Text text) { spec.fails_at_end = parse_switch(text); },
     [](const JobSpec& spec, std::size_t) { return unless(!spec.fails_at_end, "true"); }},
    {"submitted_from", nullptr, nullptr,
     [](JobSpec& spec, std::size_t, Text text) { spec.submitted_from = parse_directory(text); },
     [](const JobSpec& spec, std::size_t) { return spec.submitted_from; }},
});

template <std::size_t Rate>
constexpr SpecField rate_field() {
  return {kRateNames[Rate], nullptr, nullptr,
          [](JobSpec& spec, std::size_t i, Text text) { task_of(spec, i).rates[Rate] = parse_rate(text); },
          [](const JobSpec& spec, std::size_t i) {
            return unless(task_of(spec, i).rates[Rate] == 0, std::to_string(task_of(spec, i).rates[Rate]));
          }};
}

template <bool TaskProgram::* Member>
constexpr SpecField switch_field(const char* name) {
  return {name, nullptr, nullptr,
          [](JobSpec& spec, std::size_t i, Text text) { spec.programs[i].*Member = parse_switch(text); },
          [](const JobSpec& spec, std::size_t i) { return unless(!(spec.programs[i].*Member), "true"); }};
}

constexpr auto kTaskFields = std::to_array<SpecField>({
    {"cpu", "CORES", "For each instance, such as 500m or 2 (default 1)",
     [](JobSpec& spec, std::size_t i, Text text) { task_of(spec, i).demand.cpu = parse_cpu(text); },
     [](const JobSpec& spec, std::size_t i) { return format_milli(task_of(spec, i).demand.cpu); }},
    {"memory", "AMOUNT", "For each instance, such as 512Mi (default: none is reserved)",
     [](JobSpec& spec, std::size_t i, Text text) { task_of(spec, i).demand.memory = parse_memory(text); },
     [](const JobSpec& spec, std::size_t i) {
       return unless(task_of(spec, i).demand.memory == 0, format_memory(task_of(spec, i).demand.memory));
     }},
    {"gpu", "N", "For each instance: a fraction of one device, or a whole number",
     [](JobSpec& spec, std::size_t i, Text text) { task_of(spec, i).demand.gpu = parse_gpu(text); },
     [](const JobSpec& spec, std::size_t i) {
       return unless(task_of(spec, i).demand.gpu == 0, format_milli(task_of(spec, i).demand.gpu));
     }},
    {"instances", "N", "Identical copies, each with its number in FEDSCHED_INSTANCE (default 1)",
     [](JobSpec& spec, std::size_t i, Text text) {
       task_of(spec, i).instances = static_cast<std::int32_t>(parse_count(text, 1, kMaxJobInstances));
     },
     [](const JobSpec& spec, std::size_t i) {
       return unless(task_of(spec, i).instances == 1, std::to_string(task_of(spec, i).instances));
     }},
    {"estimate", "TIME", "How long an instance should take (default: from earlier runs of that name)",
     [](JobSpec& spec, std::size_t i, Text text) {
       task_of(spec, i).estimate = parse_span(text);
       spec.programs[i].has_estimate = true;
     },
     [](const JobSpec& spec, std::size_t i) {
       return unless(!spec.programs[i].has_estimate, format_seconds(task_of(spec, i).estimate));
     }},
    {"time_limit", "TIME", "An instance that runs longer is stopped, and has failed",
     [](JobSpec& spec, std::size_t i, Text text) { spec.programs[i].time_limit = parse_time_limit(text); },
     [](const JobSpec& spec, std::size_t i) {
       return spec.programs[i].time_limit == kNever ? "" : format_seconds(spec.programs[i].time_limit);
     }},
    {"retries", "N", "How often an instance that fails runs again (default 0)",
     [](JobSpec& spec, std::size_t i, Text text) {
       spec.programs[i].retries = static_cast<std::int32_t>(parse_count(text, 0, kMaxRetries));
     },
     [](const JobSpec& spec, std::size_t i) {
       return unless(spec.programs[i].retries == 0, std::to_string(spec.programs[i].retries));
     }},
    {"max_disruptions", "N", "How often an evicted instance runs again without using a retry (default 6)",
     [](JobSpec& spec, std::size_t i, Text text) {
       spec.programs[i].max_disruptions = static_cast<std::int32_t>(parse_count(text, 0, kMaxRetries));
     },
     [](const JobSpec& spec, std::size_t i) {
       const std::int32_t most = spec.programs[i].max_disruptions;
       return unless(most == TaskProgram().max_disruptions, std::to_string(most));
     }},
    {"master_port", "PORT", "Give a gang MASTER_ADDR, RANK and WORLD_SIZE, and this MASTER_PORT",
     [](JobSpec& spec, std::size_t i, Text text) {
       spec.programs[i].master_port = static_cast<std::int32_t>(parse_count(text, 1, 65'535));
     },
     [](const JobSpec& spec, std::size_t i) {
       return unless(spec.programs[i].master_port == 0, std::to_string(spec.programs[i].master_port));
     }},
    {"parallelism", "N", "The most instances that run at once (default: all)",
     [](JobSpec& spec, std::size_t i, Text text) {
       task_of(spec, i).parallelism = static_cast<std::int32_t>(parse_count(text, 1, kMaxJobInstances));
     },
     [](const JobSpec& spec, std::size_t i) {
       return unless(task_of(spec, i).parallelism == kAnyNumber,
                     std::to_string(task_of(spec, i).parallelism));
     }},
    {"image", "IMAGE", "The container image. A job with one runs only in Kubernetes clusters",
     [](JobSpec& spec, std::size_t i, Text text) {
       spec.programs[i].image = text;
       spec.job.has_images |= !text.empty();
     },
     [](const JobSpec& spec, std::size_t i) { return spec.programs[i].image; }},
    {"duration", nullptr, nullptr,
     [](JobSpec& spec, std::size_t i, Text text) { spec.programs[i].duration = parse_span(text); },
     [](const JobSpec& spec, std::size_t i) {
       return spec.programs[i].duration == kNever ? "" : format_seconds(spec.programs[i].duration);
     }},
    switch_field<&TaskProgram::indexed>("indexed"),
    switch_field<&TaskProgram::shares_retries>("shares_retries"),
    rate_field<0>(),
    rate_field<1>(),
    rate_field<2>(),
    rate_field<3>(),
});

}  // namespace

std::span<const SpecField> spec_fields_of_job() { return kJobFields; }
std::span<const SpecField> spec_fields_of_task() { return kTaskFields; }

JobSpec JobSpec::of_command(std::vector<std::string> command) {
  JobSpec spec;
  spec.job.movable = false;
  if (!command.empty()) spec.job.name = std::filesystem::path(command.front()).filename();
  spec.job.tasks.push_back({spec.job.name, {kCore, 0, 0}, 1, kDefaultEstimate, 0, {}});
  spec.programs.emplace_back().command = std::move(command);
  return spec;
}

}  // namespace fedsched
