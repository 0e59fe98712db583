// `fedsched usage` prints what each queue, user or cluster has used.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "cli/options.hpp"
#include "common/base/text.hpp"
#include "common/base/text_table.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {
namespace {

struct UsageRequest {
  Client client;
  std::string by = "queue";
  /// The rest of the API's query.
  std::string period;
  bool csv = false;
};

/// Each figure's key in JSON and CSV, and its heading in a table.
constexpr std::array<std::pair<std::string_view, const char*>, 8> kUsageColumns = {
    {{"core_hours", "core-hours"},
     {"gpu_hours", "GPU-hours"},
     {"cost", "cost"},
     {"jobs", "jobs"},
     {"mean_wait", "mean wait"},
     {"max_wait", "longest wait"},
     {"lost_core_hours", "lost core-hours"},
     {"lost_gpu_hours", "lost GPU-hours"}}};

std::string usage_cell(std::string_view key, const Json& value) {
  if (value.is_null()) return "";
  if (key == "jobs") return with_commas(value.get<std::int64_t>());
  const auto number = value.get<double>();
  if (key.ends_with("wait")) return describe_span(number);
  return fmt::format("{:.{}f}", number, number > 0 && number < 0.1 ? 4 : 2);
}

std::string usage_table(const Json& answer, const std::string& by) {
  Table table = {{by}};
  for (const auto& [key, heading] : kUsageColumns) table.front().emplace_back(heading);
  const auto add_row = [&](const std::string& name, const Json& figures) {
    table.push_back({name.empty() ? "(none)" : name});
    for (const auto& [key, heading] : kUsageColumns)
      table.back().push_back(usage_cell(key, figures.at(std::string(key))));
  };
  for (const Json& row : answer.at("usage")) add_row(text_of(row.at(by)), row);
  add_row("total", answer.at("total"));
  const auto bound = [&](const char* key, const char* otherwise) {
    return answer.at(key).is_null() ? otherwise : text_of(answer.at(key));
  };
  return fmt::format("From {} until {}\n{}", bound("from", "the beginning"), bound("until", "now"),
                     align(table));
}

std::string usage_csv(const Json& answer, const std::string& by) {
  std::string text = by;
  for (const auto& [key, heading] : kUsageColumns) text += fmt::format(",{}", key);
  for (const Json& row : answer.at("usage")) {
    text += "\n" + spreadsheet_cell(row.at(by).get<std::string>());  // a user chose this name
    for (const auto& [key, heading] : kUsageColumns) text += "," + text_of(row.at(std::string(key)));
  }
  return text + "\n";
}

void show_usage(UsageRequest& request) {
  if (request.csv && request.client.wants_json()) throw InputError("give --csv or --json, and not both");
  const Json answer =
      Json::parse(request.client.get("/v1/usage?by=" + percent_encoded(request.by) + request.period));
  request.client.wants_json() ? print_json(answer)
                              : fmt::print("{}", (request.csv ? usage_csv : usage_table)(answer, request.by));
}

}  // namespace

CliCommand usage_command() {
  const auto request = std::make_shared<UsageRequest>();
  CliCommand command =
      client_command("usage", "Sum up core-hours, GPU-hours, cost, jobs, waits and lost work",
                     "fedsched usage --by user --from 2027-01-01 --until 2027-02-01", request, show_usage);
  const auto bound = [&](const std::string& key, std::string help) -> Option {
    return {"--" + key, "DATE", std::move(help), [request, key](const std::string& text) {
              request->period += "&" + key + "=" + percent_encoded(format_moment(parse_moment(text)));
            }};
  };
  command.add({{"--by", "WHAT", "queue (default), user or cluster",
                [request](const std::string& text) { request->by = text; }},
               bound("from", "The period's start, in UTC unless it has a zone (default: the beginning)"),
               bound("until", "The period ends before this (default: now). Both are widened to whole hours"),
               switch_option("--csv", "Print CSV, with waits in seconds", request->csv),
               request->client.json_option()});
  return command;
}

}  // namespace fedsched
