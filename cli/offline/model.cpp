// `fedsched model` prints how a model was made, its feature sets, and its networks' sizes or its table.
// `fedsched model import` makes a model of weights that were trained elsewhere.
#include <fmt/format.h>

#include "cli/offline/commands.hpp"
#include "cli/options.hpp"
#include "common/base/files.hpp"
#include "common/base/version.hpp"
#include "experiments/report/result_tables.hpp"
#include "global/controllers/q_learning.hpp"
#include "policy/imported_model.hpp"

namespace fedsched {
namespace {

void print_model(const Model& model) {
  Table about = {{"method", printable(model.method)}};
  for (const auto& [key, value] : model.about) about.push_back({printable(key), printable(value)});
  std::vector<std::string> feature_sets;
  feature_sets.reserve(model.networks.size());
  for (const auto& [name, network] : model.networks)
    feature_sets.push_back(printable(model.feature_set_id(name)));
  about.push_back({"features", join(feature_sets, ", ")});
  if (model.method == kQLearning) {
    fmt::print(
        "{}\nA row for each state that training met; a dash is an action that it never tried there.\n\n{}",
        align(about, 2), align(describe_q_table(model), 6));
    return;
  }
  for (const auto& [name, network] : model.networks) {
    std::string shape = std::to_string(network.inputs());
    for (const Layer& layer : network.layers) shape += fmt::format("-{}", layer.outputs);
    about.push_back({"network " + printable(name), shape});
  }
  fmt::print("{}", align(about, 2));
}

struct ImportRequest {
  std::vector<std::filesystem::path> weights;
  std::filesystem::path out;
};

void import_weights(const ImportRequest& request, const Arguments& arguments) {
  for (const std::filesystem::path& file : request.weights) refuse_overwriting(file, request.out);
  Model model = import_model(request.weights);
  model.about = {{"command", command_line(arguments)}, {"fedsched", kVersion}};
  write_file(request.out, encode_model(model));
  const auto part = [&](const char* name) { return model.networks.contains(name) ? kImported : "learned"; };
  fmt::print("Use it with: --policy {}/{}/{}{} --model {}\n", part("route"), part("order"), part("place"),
             model.networks.contains("control") ? "+imported" : "",
             shell_word("imported=" + request.out.string()));
}

CliCommand import_command() {
  const auto request = std::make_shared<ImportRequest>();
  return {"import",
          "Make a model of weights that were trained in `fedsched env`",
          "fedsched model import weights.json --out ours.model",
          {{"weights", "FILE", "The weights of a part, as JSON; one file for each part",
            [request](const std::string& file) { request->weights.emplace_back(file); }, Occurs::kRepeated},
           path_option("--out", "MODEL", "Gets the model", request->out, Occurs::kRequired)},
          [request](const Arguments& arguments) {
            if (request->weights.empty())
              throw InputError("name a file of weights; see `fedsched model import --help`");
            import_weights(*request, arguments);
          },
          {}};
}

}  // namespace

CliCommand model_command() {
  const auto file = std::make_shared<std::filesystem::path>();
  return {"model",
          "Show how a model was made, or import one",
          "fedsched model out/control.model",
          {path_option("file", "FILE", "A model", *file)},
          [file](const Arguments& /*arguments*/) {
            if (file->empty()) throw InputError("file is required; see `fedsched model --help`");
            print_model(load_model(*file));
          },
          {import_command()}};
}

}  // namespace fedsched
