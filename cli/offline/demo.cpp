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
  // The jobs bring their own estimates, so the sites vary and the seed does not.
  constexpr std::uint64_t kSites = 30;
  request->suite.name = "Thirty synthetic sites";
  request->suite.seeds = 1;
  request->suite.policies = {"learned", "least-load", "easy", "smallest-area"};
  request->suite.baseline = "easy";
  for (std::uint64_t seed = 1; seed <= kSites; ++seed) {
    CaseSpec& input = request->suite.cases.emplace_back();
    input.name = fmt::format("synthetic site {}", seed);
    input.generate = GeneratorOptions{.seed = seed};
    input.generate_family = Family::kSite;
  }

  const auto run = [request](const Arguments& arguments) {
    fmt::print(
        stderr,
        "Replaying a week or two of thirty synthetic sites, with every agent as a process over ZeroMQ.\n");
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
