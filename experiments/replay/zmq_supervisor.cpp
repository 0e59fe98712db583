// This file implements `replay_over_zmq`, the supervisor: the user's own process, which starts the agents,
// sends them their input, watches them and collects the log. replay_wire.hpp describes the protocol.
#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "common/base/process.hpp"
#include "experiments/replay/replay.hpp"
#include "experiments/replay/replay_wire.hpp"
#include "transport/zmq/socket.hpp"

namespace fedsched {
namespace {

constexpr std::chrono::milliseconds kPollInterval(50);
constexpr std::size_t kBatchTasks = 20'000;

struct Agent {
  Agent(std::string who, const std::filesystem::path& program, std::vector<std::string> arguments)
      : title(std::move(who)), process(program, std::move(arguments)) {}

  std::string title;
  ChildProcess process;
  std::optional<ClusterId> cluster;
  bool has_setup = false;
  std::size_t jobs_sent = 0;
};

class Supervisor {
 public:
  Supervisor(const ReplayInput& input, const Policy& policy, std::uint64_t seed,
             const std::filesystem::path& program)
      : input_(input),
        setup_{policy.parts(),
               {},
               seed,
               input.federation.clusters.size(),
               input.jobs.size(),
               input.message_delay,
               {},
               input.needs,
               policy.service,
               input.federation.rules},
        folder_(std::make_unique<TemporaryFolder>()),
        socket_(Socket::listen(supervisor_endpoint(folder_->path()))) {
    for (const auto& [name, model] : policy.models) setup_.models.push_back(encode_model(*model));
    const auto start = [&](const std::string& role, const std::string& peer,
                           const std::string& title) -> Agent& {
      std::vector<std::string> arguments = {std::string(kAgentCommand), role, peer, folder_->path(),
                                            std::to_string(::getpid())};
      return agents_.try_emplace(peer, title, program, std::move(arguments)).first->second;
    };
    start("global", kGlobalPeer, "the global agent");
    for (ClusterId id = 0; id < setup_.clusters; ++id) {
      start("local", std::to_string(id),
            "the local agent of cluster " + quote(input.federation.clusters[id].name))
          .cluster = id;
    }
  }

  void run(const LogSink& sink) {
    for (;;) {
      const std::optional<Incoming> incoming = socket_.receive(kPollInterval);
      if (!incoming) {
        sink({});
        check_agents();
        continue;
      }
      Agent& agent = agents_.at(incoming->peer);
      const auto message = decode_one_of<Next, ReplayLog, Done, Failure>(incoming->bytes);
      if (std::holds_alternative<Done>(message)) return;
      if (const auto* failure = std::get_if<Failure>(&message)) fail(agent, *failure);
      if (const auto* log = std::get_if<ReplayLog>(&message)) {
        // All are connected, so the sockets' folder can go: not even a killed supervisor then leaves it.
        folder_.reset();
        sink(*log);
        check_agents();
      } else if (!socket_.send_to(incoming->peer, next_for(agent))) {
        fail(agent, {"it cannot be reached", false});
      }
    }
  }

 private:
  std::string next_for(Agent& agent) const {
    if (!std::exchange(agent.has_setup, true)) {
      Setup setup = setup_;
      if (agent.cluster) setup.cluster = input_.federation.clusters[*agent.cluster];
      return encode(setup);
    }
    return agent.cluster ? next_batch(input_.durations, agent) : next_batch(input_.jobs, agent);
  }

  template <class Item>
  std::string next_batch(const std::vector<Item>& items, Agent& agent) const {
    Batch<Item> batch;
    for (std::size_t tasks = 0; agent.jobs_sent < items.size() && tasks < kBatchTasks; ++agent.jobs_sent) {
      tasks += input_.durations[agent.jobs_sent].size();
      batch.items.push_back(items[agent.jobs_sent]);
    }
    return encode(batch);
  }

  void check_agents() {
    for (auto& [peer, agent] : agents_) {
      if (const std::optional<std::string> ending = agent.process.ending()) {
        throw std::runtime_error(fmt::format("{} (process {}) {}, so the replay has stopped", agent.title,
                                             agent.process.id(), *ending));
      }
    }
  }

  [[noreturn]] void fail(const Agent& agent, const Failure& failure) {
    if (failure.bad_input) throw InputError(failure.message);
    // An agent often fails because another has just died, and that death is the better explanation.
    std::this_thread::sleep_for(kPollInterval);
    check_agents();
    throw std::runtime_error(
        fmt::format("{} failed, so the replay has stopped: {}", agent.title, failure.message));
  }

  const ReplayInput& input_;
  Setup setup_;
  std::unique_ptr<TemporaryFolder> folder_;
  Socket socket_;
  /// By peer name.
  std::map<std::string, Agent> agents_;
};

}  // namespace

void replay_over_zmq(const ReplayInput& input, const Policy& policy, std::uint64_t seed,
                     const std::filesystem::path& program, const LogSink& sink) {
  Supervisor(input, policy, seed, program).run(sink);
}

}  // namespace fedsched
