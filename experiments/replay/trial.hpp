// A Trial is one replay, of one policy on one case with one seed, reduced to its metrics. Comparisons are
// made of trials.
#pragma once

#include <functional>
#include <optional>

#include "experiments/metrics/history.hpp"
#include "experiments/replay/case.hpp"
#include "policy/policy.hpp"

namespace fedsched {

enum class Transport : std::uint8_t { kInProcess, kZmq };

/// Parses "inproc" or "zmq". Throws InputError.
Transport parse_transport(std::string_view name);
std::string name_of(Transport transport);

struct TrialOptions {
  Transport transport = Transport::kInProcess;
  /// For kZmq: the fedsched executable to start the agents from.
  std::filesystem::path program;
  bool keep_history = true;
  /// An extra receiver of the log. It may throw to end the trial.
  LogSink observer;
  /// These switch on measurements that cost time.
  bool balance = false;
  bool node_balance = false;
  bool placement_samples = false;
  /// When to log why jobs wait, ascending.
  std::vector<Time> explain_at = {};
  bool forecasts = false;
};

/// What one policy did on one case with one seed.
struct Trial {
  std::uint64_t seed = 0;
  Metrics metrics;
  std::optional<History> history;
};

Trial run_trial(const Case& input, const Policy& policy, std::uint64_t seed, const TrialOptions& options);

}  // namespace fedsched
