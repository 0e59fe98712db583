// Split jobs in small replays.
#include <fmt/format.h>

#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

Case on_three_clusters(const std::string& rows) {
  return given("job,task,submit,duration,estimate,cpu,instances,split,gang,after\n" + rows,
               "clusters: [{name: a, nodes: [{cpu: 25}]}, {name: b, nodes: [{cpu: 15}]}, {name: c, nodes: "
               "[{cpu: 10}]}]");
}

/// The seconds at which the last run ends.
double makespan(const Case& input, const std::string& policy) {
  const ReplayLog log = replay_log(input, parse_policy(policy), 1);
  EXPECT_EQ(broken_rule(input, log), "") << policy;
  return to_seconds(std::ranges::max(log.runs, {}, &Run::end).end);
}

TEST(SplitJob, KeepsEveryClusterBusyUnderEveryRoute) {
  for (const std::string& route : all_routes()) {
    if (route == "rlsk" || route == "imported") continue;  // these have no shipped model
    const std::string policy = route + "/fifo/first-fit";
    EXPECT_GE(makespan(on_three_clusters("sweep,t,0,10,10,1,500,false,,\n"), policy), 200) << route;
    EXPECT_LE(makespan(on_three_clusters("sweep,t,0,10,10,1,500,true,,\n"), policy), 110) << route;
  }
}

TEST(SplitJob, WaitsForAParentInEveryClusterAndKeepsAGangInOne) {
  const Case input = on_three_clusters("j,map,0,10,10,1,60,true,,\nj,reduce,0,5,5,1,20,true,true,map\n");
  EXPECT_EQ(makespan(input, "easy"), 25);
}

TEST(SplitJob, MayHaveTasksThatNoOneClusterHoldsAllOf) {
  const std::string federation =
      "clusters: [{name: a, nodes: [{cpu: 8}]}, {name: b, nodes: [{cpu: 2, gpu: 1}]}]";
  for (const char* split : {"true", "false"}) {
    const Case input = given(fmt::format("job,task,submit,duration,cpu,gpu,split\nj,wide,0,1,8,0,{0}\nj,"
                                         "train,0,1,1,1,{0}\nok,t,0,1,1,0,\n",
                                         split),
                             federation);
    EXPECT_EQ(starts(input, "easy").starts_with("j@0"), std::string_view(split) == "true");
  }
}

}  // namespace
}  // namespace fedsched
