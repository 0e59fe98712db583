// `fedsched policies` lists the presets, and the parts that a policy can be made of.
#include <fmt/format.h>

#include "cli/offline/commands.hpp"
#include "cli/options.hpp"
#include "common/base/text_table.hpp"
#include "policy/policy.hpp"
#include "policy/shipped_models.hpp"

namespace fedsched {
namespace {

template <class Part>
void print_parts(std::string_view title, const Registry<Part>& registry) {
  Table table;
  for (const Registered<Part>& part : registry) {
    table.push_back(
        {"", part.name,
         part.description +
             (part.learned && !shipped_model(part.name) ? " (needs --model " + part.name + "=FILE)" : "")});
  }
  fmt::print("\n{}\n{}", title, align(table, 3));
}

void print_policies(const Arguments& /*arguments*/) {
  Table table;
  for (const Preset& preset : presets())
    table.push_back({"", preset.name, parse_policy(preset.name).parts(), preset.description});
  fmt::print(
      "A policy is a preset, or ROUTE/ORDER/PLACE such as late/shortest/best-fit.\n"
      "A PLACE alone stands for least-load/fifo/PLACE.\n\nPresets\n{}",
      align(table, 4));
  fmt::print(
      "\n`compare` and `replay` also take {}: the jobs as they really started, if the workload says.\n",
      kAsRan);
  print_parts("ROUTE: which job goes to which cluster, or waits", route_registry());
  print_parts("ORDER: which task is next", order_registry());
  print_parts("PLACE: which node an instance gets", place_registry());
  print_parts("CONTROLLER, if any, as POLICY+CONTROLLER or --controller: acts on the federation every 30 s",
              controller_registry());
}

}  // namespace

CliCommand policies_command() {
  return {"policies",          "List and describe the policies",
          "fedsched policies", {plugin_option()},
          print_policies,      {}};
}

}  // namespace fedsched
