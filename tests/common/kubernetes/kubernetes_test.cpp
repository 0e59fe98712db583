// These tests cover the reading of Kubernetes quantities, pod specs, manifests and statuses, without a
// cluster.
#include "common/kubernetes/manifest.hpp"
#include "common/kubernetes/objects.hpp"
#include "common/kubernetes/pod_needs.hpp"
#include "common/parse/dates.hpp"
#include "common/parse/federation_file.hpp"
#include "tests/support/builders.hpp"

namespace fedsched::kubernetes {
namespace {

Document yaml(const std::string& text) { return Document::parse(text, "k.yaml"); }

std::string wanting(const std::string& cpu, const std::string& more = "") {
  return "{name: c, image: i, resources: {requests: {cpu: " + cpu + "}}" + more + "}";
}

JobSpec job_with(const std::string& job_keys, const std::string& pod_keys,
                 const std::string& container_keys = "") {
  return read_job_spec(yaml("apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: etl-}\nspec: {" +
                            job_keys + "template: {spec: {" + pod_keys + "containers: [{name: c, image: i" +
                            container_keys + "}]}}}"));
}

TEST(KubernetesQuantity, HasEverySuffixAndRoundsUp) {
  EXPECT_EQ(parse_quantity("1E3", 1), 1000);
  EXPECT_EQ(parse_quantity("1E", 1), std::int64_t{1} << 50) << "exa, which is beyond the limit";
  EXPECT_EQ(parse_quantity("1500000n", kCore), 2);
  EXPECT_EQ(parse_quantity("0.07", kCore), 70);
  EXPECT_EQ(parse_quantity("1.5Gi", 1), parse_quantity("1536Mi", 1));
  EXPECT_EQ(parse_quantity("400m", 1), 1) << "a slip that the API accepts";
}

TEST(PodRequest, IsWhatKubernetesReserves) {
  const std::string sidecar = ", restartPolicy: Always";
  const std::vector<std::tuple<const char*, std::string, double>> rows = {
      {"containers add up", "containers: [" + wanting("1") + ", " + wanting("500m") + "]", 1.5},
      {"a larger init container",
       "{containers: [" + wanting("1") + "], initContainers: [" + wanting("3") + ", " + wanting("2") + "]}",
       3},
      {"a sidecar beside the containers: 2 + 1",
       "{containers: [" + wanting("2") + "], initContainers: [" + wanting("1", sidecar) + "]}", 3},
      {"only earlier sidecars beside an init container: 1 + 5",
       "initContainers: [" + wanting("1", sidecar) + ", " + wanting("5") + ", " + wanting("2", sidecar) + "]",
       6},
      {"a limit alone", "containers: [{resources: {limits: {cpu: 2}}}]", 2},
      {"a request below its limit", "containers: [{resources: {limits: {cpu: 2}, requests: {cpu: 0}}}]", 0},
      {"the pod's own request, plus overhead",
       "{containers: [" + wanting("1") + "], resources: {requests: {cpu: 4}}, overhead: {cpu: 250m}}", 4.25},
      {"the pod's own limit alone", "{containers: [{name: c}], resources: {limits: {cpu: 3}}}", 3}};
  for (const auto& [situation, spec, cores] : rows)
    EXPECT_EQ(request_of(yaml(spec)), amount(cores)) << situation;
}

TEST(Selector, HasAlternativesTestsAndTolerations) {
  Labels node = {{"zone", "a"}, {"rank", "7"}, {"role", ""}};
  const auto allows = [&](const std::string& text) {
    EXPECT_EQ(format_selector(parse_selector(text)), text);
    return matches(parse_selector(text), node);
  };
  for (const char* text :
       {"", "has:role lacks:gpu", "rank>6 rank<8", "role=\"\"", "zone=b or rank=7", "zone=a or zone=b"})
    EXPECT_TRUE(allows(text)) << text;
  for (const char* text : {"has:gpu", "lacks:role", "rank>7", "zone<9", "zone=b or zone=a rank=1"})
    EXPECT_FALSE(allows(text)) << text;
  add_taint(node, "team=ml:NoExecute");
  for (const char* text :
       {"tolerate:*", "tolerate:team", "tolerate:team=ml:NoExecute", "tolerate:team zone=b or zone=a"})
    EXPECT_TRUE(allows(text)) << text;
  for (const char* text : {"", "zone=a", "tolerate:team=web", "tolerate:team:NoSchedule", "tolerate:other",
                           "zone=b or tolerate:* zone=c"})
    EXPECT_FALSE(allows(text)) << text;
  for (const char* text : {"or a=b", "a=b or", "a=b or or c=d", "rank>x", "has:", "tolerate:a:Never", "zone"})
    EXPECT_THROW(parse_selector(text), InputError) << text;
}

TEST(Manifest, OfAJobGivesItsCountsAndRules) {
  const JobSpec usual = job_with("", "");
  EXPECT_EQ(usual.job.name, "etl");
  EXPECT_EQ(usual.job.tasks[0].demand, Resources());
  EXPECT_EQ(usual.programs[0].retries, 6);
  const auto counts = [](const std::string& keys) {
    const Task task = job_with(keys, "").job.tasks[0];
    return std::pair(task.instances, task.parallelism);
  };
  EXPECT_EQ(counts("completions: 5, "), std::pair(5, 1));
  EXPECT_EQ(counts("parallelism: 3, "), std::pair(3, kAnyNumber));
  EXPECT_EQ(counts("completions: 2, parallelism: 3, "), std::pair(2, kAnyNumber));
  const JobSpec picky = job_with("",
                                 "nodeName: n, nodeSelector: {a: b}, tolerations: [{operator: Exists}, {key: "
                                 "node.kubernetes.io/not-ready}], ");
  EXPECT_EQ(format_selector(picky.job.tasks[0].selector), "metadata.name=n a=b tolerate:*");
}

TEST(Manifest, AsksForAnyOtherResourceAndToleratesADevicesTaint) {
  const Task task =
      job_with(
          "", "",
          ", resources: {requests: {ephemeral-storage: 2Gi}, limits: {amd.com/gpu: 1, hugepages-2Mi: 4Mi}}")
          .job.tasks[0];
  EXPECT_TRUE(task.demand.named == Resources::Named({{"amd.com/gpu", 1},
                                                     {"ephemeral-storage", 2 * kGibibyte},
                                                     {"hugepages-2Mi", 4 * kMebibyte}}));
  EXPECT_THAT(format_selector(task.selector), HasSubstr("tolerate:amd.com/gpu"));
}

TEST(Manifest, WhatCannotBeHonouredIsRefusedByName) {
  const std::vector<std::array<std::string, 4>> rows = {
      {"", "restartPolicy: Always, ", "", "the restartPolicy 'Always'"},
      {"", "", ", resources: {limits: {nvidia.com/gpu: 0.5}}", "a fractional GPU"},
      {"suspend: true, ", "", "", "suspend"}};
  for (const auto& row : rows)
    EXPECT_THAT(input_error([&] { job_with(row[0], row[1], row[2]); }),
                HasSubstr("k.yaml:4: fedsched cannot honour " + row[3]));
  EXPECT_THAT(input_error([] { job_with("paralelism: 2, ", ""); }), HasSubstr("did you mean 'parallelism'"));
  EXPECT_THAT(input_error([] { read_job_spec(yaml("{apiVersion: apps/v1, kind: Deployment}")); }),
              HasSubstr("submit a batch/v1 Job"));
  EXPECT_THAT(input_error([] { job_with("", "x: &loop [*loop], "); }), HasSubstr("too deeply nested"));
  EXPECT_THAT(input_error([] { job_with("", "x: &loop {<<: *loop}, "); }),
              HasSubstr("<< must name mappings"));
  JobSpec changed = job_with("", "");
  changed.job.tasks[0].demand.cpu = kCore;
  EXPECT_THAT(input_error([&] { check_job_spec(changed); }), HasSubstr("change its resources there"));
}

TEST(PodNeeds, LeaveToTheClustersSchedulerWhatIsNotModelled) {
  using Scheduler = PodNeeds::Scheduler;
  const std::string required = ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k}]}}, ";
  const std::vector<std::tuple<std::string, std::string, Scheduler>> rows = {
      {"schedulerName: default-scheduler, ", ", ports: [{containerPort: 80}]", Scheduler::kNo},
      {"volumes: [{persistentVolumeClaim: {claimName: c}}], ", "", Scheduler::kAdvised},
      {"topologySpreadConstraints: [{whenUnsatisfiable: ScheduleAnyway}], ", "", Scheduler::kAdvised},
      {"topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule}], ", "", Scheduler::kRequired},
      {"affinity: {podAffinity" + required, "", Scheduler::kRequired},
      {"affinity: {podAntiAffinity" + required, "", Scheduler::kRequired},
      {"resourceClaims: [{name: x}], ", "", Scheduler::kRequired},
      {"schedulerName: volcano, ", "", Scheduler::kRequired},
      {"hostNetwork: true, ", ", ports: [{containerPort: 80}]", Scheduler::kRequired},
      {"", ", ports: [{hostPort: 80}]", Scheduler::kRequired}};
  for (const auto& [pod, container, scheduler] : rows)
    EXPECT_EQ(needs_of(job_with("", pod, container).programs[0]).scheduler, scheduler) << pod << container;
}

