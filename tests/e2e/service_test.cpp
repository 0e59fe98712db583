// These tests run the policy service as a real process, and check that agents outlive its failures.
#include <csignal>
#include <future>
#include <thread>

#include "experiments/replay/replay.hpp"
#include "learning/algorithms/initial_network.hpp"
#include "learning/training/checkpoint.hpp"
#include "tests/e2e/program.hpp"
#include "tests/learning/saved_form.hpp"
#include "tests/support/referee.hpp"
#include "transport/codec/service_wire.hpp"
#include "transport/zmq/socket.hpp"

namespace fedsched {
namespace {

class Service : public Program {
 protected:
  void start(const std::string& more = "") {
    process = std::make_unique<Launched>(
        scratch, "fedsched serve-policy --checkpoint c --out m --listen " + endpoint + more);
    ASSERT_TRUE(eventually([&] { return process->err_so_far().find("Listening") != std::string::npos; }));
  }

  Outcome stop(int signal) {
    ::kill(process->id(), signal);
    return process->wait();
  }

  /// Calls `before(n)` ahead of the n-th question, and checks that no job is lost. Returns the sources of the
  /// decisions, with each stretch of one source as one entry.
  std::vector<ScoreSource> replay(Time deadline, const std::function<void(int)>& before = [](int) {}) {
    struct Spy final : ScoreLink {
      std::optional<std::vector<float>> ask(const ScoreQuery& query) override {
        call(++asked);
        return inner->ask(query);
      }
      std::shared_ptr<ScoreLink> inner;
      std::function<void(int)> call;
      int asked = 0;
    };
    Policy policy = parse_policy("ppo");
    policy.service = {endpoint, deadline};
    auto spy = std::make_shared<Spy>();
    spy->inner = policy.make_service_link();
    spy->call = before;
    PolicyParts parts = parts_of(policy, 1);
    parts.service = [&] { return spy; };

    Case input{"", {}, {{{"c", {{"n", 4, amount(4, 8)}}}}}, false, Estimates::kExact};
    for (JobId id = 0; id < jobs; ++id) {
      TraceJob& entry =
          input.workload.jobs.emplace_back(TraceJob{*job(id, {task(amount(1, 1))}), {99 * kSecond}});
      entry.job.submit = static_cast<Time>(id) * 40 * kSecond;
    }
    ReplayInput replayed = make_replay_input(input, 1);
    replayed.needs.placement_samples = true;
    ReplayLog whole;
    std::vector<ScoreSource> sources;
    replay_in_process(replayed, parts, [&](const ReplayLog& log) {
      std::ranges::copy(log.runs, std::back_inserter(whole.runs));
      for (const PlacementSample& sample : log.extra.placements)
        sources.push_back(static_cast<ScoreSource>(sample.note.source));
      counts = log.counts;
    });
    EXPECT_EQ(broken_rule(input, whole), "");
    std::erase(sources, ScoreSource::kSkipped);
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    return sources;
  }

  /// Long enough for a busy machine.
  static constexpr Time kPatient = 30 * kSecond;
  std::string endpoint = "ipc://" + scratch.path("service");
  std::unique_ptr<Launched> process;
  Counts counts;
  JobId jobs = 600;
};

TEST_F(Service, WhenAbsentLeavesTheScheduleOfWeighted) {
  succeed("fedsched trace generate --family gpu-stream --out w.csv --federation-out f.yaml");
  const std::string replay = "fedsched replay --workload w.csv --federation f.yaml ";
  succeed(replay + "--policy least-load/fifo/weighted --out w");
  for (const char* transport : {"inproc", "zmq"}) {
    const Outcome outcome = run(replay + "--policy ppo --log-decisions --out p --policy-service " + endpoint +
                                " --transport " + transport);
    EXPECT_THAT(outcome.err, HasSubstr("the policy service answered 0 times, was unreachable"));
    EXPECT_TRUE(file("p/schedule.csv") == file("w/schedule.csv"));
    EXPECT_THAT(file("p/decisions.csv"), HasSubstr(",weighted: unreachable,"));
  }
}

TEST_F(Service, LearnsOnlineSavesAndGoesOnFromItsCheckpoint) {
  start();
  const std::string cold = file("m");
  EXPECT_THAT(replay(kPatient), ElementsAre(ScoreSource::kService));
  ASSERT_TRUE(eventually([&] { return process->err_so_far().find("lesson 1 ") != std::string::npos; }));
  EXPECT_EQ(stop(SIGTERM).status, 0);
  const Model learned = load_model(scratch.path("m"));
  EXPECT_FALSE(learned.networks == decode_model(cold, "m").networks);
  start();
  EXPECT_THAT(stop(SIGINT).err, HasSubstr("with the weights of c"));
  EXPECT_TRUE(load_model(scratch.path("m")).networks == learned.networks);
}

TEST_F(Service, WhenKilledIsReplacedByWeightedUntilItIsRestarted) {
  start();
  const std::vector<ScoreSource> sources = replay(kSecond, [&](int question) {
    if (question == 300) stop(SIGKILL);
    if (question == 310) start();
    if (question > 310 && question < 330)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));  // to reconnect
  });
  EXPECT_EQ(sources.front(), ScoreSource::kService);
  EXPECT_THAT(sources, testing::Contains(ScoreSource::kUnreachable));
  EXPECT_EQ(sources.back(), ScoreSource::kService);
  EXPECT_GE(counts[Count::kServiceUnreachable], 10);
}

