#include "experiments/replay/trial.hpp"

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

  MetricsRecorder recorder(input.workload, input.federation);
  std::optional<BalanceCurve> balance;
  if (options.balance) balance.emplace(input.federation);
  std::optional<NodeBalanceMeter> node_balance;
  if (replay.needs.node_samples) node_balance.emplace(input.federation);
  std::optional<HistoryRecorder> history;
  if (options.keep_history) history.emplace(input.workload, input.federation);
  const LogSink sink = [&](const ReplayLog& log) {
    recorder.add(log);
    if (balance) balance->add(log);
    if (node_balance) node_balance->add(log);
    if (history) history->add(log);
    if (options.observer) options.observer(log);
  };
  if (options.transport == Transport::kZmq) {
    replay_over_zmq(replay, policy, seed, options.program, sink);
  } else {
    replay_in_process(replay, parts_of(policy, seed), sink);
  }

  Trial trial{seed, recorder.metrics(), std::nullopt};
  if (balance)
    trial.metrics.balance =
        balance->mean(replay.jobs.front()->submit, busy_until(input.workload, input.federation));
  if (node_balance) trial.metrics.node_balance = node_balance->mean(trial.metrics.makespan);
  if (history) trial.history = history->history(recorder.spans());
  return trial;
}

}  // namespace fedsched
