// `fedsched demo` compares a few policies on generated jobs, with every agent as a process. It needs no
// input.
#include <fmt/format.h>

#include "cli/offline/commands.hpp"
#include "cli/offline/comparison_runner.hpp"
#include "cli/options.hpp"

namespace fedsched {

CliCommand demo_command() {
  const auto request = std::make_shared<CompareRequest>();
  request->out = "out/demo";
  request->transport = Transport::kZmq;
  request->threads = 1;
  request->suite.seeds = 3;
  request->suite.policies = {"learned", "least-load", "ray", "late/longest/best-fit",
                             "late/shortest/best-fit"};
  CaseSpec& input = request->suite.cases.emplace_back();
  input.name = "synthetic demo";
  input.generate = GeneratorOptions{.jobs = 200, .seed = 1, .max_instances = 1000};
  input.selection.at_once = true;

  const auto run = [request](const Arguments& arguments) {
    fmt::print(
        stderr,
        "Replaying synthetic jobs, with one global and three local agents as processes over ZeroMQ.\n");
    compare_for_user(*request, command_line(arguments));
  };
  return {"demo",
          "Compare policies on synthetic jobs, with every agent as a process",
          "fedsched demo --out out/demo",
          {path_option("--out", "DIR", "Gets the report (default out/demo)", request->out)},
          run,
          {}};
}

}  // namespace fedsched
