// These tests ask the release and today's program the same, and check that no flag, field, column or API
// route of the release has gone. New ones may be added.
#include <nlohmann/json.hpp>

#include <csignal>
#include <set>

#include "tests/e2e/live_federation.hpp"
#include "tests/release/fixtures.hpp"
#include "tests/release/released_program.hpp"

namespace fedsched {
namespace {

using Names = std::set<std::string>;

/// Adds the path and the type of each value, with all items of a list under one path.
void add_fields(const std::string& path, const nlohmann::json& value, Names& names) {
  names.insert(path);
  if (!value.is_null()) names.insert(path + " is a " + value.type_name());
  if (!value.is_structured()) return;
  for (const auto& entry : value.items())
    add_fields(path + "/" + (value.is_array() ? "*" : entry.key()), entry.value(), names);
}

class ReleasedInterface : public LiveFederation {
 protected:
  /// Runs `collect` with each `program`, and expects all that it finds of the release in today's too.
  void expect_kept(std::size_t at_least, const std::function<void(Names&)>& collect) {
    Names released;
    program = released_program();
    collect(released);
    Names today;
    program = kTodaysProgram;
    collect(today);
    EXPECT_GE(released.size(), at_least);
    std::erase_if(released, [&](const std::string& name) { return today.contains(name); });
    EXPECT_THAT(released, IsEmpty());
  }

  /// The parser writes the help, so a flag that is listed is accepted.
  void add_flags(const std::string& command, Names& names) {
    std::string section;
    for (const std::string& line : split(succeed(program + command + " --help"), "\n")) {
      if (!line.starts_with("  ")) section = line;
      if (!line.starts_with("  ") || line.starts_with("   ")) continue;
      const std::string entry = line.substr(2, line.find("  ", 2) - 2);
      const std::vector<std::string> words = split(entry, " ");
      if (section == "Subcommands:") add_flags(command + " " + words.at(0), names);
      if (section != "Options:" && section != "Positionals:") continue;
      for (const std::string& flag : split(words.at(0), ","))
        names.insert(join({command, flag, words.size() > 1 ? "VALUE" : ""}, " "));
    }
  }

  void add_columns(const std::string& name, Names& names) {
    for (const std::string& column : split(split(file(name), "\n").at(0), ","))
      names.insert(join({name, column}, " "));
  }
};

TEST_F(ReleasedInterface, KeepsEveryFlagOfEveryCommand) {
  expect_kept(300, [&](Names& names) { add_flags("", names); });
}

TEST_F(ReleasedInterface, KeepsEveryFieldAndColumnOfItsOutputFiles) {
  unpack_fixture(scratch, kReleases.back(), "inputs");
  unpack_fixture(scratch, kReleases.back(), "ppo");
  expect_kept(200, [&](Names& names) {
    const std::string input = " --workload teams.csv --federation teams.yaml --node-mtbf 1h --out o";
    succeed("rm -rf o");
    succeed(program +
            " replay --policy ppo+threshold --model ppo=ppo --explain-at 5m --log-decisions --timeline" +
            input);
    succeed(program + " compare --policies learned,least-load --seeds 2" + input);
    succeed(program + " trace convert teams.csv --out o/converted.csv");
    for (const char* name :
         {"o/schedule.csv", "o/waiting.csv", "o/decisions.csv", "o/results.csv", "o/converted.csv"})
      add_columns(name, names);
    for (const char* name : {"o/summary.json", "o/results.json", "o/timeline.json"})
      add_fields(name, nlohmann::json::parse(file(name)), names);
    add_fields("inspect", nlohmann::json::parse(succeed(program + " trace inspect --json teams.csv")), names);
  });
}

TEST_F(ReleasedInterface, KeepsEveryRouteFieldAndMetricOfItsApi) {
  expect_kept(200, [&](Names& names) {
    succeed("rm -rf s");
    up();
    add_fields("submit", nlohmann::json::parse(ask("submit --json -- echo hello")), names);
    for (const char* command : {"wait --json 1", "status --json", "explain --json 1", "cluster list --json"})
      add_fields(command, nlohmann::json::parse(ask(command)), names);
    ask("cluster drain east");
    submit("--allowed-clusters east -- true");
    for (const char* command : {"explain --json 2", "cancel --json 2", "cluster resume --json east"})
      add_fields(command, nlohmann::json::parse(ask(command)), names);

    const std::string get = "curl -sf -H 'Authorization: Bearer " + await_line("s/token") + "' " + url();
    const nlohmann::json api = nlohmann::json::parse(succeed(get + "/openapi.json"));
    for (const auto& path : api.at("paths").items()) {
      for (const auto& method : path.value().items()) names.insert(method.key() + " " + path.key());
    }
    for (const std::string& line : split(succeed(get + "/metrics"), "\n")) {
      if (line.starts_with("# TYPE")) names.insert(line);
    }
    down(SIGTERM);
  });
}

}  // namespace
}  // namespace fedsched
