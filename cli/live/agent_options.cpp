#include "cli/live/agent_options.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>

#include "cli/interrupt.hpp"
#include "cli/options.hpp"
#include "common/base/process.hpp"
#include "common/parse/quantity.hpp"
#include "policy/live_policy.hpp"

namespace fedsched {

SerializedPolicy GlobalSettings::serialized_policy() const {
  const std::string name = with_controller(policy, controller);
  SerializedPolicy text = describe_policy(name, models, service);
  warn_of_unused_models({name}, models);
  return text;
}

std::vector<Option> global_options(GlobalSettings& target) {
  GlobalDaemonOptions& daemon = target.daemon;
  const auto set_lease = [&daemon](const std::string& text) {
    const Time lease = daemon.agent.lease = parse_time(text);
    if (lease < 2 * kSecond || lease > 86'400 * kSecond)
      throw InputError(quote(text) + " is not allowed; write a time from 2s to 1d");
  };
  std::vector<Option> options = {
      {"--policy", "POLICY", "A preset or ROUTE/ORDER/PLACE; see `fedsched policies` (default learned)",
       [&target](const std::string& text) { target.policy = text; }},
      controller_option(target.controller),
      {"--listen", "HOST:PORT",
       "For the API and the dashboard (default: a free port of 127.0.0.1). Beyond loopback it needs TLS",
       [&daemon](const std::string& text) { daemon.listen = HttpAddress::parse(text); }},
      path_option("--tls-certificate", "FILE", "The API's certificate chain, as PEM", daemon.tls.certificate),
      path_option("--tls-key", "FILE", "Its private key", daemon.tls.key),
      {"--agents", "ENDPOINT", "Where local agents on other hosts connect, such as tcp://0.0.0.0:7401",
       [&daemon](const std::string& text) { daemon.endpoints.push_back(text); }, Occurs::kRepeated},
      {"--lease", "TIME",
       "How long a cluster that is cut off may go on with jobs that have on_lost: requeue (default 30s)",
       set_lease},
      count_option("--max-queued", "Refuse jobs beyond so many queued ones (default 10000000)",
                   daemon.agent.limits.most, 1, 1'000'000'000)};
  std::ranges::move(service_options(target.service), std::back_inserter(options));
  return options;
}

std::vector<Option> local_options(LocalSettings& target) {
  LocalDaemonOptions& daemon = target.daemon;
  const auto set_executor = [&daemon](const std::string& text) {
    if (text != "process" && text != "emulated")
      throw InputError(unknown_word("executor", text, {"process", "emulated"}));
    daemon.executor = text == "process" ? ExecutorKind::kProcess : ExecutorKind::kEmulated;
  };
  return {{"--executor", "KIND",
           "process (default) runs commands, or pods in a Kubernetes cluster; emulated only lets time pass, "
           "for `fedsched play`",
           set_executor},
          {"--log-limit", "AMOUNT", "How much of each instance's output is kept (default 16Mi)",
           [&daemon](const std::string& text) { daemon.process.log_limit = parse_memory(text); }},
          {"--keep-logs", "TIME", "How long the output of ended jobs is kept (default 7d)",
           [&daemon](const std::string& text) { daemon.process.keep_logs = parse_time(text); }},
          {"--cgroup", "DIR",
           "The control group that enforces CPU and memory, or none (default: the agent's own, if it is "
           "delegated)",
           [&target](const std::string& text) { target.cgroup = text; }}};
}

bool become_agent() {
  catch_interrupts();
  // A write to a closed pipe or beyond a limit on file size then fails like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  raise_open_file_limit();
  const std::string parent = environment_variable(kParentVariable);
  if (parent.empty()) return false;
  end_with_parent(static_cast<pid_t>(to_number(parent).value_or(0)));
  ::unsetenv(kParentVariable);
  return true;
}

Resources host_capacity() {
  return {static_cast<std::int64_t>(available_cores()) * kCore,
          ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE), 0};
}

void warn_if_beyond_host(const Resources& declared) {
  const Resources host = host_capacity();
  if (declared.cpu <= host.cpu && declared.memory <= host.memory) return;
  fmt::print(stderr,
             "fedsched: warning: the nodes declare {} cores and {} GiB, and this machine has {} and {}; "
             "commands may slow down or run out of memory\n",
             format_milli(declared.cpu), declared.memory / kGibibyte, format_milli(host.cpu),
             host.memory / kGibibyte);
}

}  // namespace fedsched