TEST(PodNeeds, NameTheObjectsThatAreNotOptional) {
  const JobSpec spec = job_with(
      "", "serviceAccountName: default, volumes: [{configMap: {name: a, optional: true}}], ",
      ", envFrom: [{configMapRef: {name: b}}], env: [{name: X, valueFrom: {secretKeyRef: {name: c}}}]");
  EXPECT_TRUE(
      (needs_of(spec.programs[0]).objects == std::set<NeededObject>{{"ConfigMap", "b"}, {"Secret", "c"}}));
}

TEST(PodStatus, TellsADisruptionAndWhomARefusalIsAbout) {
  const auto status_for = [](const std::string& reason, bool has_run) {
    return read_pod_status(
        yaml("status: {reason: " + reason +
             (has_run ? ", containerStatuses: [{state: {terminated: {exitCode: 0}}}]}" : "}")));
  };
  EXPECT_TRUE(status_for("Terminated", true).disrupted);
  EXPECT_TRUE(status_for("Evicted", true).cut_short);
  for (const char* reason : {"OutOfcpu", "NodeShutdown", "UnexpectedAdmissionError"})
    EXPECT_TRUE(status_for(reason, false).refused && !status_for(reason, false).unsuited) << reason;
  for (const char* reason : {"NodeAffinity", "SMTAlignmentError", "AppArmor"})
    EXPECT_TRUE(status_for(reason, false).unsuited) << reason;
  EXPECT_FALSE(status_for("DeadlineExceeded", false).refused);
}

