// `fedsched reload` replaces models of a running federation through the API.
#include <fmt/format.h>

#include "cli/live/client.hpp"
#include "cli/live/commands.hpp"
#include "cli/options.hpp"
#include "common/base/files.hpp"

namespace fedsched {
namespace {

struct ReloadRequest {
  Client client;
  std::map<std::string, std::filesystem::path> models;
};

void reload(ReloadRequest& request) {
  if (request.models.empty()) throw InputError("--model is required; see `fedsched reload --help`");
  load_models(request.models);  // a damaged file is reported by its name, and before any is loaded
  for (const auto& [name, file] : request.models) {
    request.client.send({"PUT", "/v1/models/" + percent_encoded(name), read_file(file)});
    fmt::print("{} now uses {}\n", name, printable(file.string()));
  }
}

}  // namespace

CliCommand reload_command() {
  const auto request = std::make_shared<ReloadRequest>();
  CliCommand command =
      client_command("reload", "Have a running federation use a new model; a bad one is refused",
                     "fedsched reload --model learned=mine.model", request, reload);
  command.add({model_option(request->models)});
  return command;
}

}  // namespace fedsched
