#include "common/parse/job_fields.hpp"

#include <algorithm>
#include <limits>

#include "common/base/text.hpp"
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
});

}  // namespace

std::span<const JobField> job_fields() { return kFields; }

}  // namespace fedsched
