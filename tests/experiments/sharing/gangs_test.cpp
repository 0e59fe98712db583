// Gangs of several tasks in small replays.
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

constexpr const char* kGangColumns = "job,task,submit,duration,cpu,instances,gang,after\n";

TEST(NamedGang, WaitsUntilAllItsTasksHaveRoom) {
  const Case input = given(
      kGangColumns + std::string("first,t,0,100,4,1,,\nml,driver,1,10,1,1,all,\nml,workers,1,10,2,3,all,\n"),
      "clusters: [{name: a, nodes: [{cpu: 4, count: 2}]}]");
  for (const char* policy : {"learned", "easy", "least-load", "first-fit"})
    EXPECT_EQ(starts(input, policy), "first@0 ml@100") << policy;
  EXPECT_THAT(reason(input, "easy", "ml", 50), HasSubstr("gang"));
}

// Any greedy rule puts the two tasks of 3 cores together, or the one of 4 on the wrong node.
TEST(NamedGang, StartsIfThereIsAnyWayToPlaceIt) {
  const Case input =
      given(kGangColumns + std::string("ml,a,0,10,4,1,all,\nml,b,0,10,3,2,all,\nml,c,0,10,2,2,all,\n"),
            "clusters: [{name: a, nodes: [{cpu: 7, count: 2}]}]");
  EXPECT_EQ(starts(input, "easy"), "ml@0");
}

TEST(NamedGang, IsRefusedIfItsTasksFitOnlyApart) {
  const Case input =
      given(kGangColumns + std::string("ml,a,0,10,3,1,all,\nml,b,0,10,3,1,all,\nok,t,0,10,1,1,,\n"),
            "clusters: [{name: a, nodes: [{cpu: 4}]}, {name: b, nodes: [{cpu: 4}]}]");
  EXPECT_EQ(starts(input, "easy"), "ok@0");
}

TEST(NamedGang, WaitsForTheParentsOfAnyOfItsTasks) {
  const Case input =
      given(kGangColumns + std::string("ml,fetch,0,30,1,1,,\nml,a,0,10,1,1,all,fetch\nml,b,0,10,1,1,all,\n"),
            "clusters: [{name: a, nodes: [{cpu: 4}]}]");
  for (const fedsched::Run& run : replay_log(input, parse_policy("easy"), 1).runs)
    EXPECT_EQ(run.start, run.task == 0 ? 0 : 30 * kSecond);
}

TEST(NamedGang, MayNotHaveOneTaskAfterAnother) {
  EXPECT_THAT(input_error([] {
                given(kGangColumns + std::string("ml,a,0,10,1,1,all,\nml,b,0,10,1,1,all,a\n"),
                      "clusters: [{name: a, nodes: [{cpu: 4}]}]");
              }),
              AllOf(HasSubstr("'all'"), HasSubstr("'b'")));
}

}  // namespace
}  // namespace fedsched
