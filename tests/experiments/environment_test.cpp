// These tests feed an environment a script of requests, and read its answers.
#include "experiments/env/environment.hpp"

#include <nlohmann/json.hpp>

#include <sstream>

#include "common/base/files.hpp"
#include "policy/imported_model.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

using Answers = std::vector<nlohmann::json>;

/// Each of two clusters draws 100 W when idle.
Case two_jobs() {
  return given("job,submit,duration,estimate,cpu\na,0,100,100,1\nb,10,50,50,1\n",
               "clusters: [{name: x, nodes: &one [{cpu: 1, idle_watts: 100, busy_watts: 200}]}, {name: y, "
               "nodes: *one}]");
}

/// The greeting is the first answer.
Answers answers_to(const std::string& requests, const EnvSettings& settings, const Case& input = two_jobs()) {
  std::istringstream in(requests);
  std::ostringstream out;
  EnvLink link(in, out);
  serve_environment(input, parse_policy("least-load"), settings, link);
  Answers answers;
  for (const std::string& line : split(out.str(), "\n")) answers.push_back(nlohmann::json::parse(line));
  return answers;
}

constexpr const char* kBothToTheFirst = "{\"reset\": 1}\n{\"action\": 0}\n{\"action\": 0}\n";

TEST(Environment, AsksForEachDecisionAndEndsWithTheFigures) {
  const Answers answers = answers_to(kBothToTheFirst, {"route"});
  ASSERT_EQ(answers.size(), 4);
  EXPECT_EQ(answers[1]["observation"].size(),
            answers[0]["rows"].get<std::size_t>() * answers[0]["columns"].size());
  EXPECT_EQ(answers[1]["mask"].dump(), "[true,true,false]") << "an idle federation cannot delay";
  EXPECT_EQ(answers[2]["mask"].dump(), "[true,true,true]");
  EXPECT_EQ(answers[2]["elapsed"], 10);
  EXPECT_EQ(answers[3]["terminated"], true);
  EXPECT_EQ(answers[3]["time"], 150);
  EXPECT_EQ(answers[3]["figures"]["mean_jct"], 120);
}

TEST(Environment, RewardsAreAsComputedByHand) {
  const auto expect = [](const char* reward, double first, double second) {
    const Answers answers = answers_to(kBothToTheFirst, {"route", parse_reward(reward)});
    EXPECT_NEAR(answers.at(2)["reward"].get<double>(), first, 1e-9) << reward;
    EXPECT_NEAR(answers.at(3)["reward"].get<double>(), second, 1e-9) << reward;
  };
  expect("completion", -10 / 2.0, -(90 + 140) / 2.0);
  expect("makespan=2", -20, -280);
  expect("utilization,makespan", (0.5 - 1) * 10, (0.5 - 1) * 140);
  expect("balance", 0.25 * 10, 0.25 * 140);
  expect("energy=3600", -0.2 * 10, -0.2 * 140);
}

TEST(Environment, ShowsNothingOfARunTimeBeforeItIsOver) {
  Case longer = two_jobs();
  Case input = two_jobs();
  longer.workload.jobs[0].durations[0] *= 5;
  const EnvSettings settings{"route", parse_reward("completion,utilization,energy")};
  EXPECT_EQ(answers_to(kBothToTheFirst, settings, input).at(2),
            answers_to(kBothToTheFirst, settings, longer).at(2));
}

TEST(Environment, CountsInvalidActionsAndOutlivesBadRequests) {
  const Answers answers = answers_to(
      "{\"action\": 0}\nhello\n{\"reset\": -1}\n{\"reset\": null}\n{\"action\": 2}\n{\"action\": \"x\"}\n",
      {"route"});
  ASSERT_EQ(answers.size(), 7);
  for (const std::size_t refused : {1U, 2U, 3U}) EXPECT_TRUE(answers[refused].contains("error")) << refused;
  EXPECT_EQ(answers[6]["invalid_actions"], 2);
  EXPECT_EQ(answers[6]["figures"]["mean_jct"], 75) << "the least loaded cluster took each";
}

TEST(Environment, GivesAnEpisodeWithoutDecisionsOneStep) {
  const Answers answers = answers_to("{\"reset\": 1}\n{\"action\": 0}\n", {"place"});
  EXPECT_EQ(answers.at(1)["terminated"], false);
  EXPECT_EQ(answers.at(2)["terminated"], true);
  EXPECT_EQ(answers.at(2)["reward"], -75);
}

TEST(ImportedModel, NamesWhatIsWrongWithTheWeights) {
  const Scratch scratch;
  const auto error_of = [&](const std::string& text) {
    return input_error([&] { import_model({scratch.write("w.json", text)}); });
  };
  const std::string layer = R"({"weight": [[1, 2]], "bias": [0]})";
  EXPECT_THAT(error_of(R"({"part": "place", "layers": [)" + layer + "]}"),
              HasSubstr("has 2 inputs and 1 outputs, and here it needs 208 and 16, or 13 and 1"));
  EXPECT_THAT(error_of(R"({"part": "place", "layers": [)" + layer + "," + layer + "]}"),
              HasSubstr("layer 2 takes 2 inputs, and the one before gives 1"));
  EXPECT_THAT(error_of(R"({"part": "plaice", "layers": [)" + layer + "]}"),
              HasSubstr("unknown part 'plaice'"));
  EXPECT_THAT(error_of(R"({"part": "place", "features": "other", "layers": [)" + layer + "]}"),
              HasSubstr("trained on the feature set 'other'"));
  EXPECT_THAT(error_of(R"({"part": "place", "layers": [{"weight": [[1e99]], "bias": [0]}]})"),
              HasSubstr("not a finite number"));
}

}  // namespace
}  // namespace fedsched
