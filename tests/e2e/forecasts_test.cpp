// These tests ask the program when jobs will start, in a replay and live.
#include <nlohmann/json.hpp>

#include <csignal>

#include "tests/e2e/live_federation.hpp"

namespace fedsched {
namespace {

TEST_F(Program, BothTransportsGiveTheSameForecastsAndUnkindSchedules) {
  succeed("fedsched trace generate --family stream --out w.csv");
  const std::string command =
      "fedsched replay --workload w.csv --clusters 2 --jobs 40 --max-instances 200 --at-once "
      "--estimate-noise 1.5 --instance-spread 0.5 --start-delay 3s";
  EXPECT_THAT(succeed(command + " --forecasts --out a"),
              AllOf(HasSubstr("Left out"), HasSubstr("started by their bound")));
  succeed(command + " --forecasts --out b --transport zmq");
  succeed("diff --exclude=report.html --exclude=summary.json a b");
  EXPECT_THAT(file("a/forecasts.csv"), testing::StartsWith("job,start_p50,start_p90\nsynthetic-"));
  EXPECT_EQ(split(trim(file("a/forecasts.csv")), "\n").size(), 41);
  succeed(command + " --out a");
  EXPECT_FALSE(std::filesystem::exists(scratch.path("a/forecasts.csv")));
}

using LiveForecasts = LiveFederation;

TEST_F(LiveForecasts, AWaitingJobHasALikelyStartAndABound) {
  up("", "clusters: [{name: east, nodes: [{cpu: 4}]}]");
  const std::string first = submit("--cpu 4 --estimate 2h" + held_command("first"));
  await_pid("first.pid");
  ASSERT_TRUE(eventually([&] { return field(first, "state").find("running") != std::string::npos; }));
  const std::string second = submit("--cpu 4 --estimate 1h -- true");
  const double likely = std::stod(field(second, "start_p50"));
  EXPECT_NEAR(likely, std::stod(field(first, "started")) + 7200, 60);
  EXPECT_GT(std::stod(field(second, "start_p90")), likely);
  EXPECT_EQ(field(first, "start_p50"), "null");
  EXPECT_THAT(ask("explain " + second), HasSubstr("It starts likely in "));
  EXPECT_THAT(ask("status " + second), HasSubstr("at 90% within"));
}

TEST_F(LiveForecasts, WhatThePredictorHasLearnedSurvivesARestart) {
  const std::string clusters = "clusters: [{name: east, nodes: [{cpu: 4}]}]";
  up("", clusters);
  for (int i = 0; i < 3; ++i) ask("wait " + submit("--name quick -- true"));
  down(SIGTERM);
  up("", clusters);
  const std::string id = submit("--name quick" + held_command("held"));
  const nlohmann::json explanation = nlohmann::json::parse(ask("explain --json " + id));
  EXPECT_LT(explanation.at("tasks").at(0).at("estimate").get<double>(), to_seconds(kDefaultEstimate) / 2);
}

}  // namespace
}  // namespace fedsched
