#include "cli/live/printing.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/base/text_table.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

std::string span_between(const Json& from, const Json& until, double otherwise) {
  if (from.is_null()) return "";
  return describe_seconds(
      std::max(0.0, (until.is_null() ? otherwise : until.get<double>()) - from.get<double>()));
}

std::string state_of(const Json& job) {
  return job.at("cancelling").get<bool>() ? "cancelling" : text_of(job.at("state"));
}

std::string reserved_of_capacity(const Json& cluster, const char* resource, double unit) {
  const auto amount = [&](const char* which) {
    return std::round(10 * cluster.at(which).at(resource).get<double>() / unit) / 10;
  };
  return amount("capacity") > 0 ? fmt::format("{} / {}", amount("reserved"), amount("capacity")) : "";
}

}  // namespace

std::string text_of(const Json& value) {
  if (value.is_null()) return "";
  return printable(value.is_string() ? value.get<std::string>() : value.dump());
}

bool has_ended(const Json& job) { return !job.at("ended").is_null(); }

std::string describe_job(const Json& job) {
  const std::string cluster = text_of(job.at("cluster"));
  const std::string message = text_of(job.at("message"));
  const char* verb = has_ended(job) ? "" : "is ";
  if (job.at("state") == "cancelled") verb = "was ";
  return fmt::format("job {} '{}' {}{}{}{}", text_of(job.at("id")), text_of(job.at("name")), verb,
                     state_of(job), cluster.empty() ? "" : " in " + cluster,
                     message.empty() ? "" : ": " + message);
}

std::string jobs_table(const Json& jobs, double now) {
  Table table = {{"job", "name", "state", "cluster", "queue", "waited", "ran", "note"}};
  for (const Json& job : jobs) {
    table.push_back(
        {text_of(job.at("id")), text_of(job.at("name")), state_of(job), text_of(job.at("cluster")),
         text_of(job.at("queue")),
         span_between(job.at("submitted"), job.at(job.at("started").is_null() ? "ended" : "started"), now),
         span_between(job.at("started"), job.at("ended"), now), text_of(job.at("message"))});
  }
  return align(table, table.front().size());
}

std::string clusters_table(const Json& clusters) {
  Table table = {{"cluster", "state", "executor", "nodes", "jobs", "cores reserved", "GiB reserved",
                  "GPUs reserved", "load", "CPU in use"}};
  std::string notes;
  for (const Json& cluster : clusters) {
    table.push_back(
        {text_of(cluster.at("name")), text_of(cluster.at("state")), text_of(cluster.at("executor")),
         text_of(cluster.at("nodes")), text_of(cluster.at("jobs")), reserved_of_capacity(cluster, "cpu", 1),
         reserved_of_capacity(cluster, "memory", kGibibyte), reserved_of_capacity(cluster, "gpu", 1),
         fmt::format("{:.2f}", cluster.at("load").get<double>()),
         fmt::format("{:.0f}%", 100 * cluster.at("usage").at("cpu").get<double>())});
    const std::string name = text_of(cluster.at("name"));
    if (const std::string trouble = text_of(cluster.value("trouble", Json())); !trouble.empty())
      notes += fmt::format("{}: {}\n", name, trouble);
    if (const std::string lack = text_of(cluster.value("unmeasured", Json())); !lack.empty())
      notes += fmt::format("{}: {}, so its CPU in use is what pods ask for\n", name, lack);
  }
  return align(table, 3) + notes;
}

std::string queues_table(const Json& queues) {
  Table table = {{"queue", "share", "queued", "running", "succeeded", "failed", "cancelled"}};
  for (const Json& queue : queues) {
    table.push_back(
        {text_of(queue.at("name")), fmt::format("{:.0f}%", 100 * queue.at("share").get<double>())});
    for (std::size_t column = 2; column < table.front().size(); ++column)
      table.back().push_back(with_commas(queue.at(table.front()[column]).get<std::int64_t>()));
  }
  return align(table);
}

void print_json(const Json& value) { fmt::print("{}\n", value.dump(-1, ' ', true)); }

}  // namespace fedsched
