#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cstdio>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/base/version.hpp"
#include "policy/plugins.hpp"

namespace fedsched {
namespace {

void add_option(CLI::App& app, const Option& option) {
  const auto set = [&option](const std::string& text) {
    try {
      if (text.empty()) throw InputError("the value is empty; give one");
      option.set(text);
    } catch (const InputError& problem) {
      throw InputError(option.name + ": " + problem.what());
    }
  };
  if (option.value.empty()) {
    // A switch gets "true", unless it is written as --switch=VALUE.
    app.add_flag(option.name, option.help)->each(set);
    return;
  }
  const auto set_each = [set](const CLI::results_t& values) {
    for (const std::string& value : values) set(value);
    return true;
  };
  CLI::Option* added = app.add_option(option.name, set_each, option.help)->type_name(option.value);
  added->required(option.occurs == Occurs::kRequired);
  if (option.occurs != Occurs::kRepeated) return;
  added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (!option.name.starts_with('-')) added->expected(1, -1)->allow_extra_args();
}

void describe_to(CLI::App& app, const CliCommand& command) {
  if (!command.example.empty()) app.footer("Example:\n  " + command.example);
  for (const Option& option : command.options) add_option(app, option);
  for (const CliCommand& inner : command.subcommands)
    describe_to(*app.add_subcommand(inner.name, inner.summary), inner);
  app.require_subcommand(0, 1);
}

/// Returns the command that the first arguments name, and those words. For an unknown word, the error lists
/// the known ones.
std::pair<const CliCommand*, std::string> find_command(const CliCommand& program,
                                                       const Arguments& arguments) {
  const CliCommand* command = &program;
  std::string words = program.name;
  for (const std::string& word : arguments) {
    if (command->subcommands.empty() || word.starts_with('-')) break;
    std::vector<std::string> known;
    known.reserve(command->subcommands.size());
    for (const CliCommand& inner : command->subcommands) known.push_back(inner.name);
    const auto found = std::ranges::find(command->subcommands, word, &CliCommand::name);
    if (found == command->subcommands.end() && command->run) break;
    if (found == command->subcommands.end()) throw InputError(unknown_word("command", word, known));
    command = &*found;
    words += " " + word;
  }
  return {command, words};
}

/// CLI11 would first complain that a required option is missing, when it is only misspelt.
void suggest_options(const CliCommand& command, const Arguments& arguments) {
  std::vector<std::string> known = {"--help", "--version"};
  for (const Option& option : command.options) known.push_back(split(option.name, ",").back());
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    if (!name.starts_with("--") || std::ranges::count(known, name) > 0) continue;
    if (const std::optional<std::string> meant = nearest_word(name, known)) {
      throw InputError(fmt::format("unknown option {}; did you mean {}?", quote(name), *meant));
    }
  }
}

}  // namespace

void CliCommand::add(std::vector<Option> more) { std::ranges::move(more, std::back_inserter(options)); }

void run_command(const CliCommand& program, const Arguments& arguments) {
  const auto [command, words] = find_command(program, arguments);
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", fmt::format("{} {}", program.name, kVersion));
  describe_to(app, program);
  const auto mark = command->rest ? std::ranges::find(arguments, "--") : arguments.end();
  const Arguments own(arguments.begin(), mark);
  if (mark != arguments.end()) command->rest({mark + 1, arguments.end()});
  try {
    app.parse(Arguments(own.rbegin(), own.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& problem) {
    suggest_options(*command, own);
    throw InputError(fmt::format("{}; see `{} --help`", problem.what(), words));
  }
  if (!command->run) throw InputError("name a command\n\n" + app.help());
  command->run(arguments);
}

int run_main(std::span<char* const> argv, const std::function<void(const Arguments&)>& body) {
  try {
    load_inherited_plugins();
    body(Arguments(argv.begin() + 1, argv.end()));
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    return 0;
  } catch (const std::exception& problem) {
    std::fflush(stdout);
    std::fprintf(stderr, "fedsched: %s\n", problem.what());
    return dynamic_cast<const InputError*>(&problem) != nullptr ? 2 : 1;
  }
}

std::string command_line(const Arguments& arguments) {
  std::string line = "fedsched";
  for (const std::string& argument : arguments) line += " " + shell_word(argument);
  return line;
}

}  // namespace fedsched
