// Drives the built program as a user would.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/base/files.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

/// Launched runs a shell command in the scratch folder. There, `fedsched` is the program that
/// FEDSCHED_PROGRAM names, or else the one beside this test.
class Launched {
 public:
  /// The command becomes the process, so `id` is its own.
  Launched(const Scratch& scratch, const std::string& command);

  [[nodiscard]] pid_t id() const { return process_.id(); }
  [[nodiscard]] std::vector<pid_t> children() const;
  [[nodiscard]] std::string err_so_far() const;
  /// The status is -1 after a signal.
  Outcome wait();

 private:
  TemporaryFolder streams_;
  ChildProcess process_;
};

/// Whether the condition comes true within two minutes.
bool eventually(const std::function<bool()>& condition);
/// False for a zombie too.
bool is_running(pid_t process);

/// Chromium, without a network of its own. It prints the page as its scripts have left it, and their
/// complaints.
std::string browser_command(const std::string& arguments);

class Program : public testing::Test {
 protected:
  Outcome run(const std::string& command) { return Launched(scratch, command).wait(); }
  /// Returns its standard output. The test fails if the command does, or if a model fell back to a heuristic.
  std::string succeed(const std::string& command);
  std::string file(const std::string& name) { return read_file(scratch.path(name)); }

  Scratch scratch;
};

}  // namespace fedsched
