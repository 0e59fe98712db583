// This file implements the child processes of a replay over ZeroMQ: one runs the global agent and the
// lock-step loop, and each of the others a simulated cluster. replay_wire.hpp describes the protocol.
#include <csignal>

#include "common/base/process.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/forecast/start_forecaster.hpp"
#include "experiments/replay/lock_step.hpp"
#include "experiments/replay/replay.hpp"
#include "experiments/replay/replay_wire.hpp"
#include "transport/zmq/socket.hpp"

namespace fedsched {
namespace {

ClusterId cluster_of(const std::string& peer) {
  return static_cast<ClusterId>(parse_count(peer, 0, kMaxClusters - 1));
}

class SocketLinks final : public ClusterLinks {
 public:
  SocketLinks(const std::string& endpoint, std::size_t clusters)
      : socket_(Socket::listen(endpoint)), unread_(clusters), replies_(clusters) {}

  std::vector<Hello> greet() override {
    std::vector<Hello> hellos;
    hellos.reserve(unread_.size());
    for (ClusterId cluster = 0; cluster < unread_.size(); ++cluster)
      hellos.push_back(decode<Hello>(next_from(cluster)));
    return hellos;
  }

  void send(ClusterId cluster, const Step& step) override {
    if (!socket_.send_to(std::to_string(cluster), encode(step)))
      throw ProtocolError("a local agent cannot be reached");
  }

  const StepReply& receive(ClusterId cluster) override {
    return replies_[cluster] = decode<StepReply>(next_from(cluster));
  }

 private:
  std::string next_from(ClusterId cluster) {
    while (unread_[cluster].empty()) {
      Incoming incoming = socket_.receive();
      unread_.at(cluster_of(incoming.peer)) = std::move(incoming.bytes);
    }
    return std::exchange(unread_[cluster], {});
  }

  Socket socket_;
  /// A cluster answers only when asked, so it has at most one message waiting.
  std::vector<std::string> unread_;
  std::vector<StepReply> replies_;
};

template <class Message>
Message fetch(Socket& supervisor) {
  supervisor.send(encode(Next{}));
  return decode<Message>(supervisor.receive().bytes);
}

template <class Item>
std::vector<Item> fetch_all(Socket& supervisor, std::size_t count) {
  std::vector<Item> items;
  while (items.size() < count)
    std::ranges::move(fetch<Batch<Item>>(supervisor).items, std::back_inserter(items));
  return items;
}

Policy policy_of(const Setup& setup) {
  Models models;
  for (const std::string& text : setup.models) {
    const auto model = std::make_shared<const Model>(decode_model(text, "the supervisor's model"));
    models[model->method] = model;
  }
  Policy policy = parse_policy(setup.policy, models);
  policy.service = setup.service;
  return policy;
}

void run_global(Socket& supervisor, const std::string& folder) {
  const auto setup = fetch<Setup>(supervisor);
  const Policy policy = policy_of(setup);
  SocketLinks links(global_endpoint(folder), setup.clusters);
  run_lock_step(fetch_all<JobPtr>(supervisor, setup.jobs),
                {policy.make_router(setup.seed, setup.clusters), policy.make_order(setup.seed),
                 policy.make_controller(setup.seed), setup.rules},
                links, [&](const ReplayLog& log) { supervisor.send(encode(log)); },
                {setup.message_delay, kNever, !setup.needs.outages.empty(), setup.needs.explain_at,
                 setup.needs.forecasts ? make_start_forecaster(policy, setup.seed) : nullptr});
  supervisor.send(encode(Done{}));
}

[[noreturn]] void run_local(Socket& supervisor, const std::string& folder, const std::string& peer) {
  const auto setup = fetch<Setup>(supervisor);
  const Policy policy = policy_of(setup);
  const Durations durations = fetch_all<std::vector<Time>>(supervisor, setup.jobs);
  const ClusterId id = cluster_of(peer);
  const std::shared_ptr<ScoreLink> service = policy.make_service_link();
  SimulatedCluster cluster(id, setup.cluster, policy.make_order(setup.seed),
                           policy.make_placer(setup.seed, id, setup.cluster.node_count()), durations,
                           setup.needs, service.get());
  Socket global = Socket::connect(global_endpoint(folder), peer);
  global.send(encode(cluster.hello()));
  for (;;) {
    cluster.step(decode<Step>(global.receive().bytes));
    global.send(encode(cluster.reply()));
  }
}

}  // namespace

void run_replay_agent(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4) throw InputError("only `fedsched replay --transport zmq` starts this command");
  const std::string& role = arguments[0];
  const std::string& peer = arguments[1];
  const std::string& folder = arguments[2];
  end_with_parent(static_cast<pid_t>(parse_count(arguments[3], 1, std::numeric_limits<pid_t>::max())));
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C reaches the whole group, and is the supervisor's to handle

  Socket supervisor = Socket::connect(supervisor_endpoint(folder), peer);
  try {
    if (role == "local") run_local(supervisor, folder, peer);
    run_global(supervisor, folder);
  } catch (const std::exception& problem) {
    supervisor.send(encode(Failure{problem.what(), dynamic_cast<const InputError*>(&problem) != nullptr}));
  }
  // Exiting would drop what is still queued. The supervisor ends this process once it has read it all.
  for (;;) supervisor.receive();
}

}  // namespace fedsched
