#include "experiments/replay/packing.hpp"

#include "common/parse/federation_file.hpp"
#include "local/policies/fgd.hpp"
#include "local/policies/hole_prices.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

TEST(Fgd, FragmentationIsWhatEachShapeCannotUse) {
  const NodePool nodes(cluster("c", {amount(8, 8, 3)}));
  const FreeState state{4 * kCore, 0, 0, {1000, 600, 200}};
  const auto for_only = [&](const Resources& demand, const std::string& selector = "") {
    return fragmentation(state, std::vector{Expected(demand, parse_selector(selector), 1, nodes)});
  };
  EXPECT_EQ(for_only(amount(1, 0, 0.2)), 0);
  EXPECT_EQ(for_only(amount(1, 0, 0.5)), 200);
  EXPECT_EQ(for_only(amount(1, 0, 1)), 600 + 200);
  EXPECT_EQ(for_only(amount(1, 0, 2)), 1800) << "too few whole devices";
  EXPECT_EQ(for_only(amount(5, 0, 0.2)), 1800) << "too little CPU";
  EXPECT_EQ(for_only(amount(1)), 1800) << "it wants no GPU";
  EXPECT_EQ(for_only(amount(1, 0, 0.2), "gpu_model=T4"), 1800);
  EXPECT_EQ(fragmentation(state, std::vector{Expected(amount(1, 0, 0.5), {}, 0.75, nodes),
                                             Expected(amount(1), {}, 0.25, nodes)}),
            150 + 450);
}

TEST(HolePrices, AHoleThatTheSizesFillCostsLessThanASmallerOneThatTheyDoNot) {
  HolePrices prices;
  prices.set_sizes({{400, 1}, {600, 1}});
  const NodePool nodes(cluster("c", {amount(8, 8, 8)}));
  for (int step = 0; step < 50; ++step) prices.step(nodes);
  EXPECT_NEAR(prices.waste(300) - prices.waste(0), 300, 0.1);
  EXPECT_LT(prices.waste(400), 50);
}

/// The node of the last job. Each job comes a second after the one before it, and stays.
NodeId last_node(const std::string& place, const std::string& rows, const std::string& nodes) {
  const Case input = case_of("job,submit,duration,cpu,gpu,node_labels\n" + rows,
                             parse_federation("clusters: [{name: a, nodes: [" + nodes + "]}]", "f"));
  return replay_log(input, parse_policy(place), 1).runs.back().node;
}

TEST(GpuPlacers, KeepTheCpuThatIdleGpusNeed) {
  const std::string rows = "gpu,0,99,4,1,\ncpu,1,99,4,0,\n";
  const std::string nodes = "{name: g, cpu: 8, gpu: 2}, {name: c, cpu: 64, gpu: 8}";
  EXPECT_EQ(last_node("best-fit", rows, nodes), 0);
  EXPECT_EQ(last_node("fgd", rows, nodes), 1);
  EXPECT_EQ(last_node("least-waste", rows, nodes), 1);
}

TEST(GpuPlacers, LeastWasteSparesTheModelThatOthersInsistOn) {
  const std::string nodes =
      "{name: a, cpu: 8, gpu: 4, labels: {m: a}}, {name: b, cpu: 8, gpu: 4, labels: {m: b}}";
  EXPECT_EQ(last_node("least-waste", "picky,0,99,1,1,m=a\nany,1,99,1,1,\n", nodes), 1);
  EXPECT_EQ(last_node("least-waste", "picky,0,99,1,1,m=b\nany,1,99,1,1,\n", nodes), 0);
}

TEST(GpuPlacers, ThePublishedBestFitCountsCoresAndDevicesAndNotShares) {
  const std::string nodes = "{name: small, cpu: 8, gpu: 2}, {name: large, cpu: 64, gpu: 1}";
  EXPECT_EQ(last_node("best-fit", "j,0,9,1,1,\n", nodes), 1);
  EXPECT_EQ(last_node("best-fit-gpu", "j,0,9,1,1,\n", nodes), 0);
}

Case packing_case(const std::string& rows) {
  Case input = case_of("job,duration,instances,cpu,gpu\n" + rows, {{{"c", {{"n", 25, amount(64, 0, 4)}}}}});
  input.pack = 1.3;
  return input;
}

TEST(PackingTest, UsesEveryPodOnceAndThenCopiesUpToTheDemand) {
  const Case input = packing_case("whole,1,30,1,1\nhalf,1,20,1,0.5\n");
  const std::vector<Task> pods = packing_order(input, 1);
  const auto gpu = [](const Task& pod) { return pod.demand.gpu; };
  EXPECT_EQ(std::ranges::count(std::span(pods).first(50), kDevice, gpu), 30);
  std::int64_t demand = 0;
  for (const Task& pod : pods) demand += gpu(pod);
  EXPECT_THAT(demand, testing::AnyOf(129'500, 130'000));
  EXPECT_FALSE(pods == packing_order(input, 2));
}

TEST(PackingTest, DropsWhatFitsNowhere) {
  const Packing packing = run_packing(packing_case("pod,1,1,1,0.65\n"), parse_policy("fgd"), 1);
  EXPECT_EQ(packing.pods, 200);
  EXPECT_EQ(packing.dropped, 100);
  EXPECT_DOUBLE_EQ(packing.allocated, 0.65);
  EXPECT_NEAR(packing.curve[25], 0.5, 0.01);
}

TEST(PackingTest, RefusesACaseThatCouldNeverFillUp) {
  EXPECT_THAT(input_error([] { check_packing(packing_case("pod,1,1,1,0\n")); }),
              HasSubstr("pods that want some"));
}

TEST(RealTraces, FgdPacksAsPublishedAndLeastWasteBetter) {
  const std::filesystem::path folder = real_traces() / "alibaba-gpu-v2023";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "FEDSCHED_TRACES has no alibaba-gpu-v2023 folder";
  CaseSpec spec;
  spec.workload = folder / "openb_pod_list_default.csv";
  spec.federation = folder / "openb_node_list_gpu_node.csv";
  spec.cut.clusters = 1;
  spec.pack = 1.3;
  const Case input = load_case(spec);
  const auto allocated = [&](const char* place) {
    return 100 * run_packing(input, parse_policy(place), 1).allocated;
  };
  const double fgd = allocated("fgd");
  EXPECT_NEAR(allocated("best-fit-gpu"), 93.08, 1);
  EXPECT_NEAR(fgd, 95.39, 0.5);
  EXPECT_GT(allocated("least-waste"), fgd + 0.5);
}

}  // namespace
}  // namespace fedsched
