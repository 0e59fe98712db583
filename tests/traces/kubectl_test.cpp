// These tests cover the readers of kubectl's lists of pods and nodes.
#include "tests/support/builders.hpp"
#include "traces/formats/native.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

std::string kubectl_list(const std::vector<std::string>& items) {
  return "{\n  \"apiVersion\": \"v1\",\n  \"items\": [\n" + join(items, ",\n") +
         "\n  ],\n  \"kind\": \"List\"\n}\n";
}

/// Returns a pod that is created at `second`, starts 5 s later, and ends at second 50.
std::string listed_pod(const std::string& name, const std::string& second, const std::string& owner,
                       const std::string& phase = "Succeeded") {
  return R"({"kind": "Pod", "metadata": {"namespace": "ns", "annotations": {"odd": "} ]\" {\\"}, "name": ")" +
         name + R"(", "creationTimestamp": "2024-03-01T00:00:)" + second +
         R"(0Z", "ownerReferences": [{"kind": "Job", "name": "etl", "uid": ")" + owner +
         R"("}]}, "spec": {"priority": 5, "nodeSelector": {"kubernetes.io/hostname": "a", "disk": "ssd"}, "containers": [{"resources": {"requests": {"cpu": "250m", "memory": "1Gi"}}}]}, "status": {"phase": ")" +
         phase + R"(", "startTime": "2024-03-01T00:00:)" + second +
         R"(5Z", "containerStatuses": [{"state": {"terminated": {"finishedAt": "2024-03-01T00:00:50Z"}}}]}})";
}

std::string listed_node(const std::string& name, const std::string& spec = "") {
  return R"({"kind": "Node", "metadata": {"name": "n", "labels": {"zone": "a", "kubernetes.io/hostname": ")" +
         name + R"("}}, "spec": {)" + spec +
         R"(}, "status": {"allocatable": {"cpu": "3920m", "memory": "16000000Ki", "pods": "58"}, "conditions": [{"type": "Ready", "status": "True"}]}})";
}

TEST(KubectlLists, KeepEveryOtherResourceThroughConversion) {
  const auto with_devices = [](std::string text) {
    return text.insert(text.find(R"("cpu")"), R"("amd.com/gpu": "2", "nvidia.com/mig-1g.5gb": "1", )");
  };
  const Resources::Named devices({{"amd.com/gpu", 2}, {"nvidia.com/mig-1g.5gb", 1}});
  Scratch scratch;
  write_native(
      load_workload(scratch.write("pods.json", kubectl_list({with_devices(listed_pod("a", "1", "1"))}))),
      scratch.path("w.csv"));
  EXPECT_TRUE(load_workload(scratch.path("w.csv")).jobs.at(0).job.tasks.at(0).demand.named == devices);
  EXPECT_TRUE(load_federation(scratch.write("nodes.json", kubectl_list({with_devices(listed_node("a"))})))
                  .capacity()
                  .named == devices);
}

TEST(KubectlPods, BecomeTasksOfTheirJobs) {
  Scratch scratch;
  const std::string text =
      kubectl_list({listed_pod("b", "2", "1"), listed_pod("a", "1", "1"),
                    listed_pod("again", "3", "2", "Failed"), listed_pod("c", "4", "2", "Running")});
  const Workload workload = load_workload(scratch.write("pods.json", text));
  write_native(workload, scratch.path("w.csv"));
  const Workload converted = load_workload(scratch.path("w.csv"));
  ASSERT_EQ(converted.jobs.size(), 2);
  EXPECT_TRUE(converted.jobs == workload.jobs);
  const auto& [job, durations, real_runs] = converted.jobs[0];
  EXPECT_EQ(std::tuple(job.name, job.priority, converted.jobs[1].job.name),
            std::tuple("ns/etl", 5, "ns/etl#2"));
  EXPECT_THAT(durations, ElementsAre(25 * kSecond, 35 * kSecond));
  EXPECT_EQ(job.tasks[0].not_before, 10 * kSecond);
  EXPECT_EQ(job.tasks[0].demand, amount(0.25, 1));
  EXPECT_EQ(format_selector(job.tasks[0].selector), "disk=ssd");
  EXPECT_EQ(workload.skipped.at("not ended"), 1);
  EXPECT_EQ(load_workload(scratch.write("twice.json", text + text)).skipped.at("listed twice"), 3);
  EXPECT_THAT(input_error([&] { load_workload(scratch.write("cut.json", text.substr(0, 900))); }),
              HasSubstr("cut short"));
  EXPECT_THAT(input_error([&] { load_federation(scratch.path("pods.json")); }),
              HasSubstr("jobs, not machines"));
}

TEST(KubectlNodes, BecomeGroupsOfEqualOnes) {
  Scratch scratch;
  const std::string file = scratch.write(
      "east-nodes.json",
      kubectl_list({listed_node("a"), listed_node("b"), listed_node("c", R"("unschedulable": true)"),
                    listed_node("d", R"("taints": [{"key": "gpu", "effect": "NoSchedule"}])")}));
  std::vector<std::string> notes;
  const auto federation = std::get<Federation>(load_kubectl_lists({file, file}, {}, notes));
  ASSERT_EQ(federation.clusters.size(), 2);
  const Cluster& east = federation.clusters[0];
  EXPECT_EQ(std::pair(east.name, federation.clusters[1].name),
            std::pair(std::string("east"), std::string("east-2")));
  EXPECT_THAT(east.node_names(), ElementsAre("g0-0", "g0-1", "g1-0"));
  EXPECT_EQ(east.groups[0].capacity, (Resources{3920, 15'625 * kMebibyte, 0}));
  EXPECT_EQ(east.groups[0].max_instances, 58);
  EXPECT_THAT(taints_of(east.groups[1].labels), ElementsAre("gpu:NoSchedule"));
  EXPECT_THAT(notes.at(0), HasSubstr("left out as cordoned: 1 node"));
  EXPECT_TRUE(load_federation(file).clusters.at(0) == east);
}

}  // namespace
}  // namespace fedsched
