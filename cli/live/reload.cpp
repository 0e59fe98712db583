// `fedsched reload` replaces the rules or the models of a running federation through the API.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/printing.hpp"
#include "cli/options.hpp"
#include "common/base/files.hpp"
#include "common/parse/rules_file.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

struct ReloadRequest {
  Client client;
  std::filesystem::path federation;
  std::map<std::string, std::filesystem::path> models;
};

/// Each queue's settings in words, by its name. A queue that has only the defaults is left out.
std::map<std::string, std::string> settings_in(const std::string& status) {
  std::map<std::string, std::string> settings;
  const Json queues = Json::parse(status).at("queues");
  for (const Json& queue : queues) {
    std::vector<std::string> parts;
    if (queue.at("weight") != 1)
      parts.push_back(fmt::format("weight {:g}", queue.at("weight").get<double>()));
    for (const char* const limit : {"quota", "guarantee"}) {
      const Json amounts = queue.value(limit, Json::object());
      for (const auto& [resource, amount] : amounts.items())
        parts.push_back(
            fmt::format("{} {} {}", limit, printable(resource), amount_text(amount.get<double>())));
    }
    if (queue.value("preemptible", false)) parts.emplace_back("preemptible");
    if (!parts.empty()) settings[text_of(queue.at("name"))] = join(parts, ", ");
  }
  return settings;
}

void load_rules(ReloadRequest& request) {
  const std::string rules = format_rules(load_global_settings(request.federation).rules);
  auto before = settings_in(request.client.get("/v1/status?limit=0"));
  auto after = settings_in(request.client.send({"PUT", "/v1/rules", rules.empty() ? "{}" : rules}));
  fmt::print(
      "The queues and rules are now those of {}. Nodes, prices and the hub change only with a restart.\n",
      printable(request.federation.string()));
  constexpr const char* kDefaults = "no limits";
  for (const auto& [name, settings] : before) after.try_emplace(name, kDefaults);
  for (const auto& [name, settings] : after) {
    if (const std::string& earlier = before.try_emplace(name, kDefaults).first->second; earlier != settings)
      fmt::print("{}: {} (was: {})\n", name, settings, earlier);
  }
}

void reload(ReloadRequest& request) {
  if (request.models.empty() && request.federation.empty())
    throw InputError("--federation or --model is required; see `fedsched reload --help`");
  load_models(request.models);  // a damaged file is reported by its name, and before any is loaded
  if (!request.federation.empty()) load_rules(request);
  for (const auto& [name, file] : request.models) {
    request.client.send({"PUT", "/v1/models/" + percent_encoded(name), read_file(file)});
    fmt::print("{} now uses {}\n", name, printable(file.string()));
  }
}

}  // namespace

CliCommand reload_command() {
  const auto request = std::make_shared<ReloadRequest>();
  CliCommand command = client_command(
      "reload", "Give a running federation new queues and rules, or a new model; a bad file is refused whole",
      "fedsched reload --federation teams.yaml", request, reload);
  command.add({path_option("--federation", "FILE", "For its queues, quotas, weights and other rules",
                           request->federation),
               model_option(request->models)});
  return command;
}

}  // namespace fedsched