TEST_F(Service, WhenSlowCostsADeadlineAndItsLateAnswersAreIgnored) {
  start();
  const std::vector<ScoreSource> sources = replay(kSecond, [&](int question) {
    if (question == 5 || question == 7) ::kill(process->id(), question == 5 ? SIGSTOP : SIGCONT);
  });
  EXPECT_THAT(sources, testing::Contains(ScoreSource::kUnreachable));
  EXPECT_EQ(sources.back(), ScoreSource::kService);
  EXPECT_EQ(counts[Count::kServiceErrors], 0);
}

TEST_F(Service, WhoseNetworkOverflowsAnswersNanWhichCountsAsAnError) {
  // Finite weights, so that it loads, which give infinity minus infinity.
  Random random(1);
  const Network critic = initial_network({9, 32, 32, 1}, 1, random);
  Network actor = critic;
  std::ranges::fill(actor.layers[0].biases, 3e38F);
  const std::string weights = pack(std::vector{saved_form(actor), saved_form(critic)});
  save_checkpoint({0, 0, {}, encode_model({"ppo", {{"actor", actor}}, {}, ""}), 0, weights},
                  scratch.path("broken"));
  start(" --from broken");
  jobs = 200;  // too few for an update, after which it would stop as diverged
  EXPECT_THAT(replay(kPatient), ElementsAre(ScoreSource::kError));
  EXPECT_EQ(counts[Count::kServiceUnreachable], 0);
}

TEST_F(Service, AnyOtherWrongAnswerCountsAsAnErrorToo) {
  Socket fake = Socket::listen(endpoint);
  std::atomic<bool> done = false;
  auto serving = std::async(std::launch::async, [&] {
    while (!done) {
      const std::optional<Incoming> incoming = fake.receive(std::chrono::milliseconds(10));
      if (!incoming) continue;
      const auto request = decode<ScoreRequest>(incoming->bytes);
      const std::size_t nodes = request.query.features.size() / 9;
      const std::vector<std::string> replies = {
          encode(ScoreAnswer{request.id, std::vector(nodes, std::nanf(""))}),
          encode(ScoreAnswer{request.id, std::vector(nodes, 7.0F)}),
          encode(ScoreAnswer{request.id, std::vector(nodes + 1, 0.5F)}), encode(ServiceRefusal{"no"}),
          "junk"};
      EXPECT_TRUE(fake.send_to(incoming->peer, replies[request.id % replies.size()]));
    }
  });
  EXPECT_THAT(replay(kPatient), ElementsAre(ScoreSource::kError));
  EXPECT_EQ(counts[Count::kServiceUnreachable], 0);
  done = true;
  serving.get();
}

TEST_F(Service, RefusesAMalformedRequestAndGoesOn) {
  start();
  Socket agent = Socket::connect(endpoint, "agent");
  for (const std::string& request :
       {std::string("junk"), encode(ScoreRequest{1, {{1, 2}, 0, {}}}),
        encode(ScoreRequest{2, {std::vector<float>(9), 0, {{std::vector<float>(9), {0}, 5, 0}}}})}) {
    agent.send(request);
    EXPECT_THAT(decode<ServiceRefusal>(agent.receive().bytes).message, Not(IsEmpty()));
  }
  agent.send(encode(ScoreRequest{3, {std::vector<float>(18), 0, {}}}));
  EXPECT_EQ(decode<ScoreAnswer>(agent.receive().bytes).scores.size(), 2);
}

TEST_F(Service, StartsFromATrainingsCheckpointButNeverOverwritesIt) {
  succeed("fedsched trace generate --jobs 60 --max-instances 40 --out g.csv");
  succeed("fedsched train --policy ppo --workload g.csv --episodes 1 --out p");
  EXPECT_THAT(run("fedsched serve-policy --checkpoint p.checkpoint --listen " + endpoint).err,
              HasSubstr("pass it as --from"));
  start(" --from p.checkpoint");
  EXPECT_THAT(process->err_so_far(), HasSubstr("the weights of p.checkpoint"));
}

TEST_F(Service, RecordsItsFeatureSetAndRefusesACheckpointWithAnUnknownOne) {
  start();
  stop(SIGTERM);
  Checkpoint checkpoint = load_checkpoint(scratch.path("c"));
  Model model = decode_model(checkpoint.best_model, "c");
  EXPECT_THAT(model.feature_sets, ElementsAre(testing::Pair("actor", "ppo-actor-v1")));
  model.feature_sets["actor"] = "from-the-future";
  checkpoint.best_model = encode_model(model);
  save_checkpoint(checkpoint, scratch.path("c"));
  for (const char* flags : {" --checkpoint c", " --checkpoint other --from c"}) {
    const Outcome outcome = run("fedsched serve-policy --listen " + endpoint + flags);
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err,
                HasSubstr("c: the network 'actor' was trained on the feature set 'from-the-future'"));
  }
}

}  // namespace
}  // namespace fedsched
