// These tests resume each release's checkpoints, of training and of the policy service.
#include <csignal>

#include "tests/release/fixtures.hpp"

namespace fedsched {
namespace {

class CheckpointOfRelease : public Program, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override { unpack_fixture(scratch, GetParam(), "inputs"); }
};
INSTANTIATE_TEST_SUITE_P(Commit, CheckpointOfRelease, testing::ValuesIn(kReleases), release_name);

TEST_P(CheckpointOfRelease, ResumesTheTrainingOfEachMethod) {
  for (const std::string method : kFixtureMethods) {
    SCOPED_TRACE(method);
    unpack_fixture(scratch, GetParam(), method);
    const std::string curve = file(method + ".curve.csv");
    std::filesystem::remove(scratch.path(method + ".curve.csv"));
    const std::string flags(trim(file(method + ".train-flags")));
    const Outcome outcome = run(join({"fedsched train --resume --episodes 2 --out", method, flags}, " "));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("episode    2 of 2"), Not(HasSubstr("episode    1 of 2"))));
    EXPECT_THAT(file(method + ".curve.csv"), testing::StartsWith(curve + "2,"));
  }
}

TEST_P(CheckpointOfRelease, GivesThePolicyServiceItsWeightsAndItLearnsOn) {
  unpack_fixture(scratch, GetParam(), "service");
  const Model released = load_model(scratch.path("service.model"));
  const std::string endpoint = "ipc://" + scratch.path("socket");
  Launched service(scratch,
                   "fedsched serve-policy --checkpoint service.checkpoint --out m --listen " + endpoint);
  ASSERT_TRUE(eventually([&] { return service.err_so_far().find("Listening") != std::string::npos; }))
      << service.err_so_far();
  EXPECT_TRUE(load_model(scratch.path("m")).networks == released.networks);

  constexpr int kMostReplays = 100;
  for (int replay = 0; replay < kMostReplays && load_model(scratch.path("m")).networks == released.networks;
       ++replay) {
    succeed(
        "fedsched replay --workload jobs.csv --federation jobs.yaml --policy ppo --out o "
        "--service-deadline 30 --policy-service " +
        endpoint);
  }
  ::kill(service.id(), SIGTERM);
  EXPECT_EQ(service.wait().status, 0);
  EXPECT_FALSE(load_model(scratch.path("m")).networks == released.networks);
}

}  // namespace
}  // namespace fedsched
