// How pods, Jobs and Kueue's Workloads, from any number of lists, become one history.
#include <nlohmann/json.hpp>

#include "tests/support/builders.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

using Object = nlohmann::json;

std::string at_minute(int minute) { return "2025-05-05T08:" + std::to_string(minute) + ":00Z"; }

Object one_core() { return {{"containers", {{{"resources", {{"requests", {{"cpu", "1"}}}}}}}}}; }

Object object_of(const char* kind, const std::string& name, int created, const char* owner_kind = nullptr) {
  Object object = {
      {"kind", kind},
      {"metadata",
       {{"name", name}, {"namespace", "ml"}, {"uid", name}, {"creationTimestamp", at_minute(created)}}}};
  if (owner_kind == nullptr) return object;
  object["metadata"]["ownerReferences"] = {
      {{"apiVersion", owner_kind == std::string("Job") ? "batch/v1" : "kubeflow.org/v1"},
       {"kind", owner_kind},
       {"name", "train"},
       {"uid", "train"}}};
  return object;
}

Object ended_pod(const std::string& name, int start, int end, const char* owner_kind = nullptr) {
  Object pod = object_of("Pod", name, start, owner_kind);
  pod["spec"] = one_core();
  pod["status"] = {{"phase", "Succeeded"},
                   {"startTime", at_minute(start)},
                   {"containerStatuses", {{{"state", {{"terminated", {{"finishedAt", at_minute(end)}}}}}}}}};
  return pod;
}

/// It is created at minute 10, and runs two pods from 20 to 30.
Object ended_job() {
  Object job = object_of("Job", "train", 10);
  job["metadata"]["labels"] = {{"kueue.x-k8s.io/queue-name", "vision"}};
  job["spec"] = {{"parallelism", 2}, {"completions", 2}, {"template", {{"spec", one_core()}}}};
  job["status"] = {{"succeeded", 2}, {"startTime", at_minute(20)}, {"completionTime", at_minute(30)}};
  return job;
}

Object finished_workload() {
  Object workload = object_of("Workload", "job-train-1", 10, "Job");
  workload["spec"] = {{"queueName", "vision"},
                      {"podSets", {{{"name", "main"}, {"count", 2}, {"template", {{"spec", one_core()}}}}}}};
  workload["status"]["conditions"] = {
      {{"type", "Admitted"}, {"status", "True"}, {"lastTransitionTime", at_minute(20)}},
      {{"type", "Finished"}, {"status", "True"}, {"lastTransitionTime", at_minute(30)}}};
  return workload;
}

Workload history_of(const std::vector<std::vector<Object>>& lists) {
  const Scratch scratch;
  std::vector<std::filesystem::path> files;
  files.reserve(lists.size());
  for (const std::vector<Object>& items : lists)
    files.emplace_back(
        scratch.write(std::to_string(files.size()), Object{{"apiVersion", "v1"}, {"items", items}}.dump()));
  std::vector<std::string> notes;
  return std::get<Workload>(load_kubectl_lists(files, {}, notes));
}

TEST(KubernetesHistory, AJobCountsOnceWithItsTeamAndItsWaitForAdmissionWhicheverObjectsAreLeft) {
  const Object first = ended_pod("a", 20, 30, "Job");
  const Object second = ended_pod("b", 20, 30, "Job");
  const std::vector<std::vector<std::vector<Object>>> savings = {
      {{ended_job()}},
      {{finished_workload()}},
      {{first, second, ended_job()}},
      {{first}, {ended_job(), finished_workload()}},
      {{first, second}, {second}, {finished_workload()}}};
  for (const auto& lists : savings) {
    const Workload history = history_of(lists);
    ASSERT_EQ(history.jobs.size(), 1);
    const TraceJob& entry = history.jobs[0];
    EXPECT_EQ(entry.job.name, "ml/train");
    EXPECT_EQ(entry.job.queue, "vision");
    EXPECT_EQ(entry.job.instances(), 2);
    EXPECT_EQ(entry.durations[0], 600 * kSecond);
    EXPECT_EQ(entry.real_runs.at(0).wait, 600 * kSecond);
  }
}

TEST(KubernetesHistory, APodInTwoListsCountsOnceAsItEndedAndItsNamespaceIsItsQueue) {
  Object running = ended_pod("report", 10, 20);
  running["status"]["phase"] = "Running";
  Object namesake = ended_pod("report", 30, 35);
  namesake["metadata"]["uid"] = "other";
  const Workload history = history_of({{running}, {ended_pod("report", 10, 20), namesake}, {running}});
  ASSERT_EQ(history.jobs.size(), 2);
  EXPECT_EQ(history.jobs[0].job.queue, "ml");
  EXPECT_EQ(history.jobs[1].job.name, "ml/report#2");
}

TEST(KubernetesHistory, APodGroupOrARayJobCountsOnceWithItsWorkload) {
  Object workload = object_of("Workload", "train", 10);
  workload["spec"] = {{"podSets", {{{"name", "main"}, {"count", 2}, {"template", {{"spec", one_core()}}}}}}};
  workload["status"]["conditions"] = {
      {{"type", "Admitted"}, {"status", "True"}, {"lastTransitionTime", at_minute(20)}},
      {{"type", "Finished"}, {"status", "True"}, {"lastTransitionTime", at_minute(30)}}};
  const auto instances_with = [&](const Object& owners, const Object& pods_metadata) {
    workload["metadata"]["ownerReferences"] = owners;
    std::vector<Object> objects = {workload, ended_pod("a", 20, 30), ended_pod("b", 20, 30)};
    for (Object& pod : std::span(objects).subspan(1)) pod["metadata"].update(pods_metadata);
    std::vector<std::int64_t> counts;
    const Workload history = history_of({objects});
    counts.reserve(history.jobs.size());
    for (const TraceJob& entry : history.jobs) counts.push_back(entry.job.instances());
    return counts;
  };
  const auto owner = [](const char* kind, const char* name) {
    return Object{{"kind", kind}, {"name", name}, {"uid", name}};
  };
  EXPECT_THAT(instances_with(Object::array({owner("Pod", "a"), owner("Pod", "b")}),
                             {{"labels", {{"kueue.x-k8s.io/pod-group-name", "train"}}}}),
              ElementsAre(2));
  EXPECT_THAT(
      instances_with(Object::array({owner("RayJob", "train")}),
                     {{"ownerReferences", Object::array({owner("RayCluster", "train-raycluster-x7k2p")})}}),
      ElementsAre(2));
}

TEST(KubernetesHistory, EachTryOfAPyTorchJobIsAGang) {
  const Workload history = history_of(
      {{ended_pod("master", 10, 20, "PyTorchJob"), ended_pod("worker", 11, 20, "PyTorchJob"),
        ended_pod("master-again", 25, 40, "PyTorchJob"), ended_pod("worker-again", 25, 40, "PyTorchJob")}});
  ASSERT_EQ(history.jobs.size(), 1);
  const std::vector<Task>& tasks = history.jobs[0].job.tasks;
  ASSERT_EQ(tasks.size(), 4);
  EXPECT_EQ(tasks[1].not_before, 0);
  EXPECT_THAT(tasks[0].gang_name, AllOf(Not(IsEmpty()), tasks[1].gang_name, Not(tasks[2].gang_name)));
  EXPECT_EQ(tasks[3].not_before, 900 * kSecond);
}

}  // namespace
}  // namespace fedsched
