// Named resources in small replays.
#include <fmt/format.h>

#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

Case with_two_devices(const std::string& rows, const std::string& rules = "") {
  return given("job,submit,duration,cpu,resources,queue\n" + rows,
               "clusters:\n  - {name: plain, nodes: [{cpu: 64}]}\n"
               "  - {name: amd, nodes: [{cpu: 64, resources: {amd.com/gpu: 2, ephemeral-storage: 30Gi}}]}\n" +
                   rules);
}

TEST(NamedResource, DecidesWhereAndWhenAJobRuns) {
  const Case input =
      with_two_devices("a,0,10,1,amd.com/gpu=1,\nb,0,20,1,amd.com/gpu=1,\nc,1,10,1,amd.com/gpu=1,\n");
  for (const char* policy : {"learned", "easy", "least-load", "round-robin"}) {
    EXPECT_EQ(starts(input, policy), "a@0 b@0 c@10") << policy;
    EXPECT_EQ(homes(input, policy), "a@amd b@amd c@amd") << policy;
  }
  EXPECT_THAT(reason(input, "easy", "c", 5), HasSubstr("amd.com/gpu"));
}

TEST(NamedResource, EphemeralStorageLimitsOnlyTheNodesThatListIt) {
  const Case input = with_two_devices(
      "a,0,10,1,amd.com/gpu=1 ephemeral-storage=20Gi,\nb,1,10,1,amd.com/gpu=1 ephemeral-storage=20Gi,\n"
      "c,2,10,1,ephemeral-storage=1Ti,\n");
  EXPECT_EQ(starts(input, "easy"), "a@0 b@10 c@2");
}

TEST(NamedResource, ThatNoNodeHasIsNamedInTheRefusal) {
  const ReplayLog log =
      replay_log(with_two_devices("a,0,10,1,amd.com/gpus=1,\nb,0,10,1,,\n"), parse_policy("easy"), 1);
  ASSERT_EQ(log.refusals.size(), 1);
  EXPECT_THAT(log.refusals[0].reason, HasSubstr("amd.com/gpus"));
}

TEST(NamedResource, CountsAgainstAQuotaAndAGuarantee) {
  const Case capped = with_two_devices("a,0,10,1,amd.com/gpu=1,q\nb,1,10,1,amd.com/gpu=1,q\nc,2,10,1,,q\n",
                                       "queues: [{name: q, quota: {amd.com/gpu: 1}}]");
  EXPECT_EQ(starts(capped, "easy"), "a@0 b@10 c@2");
  EXPECT_THAT(reason(capped, "easy", "b", 5), AllOf(HasSubstr("quota|"), HasSubstr("amd.com/gpu")));
  const Case lent =
      with_two_devices("a,0,1000,1,amd.com/gpu=2,guest\nb,100,10,1,amd.com/gpu=1,q\n",
                       "queues: [{name: q, guarantee: {amd.com/gpu: 1}}, {name: guest, preemptible: true}]");
  EXPECT_EQ(starts(lent, "easy"), "a@140 b@130");
}

// By cores, queue `devices` has much the smaller share.
TEST(NamedResource, CountsInTheFairShare) {
  const Case input = given(
      "job,submit,duration,cpu,resources,queue\nheld,0,100,1,fpga=2,devices\nbusy,0,100,3,,cores\nbrief,0,10,"
      "4,,other\n"
      "first,1,10,4,,devices\nsecond,2,10,4,,cores\n",
      "clusters: [{name: a, nodes: [{cpu: 8, resources: {fpga: 2}}]}]");
  EXPECT_EQ(starts(input, "easy"), "held@0 busy@0 brief@0 first@20 second@10");
}

TEST(NamedResource, IsRefusedIfItIsWrittenBadly) {
  for (const char* bad :
       {"amd.com/gpu", "amd.com/gpu=", "amd.com/gpu=-1", "amd.com/gpu=0.5", "a=1 a=2", "=1"}) {
    const std::string rows = fmt::format("a,0,10,1,fpga=1,\nb,0,10,1,{},\n", bad);
    EXPECT_THAT(input_error([&] { with_two_devices(rows); }),
                AllOf(HasSubstr("w.csv:3"), HasSubstr("resources")))
        << bad;
  }
}

}  // namespace
}  // namespace fedsched
