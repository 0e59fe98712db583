#include "local/daemon/local_daemon.hpp"

#include <fstream>

#include "common/base/files.hpp"
#include "common/parse/federation_file.hpp"
#include "local/daemon/live_local_agent.hpp"
#include "local/executors/emulated.hpp"
#include "local/executors/kubernetes/executor.hpp"
#include "transport/zmq/secure_link.hpp"

namespace fedsched {
namespace {

/// The link reconnects when nothing has arrived for this long.
constexpr Time kReconnectAfter = 10 * kSecond;

/// So often the loop renews the time of the file `alive`, for a liveness probe.
constexpr Time kPulsePeriod = 5 * kSecond;

void touch(const std::filesystem::path& file) { const std::ofstream truncated(file); }

std::unique_ptr<Executor> executor_for(const Cluster& cluster, const std::filesystem::path& folder,
                                       const AgentClock& clock, const LocalDaemonOptions& options,
                                       const std::function<bool()>& should_stop) {
  if (options.executor == ExecutorKind::kProcess)
    return cluster.kubernetes
               ? kubernetes::make_executor(cluster, folder, clock, options.process, should_stop)
               : make_process_executor(cluster, folder, clock, options.process);
  if (cluster.kubernetes) throw InputError(describe_missing_nodes(cluster, "to emulate it"));
  return make_emulated_executor(cluster);
}

CallerKeys keys_for(const StateFolder& state, const std::string& cluster, const LocalDaemonOptions& options) {
  const KeyPair keys = keep_key_pair(state.secret_key(StateFolder::local_agent(cluster)));
  if (!options.global.empty()) return {keys, read_public_key(options.global_key)};
  // Whoever can write to the global agent's folder can allow a key anyway.
  write_file(state.allowed_key(cluster), keys.open + "\n");
  return {keys, keep_key_pair(state.secret_key("global")).open};
}

/// A policy service on another machine knows the cluster by the same keys as the global agent does.
LocalPartsMaker with_keys(const LocalPartsMaker& make_parts, const CallerKeys& keys) {
  return [make_parts, keys](const SerializedPolicy& policy, const Cluster& cluster) {
    LocalParts parts = make_parts(policy, cluster);
    if (parts.service && is_beyond_loopback(policy.service))
      parts.service = connect_to_service(policy.service, keys);
    return parts;
  };
}

}  // namespace

void run_local_daemon(const StateFolder& state, const Cluster& cluster, const LocalDaemonOptions& options,
                      const LocalPartsMaker& make_parts, const std::function<bool()>& should_stop) {
  constexpr int kMostFramesAtOnce = 256;
  state.create();
  const AgentLock lock(state, StateFolder::local_agent(cluster.name));
  const EventLog log(state.log(StateFolder::local_agent(cluster.name)));
  const std::filesystem::path folder = state.cluster(cluster.name);
  if (const std::error_code error = create_folders(folder))
    throw std::filesystem::filesystem_error("cannot create directories", folder, error);
  const AgentClock clock;
  const std::unique_ptr<Executor> executor = executor_for(cluster, folder, clock, options, should_stop);
  Database database(folder / "cluster.db", kClusterSchema);
  const CallerKeys keys = keys_for(state, cluster.name, options);
  const LocalPartsMaker make_keyed_parts = with_keys(make_parts, keys);
  LiveLocalAgent agent(clock.now(), cluster, database, *executor, make_keyed_parts, random_word());
  AgentCaller link(options.global.empty() ? state.own_endpoint() : options.global, keys.own, keys.listener);
  log.write({{LogEvent::Level::kInfo,
              "started",
              {{"cluster", cluster.name},
               {"executor", executor->name()},
               {"cgroup", options.process.cgroup.string()}}}});

  Time heard = clock.now();
  Time next_pulse = 0;
  for (bool warned = false; !should_stop();) {
    if (clock.now() >= next_pulse) {
      next_pulse = clock.now() + kPulsePeriod;
      touch(folder / "alive");
    }
    for (const Frame& frame : agent.decide_and_commit(clock.now())) link.send(encode_frame(frame));
    log.write(std::exchange(agent.events(), {}));
    link.wait(agent.wake_time() - clock.now(), executor->descriptor());
    for (int count = 0; count < kMostFramesAtOnce; ++count) {
      const std::optional<std::string> bytes = link.receive();
      if (!bytes) break;
      agent.receive(heard = clock.now(), decode_frame(*bytes));
      warned = false;
    }
    if (clock.now() < heard + kReconnectAfter) continue;
    if (!std::exchange(warned, true))
      log.write({{LogEvent::Level::kWarning,
                  "global_silent",
                  {{"cluster", cluster.name},
                   {"advice",
                    "check that the global agent runs, its endpoint and key, and that it allows this "
                    "cluster's key"}}}});
    link.reconnect();
    heard = clock.now();
  }
  log.write({{LogEvent::Level::kInfo, "stopped", {}}});
}

}  // namespace fedsched
