#include "tests/e2e/program.hpp"

#include <unistd.h>

#include <fstream>
#include <thread>

namespace fedsched {
namespace {

std::string first_line(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

std::filesystem::path program_folder() {
  const std::filesystem::path named = environment_variable("FEDSCHED_PROGRAM");
  return (named.empty() ? own_executable() : std::filesystem::absolute(named)).parent_path();
}

std::string script(const Scratch& scratch, const std::string& streams, const std::string& command) {
  return "cd " + shell_word(scratch.path(".")) + " && PATH=" + shell_word(program_folder().string()) +
         ":$PATH && exec >" + shell_word(streams + "/out") + " 2>" + shell_word(streams + "/err") +
         " && exec " + command;
}

}  // namespace

Launched::Launched(const Scratch& scratch, const std::string& command)
    : process_("/bin/sh", {"-c", script(scratch, streams_.path(), command)}) {}

std::vector<pid_t> Launched::children() const {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string stat = first_line(entry.path() / "stat");
    if (!to_number(entry.path().filename().string()) || stat.empty()) continue;
    if (split(stat.substr(stat.rfind(')') + 1), " ").at(1) == std::to_string(id()))
      found.push_back(std::stoi(stat));
  }
  return found;
}

std::string Launched::err_so_far() const {
  return std::filesystem::exists(streams_.path() / "err") ? read_file(streams_.path() / "err") : "";
}

Outcome Launched::wait() {
  if (!eventually([&] { return process_.ending().has_value(); })) return {-1, "", "it did not end"};
  const std::string ending = process_.ending().value_or("");
  return {ending.starts_with("exited") ? std::stoi(split(ending, " ").back()) : -1,
          read_file(streams_.path() / "out"), err_so_far()};
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 24'000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

bool is_running(pid_t process) {
  const std::string stat = first_line("/proc/" + std::to_string(process) + "/stat");
  return !stat.empty() && stat.find(") Z ") == std::string::npos;
}

std::string browser_command(const std::string& arguments) {
  return std::string("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync ") +
         "--disable-background-networking --disable-component-update --user-data-dir=profile " +
         (::geteuid() == 0 ? "--no-sandbox " : "") + "--enable-logging=stderr --dump-dom " + arguments;
}

std::string Program::succeed(const std::string& command) {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("fell back to a heuristic"))) << command;
  return outcome.out;
}

}  // namespace fedsched
