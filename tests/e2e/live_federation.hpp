#pragma once

#include <list>

#include "tests/e2e/program.hpp"

namespace fedsched {

/// A federation that `fedsched up` runs on loopback, with the state folder `s`. Its jobs and agents end with
/// the test.
class LiveFederation : public Program {
 protected:
  static constexpr const char* kTwoClusters =
      "clusters: [{name: east, nodes: [{cpu: 4, memory: 1Gi, gpu: 2}]}, {name: west, nodes: [{cpu: 4, "
      "memory: 1Gi, gpu: 2}]}]\n";

  void up(const std::string& flags = "", const std::string& federation = kTwoClusters);
  /// Stops `up` with this signal.
  Outcome down(int signal);
  /// Runs until the test ends.
  Launched& launch(const std::string& command);
  void TearDown() override;

  /// `command` is a client's, without `fedsched` and `--state`.
  Outcome client(const std::string& command);
  std::string ask(const std::string& command);
  /// Returns the id.
  std::string submit(const std::string& arguments) { return std::string(trim(ask("submit " + arguments))); }
  /// Of a job in `status --json`, as text.
  std::string field(const std::string& id, const std::string& name);
  /// Waits for a file that a command or an agent writes, and returns its first line.
  std::string await_line(const std::string& name);
  pid_t await_pid(const std::string& name) { return std::stoi(await_line(name)); }
  /// `kill -9`, and waits until the process has gone.
  void kill_hard(const std::string& pid_file);
  std::string url() { return await_line("s/server"); }

  /// A command that writes its process id to NAME.pid and then waits until there is a file NAME.go.
  static std::string held_command(const std::string& name, const std::string& then = "true");

  /// The `fedsched` that `up` and `client` run.
  std::string program = "fedsched";
  std::unique_ptr<Launched> federation;

 private:
  std::list<Launched> others_;
};

}  // namespace fedsched
