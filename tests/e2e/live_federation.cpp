#include "tests/e2e/live_federation.hpp"

#include <nlohmann/json.hpp>

#include <csignal>

#include "local/executors/process/proc.hpp"

namespace fedsched {

void LiveFederation::up(const std::string& flags, const std::string& federation_text) {
  scratch.write("f.yaml", federation_text);
  std::filesystem::remove(scratch.path("s/ready"));
  federation = std::make_unique<Launched>(scratch, program + " up --state s --federation f.yaml " + flags);
  eventually(
      [&] { return std::filesystem::exists(scratch.path("s/ready")) || !is_running(federation->id()); });
  if (!is_running(federation->id()))
    throw std::runtime_error("it did not come up: " + federation->err_so_far());
}

Outcome LiveFederation::down(int signal) {
  ::kill(federation->id(), signal);
  return std::exchange(federation, nullptr)->wait();
}

Launched& LiveFederation::launch(const std::string& command) {
  return others_.emplace_back(scratch, command);
}

void LiveFederation::TearDown() {
  if (federation) down(SIGTERM);
  others_.clear();
  // A supervisor ends its command when its pipe says so.
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           scratch.path("."), std::filesystem::directory_options::skip_permission_denied)) {
    if (entry.path().extension() == ".ctl")
      run("timeout 0.2 sh -c " + shell_word("echo >" + shell_word(entry.path().string())));
  }
}

Outcome LiveFederation::client(const std::string& command) {
  const bool has_subcommand = command.starts_with("cluster ") || command.starts_with("token ");
  const std::size_t end =
      std::min(command.find(' ', has_subcommand ? command.find(' ') + 1 : 0), command.size());
  return run(program + " " + command.substr(0, end) + " --state s" + command.substr(end));
}

std::string LiveFederation::ask(const std::string& command) {
  const Outcome outcome = client(command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.out << outcome.err;
  return outcome.out;
}

std::string LiveFederation::field(const std::string& id, const std::string& name) {
  const nlohmann::json value = nlohmann::json::parse(ask("status --json " + id)).at("jobs").at(0).at(name);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string LiveFederation::await_line(const std::string& name) {
  std::string text;
  if (!eventually([&] { return (text = read_small(scratch.path(name))).find('\n') != std::string::npos; }))
    throw std::runtime_error(name + " never came");
  return text.substr(0, text.find('\n'));
}

void LiveFederation::kill_hard(const std::string& pid_file) {
  pid_t process = 0;
  ASSERT_TRUE(eventually([&] { return is_running(process = await_pid(pid_file)); })) << pid_file;
  ::kill(process, SIGKILL);
  ASSERT_TRUE(eventually([&] { return !is_running(process); }));
}

std::string LiveFederation::held_command(const std::string& name, const std::string& then) {
  return " -- sh -c " +
         shell_word("echo $$ >>" + name + ".pid; until [ -e " + name + ".go ]; do sleep 0.02; done; " + then);
}

}  // namespace fedsched
