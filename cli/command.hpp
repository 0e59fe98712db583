// A CliCommand describes a command, its options and its subcommands as plain data, and `run_command` parses a
// command line against it. Only command.cpp includes CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace fedsched {

enum class Occurs : std::uint8_t { kOptional, kRequired, kRepeated };

/// An Option is a flag or a positional argument, with the function that stores its value.
struct Option {
  /// "--name", or a bare word for a positional argument.
  std::string name;
  /// What the help calls its value; empty for a switch, which is set with "true".
  std::string value;
  std::string help;
  /// An InputError from here is shown under the option's name.
  std::function<void(const std::string&)> set;
  Occurs occurs = Occurs::kOptional;
};

/// The whole command line, without the program's name.
using Arguments = std::vector<std::string>;

struct CliCommand {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  /// `run` is for when no subcommand is named.
  std::function<void(const Arguments&)> run;
  std::vector<CliCommand> subcommands;

  /// If set, this receives the arguments that follow `--`, unparsed.
  std::function<void(Arguments)> rest = {};

  void add(std::vector<Option> more);
};

/// Parses the arguments and runs the command that they name. Throws InputError for bad usage.
void run_command(const CliCommand& program, const Arguments& arguments);

/// Calls `body` and returns the exit status, having printed any error: 0 done, 2 bad usage or input, 1
/// otherwise.
int run_main(std::span<char* const> argv, const std::function<void(const Arguments&)>& body);

/// Returns the command line, quoted so that a shell would run it again.
std::string command_line(const Arguments& arguments);

}  // namespace fedsched
