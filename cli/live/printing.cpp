#include "cli/live/printing.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "common/base/text.hpp"
#include "common/base/text_table.hpp"
#include "common/model/federation.hpp"
#include "common/parse/quantity.hpp"
#include "global/access/caller.hpp"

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

/// Such as "3 waiting, 2 running"; empty for a job of one instance.
std::string instances_of(const Json& job) {
  const Json counts = job.value("instances", Json::object());
  std::vector<std::string> parts;
  for (const char* state : {"waiting", "running", "succeeded", "failed"}) {
    if (const std::int64_t count = counts.value(state, std::int64_t{0}); count > 0)
      parts.push_back(with_commas(count) + " " + state);
  }
  return counts.value("total", 0) > 1 ? join(parts, ", ") : "";
}

/// Such as "gpu 8 / 16", for each resource that `whole` has and that is not among `others`.
std::string parts_of(const Json& part, const Json& whole, const std::set<std::string>& others = {}) {
  std::vector<std::string> parts;
  for (const auto& [name, amount] : whole.items()) {
    if (!others.contains(name))
      parts.push_back(fmt::format("{} {} / {}", printable(name), amount_text(part.value(name, 0.0)),
                                  amount_text(amount.get<double>())));
  }
  return join(parts, ", ");
}

/// Adds a last column, unless all its cells are empty.
void add_column(Table& table, const char* heading, const std::vector<std::string>& cells) {
  if (std::ranges::all_of(cells, &std::string::empty)) return;
  table.front().emplace_back(heading);
  for (std::size_t row = 0; row < cells.size(); ++row) table[row + 1].push_back(cells[row]);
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

std::string amount_text(double amount) {
  return amount < kMebibyte ? fmt::format("{:g}", amount) : fmt::format("{:.4g}Gi", amount / kGibibyte);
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

std::string describe_forecast(const Json& job, double now) {
  const Json likely = job.value("start_p50", Json());
  const Json bound = job.value("start_p90", Json());
  if (likely.is_null()) return "";
  const auto in = [&](const Json& time) { return describe_seconds(std::max(0.0, time.get<double>() - now)); };
  return "likely in " + in(likely) + (bound.is_null() ? "" : ", and at 90% within " + in(bound));
}

std::string jobs_table(const Json& jobs, double now) {
  Table table = {{"job", "name", "state", "cluster", "queue", "waited", "ran"}};
  std::vector<std::string> users;
  std::vector<std::string> instances;
  std::vector<std::string> forecasts;
  for (const Json& job : jobs) {
    table.push_back(
        {text_of(job.at("id")), text_of(job.at("name")), state_of(job), text_of(job.at("cluster")),
         text_of(job.at("queue")),
         span_between(job.at("submitted"), job.at(job.at("started").is_null() ? "ended" : "started"), now),
         span_between(job.at("started"), job.at("ended"), now)});
    // A federation with one token has nothing to say here.
    users.push_back(job.value("user", Json()) == first_admin().name ? ""
                                                                    : text_of(job.value("user", Json())));
    instances.push_back(instances_of(job));
    forecasts.push_back(describe_forecast(job, now));
  }
  add_column(table, "user", users);
  add_column(table, "instances", instances);
  add_column(table, "starts", forecasts);
  table.front().emplace_back("note");
  for (std::size_t row = 0; row < jobs.size(); ++row)
    table[row + 1].push_back(text_of(jobs[row].at("message")));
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
    if (!cluster.at("connected").get<bool>())
      notes +=
          fmt::format("{}: silent for {}\n", name, describe_span(cluster.at("silent_for").get<double>()));
    if (const std::string named = parts_of(cluster.at("reserved"), cluster.at("capacity"),
                                           {"cpu", "memory", "gpu", kEphemeralStorage});
        !named.empty())
      notes += fmt::format("{}: reserved {}\n", name, named);
    if (const std::string trouble = text_of(cluster.value("trouble", Json())); !trouble.empty())
      notes += fmt::format("{}: {}\n", name, trouble);
    if (const std::string lack = text_of(cluster.value("unmeasured", Json())); !lack.empty())
      notes += fmt::format("{}: {}, so its CPU in use is what pods ask for\n", name, lack);
  }
  return align(table, 3) + notes;
}

std::string queues_table(const Json& queues) {
  Table table = {{"queue", "share", "queued", "running", "succeeded", "failed", "cancelled"}};
  std::vector<std::string> guarantees;
  for (const Json& queue : queues) {
    table.push_back(
        {text_of(queue.at("name")), fmt::format("{:.0f}%", 100 * queue.at("share").get<double>())});
    for (std::size_t column = 2; column < table.front().size(); ++column)
      table.back().push_back(with_commas(queue.at(table.front()[column]).get<std::int64_t>()));
    guarantees.push_back(
        parts_of(queue.value("used", Json::object()), queue.value("guarantee", Json::object())));
  }
  add_column(table, "used / guaranteed", guarantees);
  return align(table);
}

void print_json(const Json& value) { fmt::print("{}\n", value.dump(-1, ' ', true)); }

}  // namespace fedsched
