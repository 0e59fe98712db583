// A replay runs the real agents on a workload against a virtual clock, either in this process or as child
// processes over ZeroMQ. For one input, policy and seed, both ways give the same log.
#pragma once

#include <filesystem>
#include <functional>

#include "experiments/replay/case.hpp"
#include "experiments/replay/simulated_cluster.hpp"
#include "policy/policy.hpp"

namespace fedsched {

/// A ReplayInput is a Case made concrete for one seed, with the jobs' estimates apart from their true
/// durations.
struct ReplayInput {
  /// In the order of their submission, with each job's id equal to its position.
  std::vector<JobPtr> jobs;
  Durations durations;
  Federation federation;
  Time message_delay = 0;
  ReplayNeeds needs;
};

/// Leaves the nodes only the named resources that some task asks for, since the others would only cost time,
/// and gives ample storage to those that state none.
Federation as_needed_by(const Workload& workload, Federation federation);

ReplayInput make_replay_input(const Case& input, std::uint64_t seed);

/// Returns, without a replay, the jobs that the federation can never run, and why.
std::map<JobId, std::string> refusals_of(const ReplayInput& input);

/// PolicyParts are the factories of the agents' policy parts. A trainer replaces one with its own.
struct PolicyParts {
  std::function<std::unique_ptr<Router>(std::size_t clusters)> router;
  std::function<std::unique_ptr<Order>()> order;
  std::function<std::unique_ptr<Placer>(ClusterId, std::size_t nodes)> placer;
  /// These two factories may return null.
  std::function<std::unique_ptr<Controller>()> controller;
  std::function<std::shared_ptr<ScoreLink>()> service;
  StartForecaster forecaster = {};
};

PolicyParts parts_of(const Policy& policy, std::uint64_t seed);

/// Ends early if the clock would pass `cut`. For `on_moment`, see LockStepOptions.
void replay_in_process(const ReplayInput& input, const PolicyParts& parts, const LogSink& sink,
                       Time cut = kNever, const std::function<void(Time)>& on_moment = {});

/// Runs the global agent and each local agent as a child process of `program`, a fedsched executable. If a
/// child dies, this throws. No child outlives the call or the calling process. While nothing arrives, the
/// sink gets empty chunks, so it can always end the replay.
void replay_over_zmq(const ReplayInput& input, const Policy& policy, std::uint64_t seed,
                     const std::filesystem::path& program, const LogSink& sink);

/// The hidden command under which `replay_over_zmq` starts its children.
inline constexpr std::string_view kAgentCommand = "replay-agent";
/// The main function of such a child, given the arguments after the command.
[[noreturn]] void run_replay_agent(const std::vector<std::string>& arguments);

}  // namespace fedsched
