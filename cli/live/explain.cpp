// `fedsched explain` prints why a job waits, and the scores by which its cluster and nodes were chosen.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

struct ExplainRequest {
  Client client;
  JobId id = 0;
};

std::string describe_choice(const Json& choice) {
  if (choice.is_null()) return "";
  std::vector<std::string> scores;
  for (const Json& score : choice.at("scores"))
    scores.push_back(fmt::format("{} {:.4g}", text_of(score.at("name")), score.at("score").get<double>()));
  return fmt::format(" ({}: {})", text_of(choice.at("meaning")), join(scores, ", "));
}

void explain(ExplainRequest& request) {
  const Json answer = Json::parse(request.client.get(job_path(request.id, "/explanation")));
  if (request.client.wants_json()) {
    print_json(answer);
    return;
  }
  fmt::print("{}\n", describe_job(answer.at("job")));
  if (const Json& reason = answer.at("reason"); !reason.is_null())
    fmt::print("It waits ({}): {}\n", text_of(reason.at("rule")), text_of(reason.at("text")));
  if (const std::string start = describe_forecast(answer.at("job"), answer.value("time", 0.0));
      !start.empty())
    fmt::print("It starts {}\n", start);
  if (const Json& cluster = answer.at("job").at("cluster"); !cluster.is_null())
    fmt::print("Cluster: {}{}\n", text_of(cluster), describe_choice(answer.at("choice")));
  for (const Json& stop : answer.value("preemptions", Json::array())) {
    fmt::print("Job {} '{}' stopped {} of job {} '{}' in {}, by its {}\n", text_of(stop.at("by")),
               text_of(stop.at("by_name")), counted(stop.at("instances").get<std::int64_t>(), "instance"),
               text_of(stop.at("victim")), text_of(stop.at("victim_name")), text_of(stop.at("cluster")),
               stop.at("reason") == "priority" ? "priority" : "queue's guarantee");
  }
  for (const Json& task : answer.at("tasks")) {
    if (task.at("estimate").is_null()) continue;
    fmt::print(
        "Estimate for task '{}': {}, {}\n", text_of(task.at("name")),
        describe_seconds(task.at("estimate").get<double>()),
        task.at("estimate_given").get<bool>() ? "as given" : "predicted from earlier runs, or the default");
  }
  for (const Json& run : answer.at("runs")) {
    fmt::print("Task '{}', instance {}, try {} {}; node {}{}\n", text_of(run.at("task")),
               text_of(run.at("instance")), text_of(run.at("try")),
               run.at("result").is_null() ? "runs" : text_of(run.at("result")), text_of(run.at("node")),
               describe_choice(run.at("choice")));
  }
}

}  // namespace

CliCommand explain_command() {
  const auto request = std::make_shared<ExplainRequest>();
  CliCommand command = client_command(
      "explain", "Say why a job waits and when it will start, and how its cluster and nodes were chosen",
      "fedsched explain 12", request, explain);
  command.add({job_id_option(request->id), request->client.json_option()});
  return command;
}

}  // namespace fedsched
