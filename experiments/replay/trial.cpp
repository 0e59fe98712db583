#include "experiments/replay/trial.hpp"

#include "experiments/replay/as_ran.hpp"
#include "experiments/replay/packing.hpp"
#include "experiments/replay/replay.hpp"

namespace fedsched {

Transport parse_transport(std::string_view name) {
  if (name == "inproc") return Transport::kInProcess;
  if (name == "zmq") return Transport::kZmq;
  throw InputError(unknown_word("transport", name, {"inproc", "zmq"}));
}

std::string name_of(Transport transport) { return transport == Transport::kZmq ? "zmq" : "inproc"; }

Trial run_trial(const Case& input, const Policy& policy, std::uint64_t seed, const TrialOptions& options) {
  if (input.pack > 0) {
    Trial trial{seed, {}, std::nullopt};
    trial.metrics.packing = run_packing(input, policy, seed, options.observer);
    return trial;
  }
  ReplayInput replay = make_replay_input(input, seed);
  replay.needs.node_samples = options.node_balance || replay.needs.rates;
  replay.needs.placement_samples = options.placement_samples;
  replay.needs.explain_at = options.explain_at;
  replay.needs.forecasts = options.forecasts;

  const Federation nodes = policy.is_as_ran() ? as_one_node(input.federation) : input.federation;
  MetricsRecorder recorder(input.workload, nodes);
  std::optional<BalanceCurve> balance;
  if (options.balance) balance.emplace(nodes);
  std::optional<NodeBalanceMeter> node_balance;
  if (replay.needs.node_samples) node_balance.emplace(nodes);
  std::optional<HistoryRecorder> history;
  if (options.keep_history) history.emplace(input.workload, nodes);
  const LogSink sink = [&](const ReplayLog& log) {
    recorder.add(log);
    if (balance) balance->add(log);
    if (node_balance) node_balance->add(log);
    if (history) history->add(log);
    if (options.observer) options.observer(log);
  };
  if (policy.is_as_ran()) {
    log_as_ran(input, replay, sink);
  } else if (options.transport == Transport::kZmq) {
    replay_over_zmq(replay, policy, seed, options.program, sink);
  } else {
    replay_in_process(replay, parts_of(policy, seed), sink);
  }

  Trial trial{seed, recorder.metrics(), std::nullopt};
  if (balance)
    trial.metrics.balance =
        balance->mean(replay.jobs.front()->submit, busy_until(input.workload, input.federation));
  if (node_balance) trial.metrics.node_balance = node_balance->mean(trial.metrics.makespan);
  if (policy.is_as_ran()) {
    // Its one node stands for all of them.
    trial.metrics.nodes.node_hours *= static_cast<double>(input.federation.node_count());
    for (ClusterFigures& all : trial.metrics.clusters) all.node_hours = trial.metrics.nodes.node_hours;
    trial.metrics.knows_cost = !input.federation.has_elastic_nodes();
    replay.jobs.clear();  // its scheduler saw other estimates than ours
  }
  if (history) trial.history = history->history(recorder.spans(), replay.jobs);
  return trial;
}

}  // namespace fedsched
