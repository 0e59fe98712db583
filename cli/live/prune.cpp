// `fedsched prune` deletes jobs that ended long ago through the API.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

struct PruneRequest {
  Client client;
  Json limit = Json::object();
};

void prune(PruneRequest& request) {
  if (request.limit.size() != 1)
    throw InputError("give either --older-than or --before; see `fedsched prune --help`");
  const Json answer = Json::parse(request.client.send({"POST", "/v1/prunings", request.limit.dump()}));
  request.client.wants_json()
      ? print_json(answer)
      : fmt::print("Deleted {}. Usage is kept.\n", counted(answer.at("count").get<std::int64_t>(), "job"));
}

}  // namespace

CliCommand prune_command() {
  const auto request = std::make_shared<PruneRequest>();
  CliCommand command = client_command("prune", "Delete jobs that ended long ago, and keep their usage",
                                      "fedsched prune --older-than 90d", request, prune);
  command.add(
      {{"--older-than", "TIME", "Those that ended at least so long ago",
        [request](const std::string& text) {
          request->limit["older_than"] = format_seconds(parse_time(text));
        }},
       {"--before", "DATE", "Those that ended before then, in UTC unless it has a zone",
        [request](const std::string& text) { request->limit["before"] = format_moment(parse_moment(text)); }},
       request->client.json_option()});
  return command;
}

}  // namespace fedsched