TEST(FederationFile, NamesAHubNamespacesAndElasticGroups) {
  const Federation federation = parse_federation(R"(
hub: {kubeconfig: /h, namespaces: {vision: research, "123": "no"}}
clusters: [{name: a, kubeconfig: /k, namespaces: [x, y], nodes: [{cpu: 8, count: 3, min_count: 0, labels: {pool: p}}]}])",
                                                 "f.yaml");
  const KubernetesCluster cluster = federation.clusters[0].kubernetes.value_or(KubernetesCluster());
  EXPECT_EQ(std::tuple(cluster.kube_namespace, cluster.pools.size(), federation.node_count()),
            std::tuple("x", 1, 0));
  EXPECT_EQ(federation.hub.value_or(HubSettings()).queues.size(), 2);
  EXPECT_TRUE(parse_federation(format_federation(federation), "f.yaml") == federation);
  EXPECT_THAT(input_error([] {
                read_global_settings(yaml(
                    "{strict_queues: true, queues: [{name: c}], hub: {kubeconfig: k, namespaces: {a: b}}}"));
              }),
              HasSubstr("there is no queue 'b'"));
}

TEST(PodStatus, BlamesTheFirstContainerThatFailedAndNoSidecar) {
  const PodStatus status = read_pod_status(yaml(R"(
spec: {initContainers: [{name: proxy, restartPolicy: Always}]}
status:
  initContainerStatuses: [{name: proxy, state: {terminated: {exitCode: 143}}}]
  containerStatuses: [{name: main, state: {terminated: {exitCode: 137, reason: OOMKilled, finishedAt: "1970-01-01T00:01:00Z"}}}])"));
  EXPECT_EQ(std::tuple(status.exit_code, status.reason, status.end),
            std::tuple(137, "OOMKilled", 60 * kSecond));
  const std::string evicted = "status: {reason: Evicted, containerStatuses: [";
  EXPECT_TRUE(read_pod_status(yaml(evicted + "]}")).refused);
  EXPECT_FALSE(read_pod_status(yaml(evicted + "{state: {terminated: {exitCode: 1}}}]}")).refused)
      << "it broke its own limit";
}

TEST(Dates, AreReadWithTheirZone) {
  constexpr Time kMarch = 1'709'251'200 * kSecond;
  EXPECT_EQ(to_moment("2024-03-01"), kMarch);
  EXPECT_EQ(to_moment("2024-03-01T01:00:00.5+01:00"), kMarch + (kSecond / 2));
  EXPECT_EQ(to_moment("2024-02-29 23:30-0030"), kMarch);
  for (const char* text : {"", "2023-02-29", "2024-03-01T24:00", "01-03-2024", "2024-03-01x", "12"})
    EXPECT_EQ(to_moment(text), std::nullopt) << text;
}

TEST(FederationFile, NamesKubernetesClustersAndTaints) {
  const Federation federation = parse_federation(R"(clusters:
  - {name: a, kubeconfig: /k, context: c, namespace: batch, image: i, scheduler: kubernetes, start_timeout: 1m}
  - {name: b, nodes: [{cpu: 1, max_instances: 9, labels: {role: ""}, taints: [spot, "team=ml:NoExecute"]}]})",
                                                 "f.yaml");
  EXPECT_TRUE(
      (federation.clusters[0].kubernetes == KubernetesCluster{"/k", "c", "batch", "i", true, 60 * kSecond}));
  EXPECT_THAT(taints_of(federation.clusters[1].groups[0].labels),
              ElementsAre("spot:NoSchedule", "team=ml:NoExecute"));
  EXPECT_TRUE(parse_federation(format_federation(federation), "f.yaml") == federation);
  EXPECT_THAT(
      input_error([] { parse_federation("clusters: [{name: a, context: c, nodes: [{cpu: 1}]}]", "f.yaml"); }),
      HasSubstr("lists no nodes"));
}

}  // namespace
}  // namespace fedsched::kubernetes
