// Manifests as people write them: several in a file, with policies and annotations, and for distributed
// training.
#include <fmt/format.h>

#include "common/kubernetes/failure_policy.hpp"
#include "common/kubernetes/manifest.hpp"
#include "tests/support/builders.hpp"

namespace fedsched::kubernetes {
namespace {

constexpr const char* kPodTemplate = "template: {spec: {containers: [{name: c, image: i}]}}";

class ManifestKinds : public testing::Test {
 protected:
  static std::string manifest(const std::string& kind, const std::string& spec,
                              const std::string& metadata = "") {
    const std::map<std::string, std::string> versions = {{"Job", "batch/v1"},
                                                         {"JobSet", "jobset.x-k8s.io/v1alpha2"},
                                                         {"PyTorchJob", "kubeflow.org/v1"},
                                                         {"Service", "v1"}};
    return fmt::format("{{apiVersion: {}, kind: {}, metadata: {{name: n, {}}}, spec: {{{}}}}}",
                       versions.at(kind), kind, metadata, spec);
  }

  /// Also checks that the job reaches the global agent unchanged.
  JobSpec read(const std::string& text) {
    notes.clear();
    JobSpec spec = read_job_spec(Document::parse(text, "m.yaml"), notes);
    EXPECT_EQ(format_job_spec(read_job_spec(Document::parse_json(format_job_spec(spec), "sent"))),
              format_job_spec(spec));
    return spec;
  }
  JobSpec read_job(const std::string& keys, const std::string& metadata = "") {
    return read(manifest("Job", keys + kPodTemplate, metadata));
  }

  Notes notes;
};

TEST_F(ManifestKinds, AFileMayHoldSeveralJobsAndOtherObjectsAreNamed) {
  const std::string job = manifest("Job", kPodTemplate);
  const std::string text = "---\n" + manifest("Service", "") + "\n---\n# nothing\n---\n" + job +
                           "\n---\n{apiVersion: v1, kind: List, items: [" + job + "]}\n---\n";
  EXPECT_EQ(jobs_among(Document::parse_all(text, "m.yaml"), notes).size(), 2);
  EXPECT_THAT(notes, ElementsAre(HasSubstr("the Service 'n' is no job")));
}

TEST_F(ManifestKinds, KueuesLabelAndAnnotationsSetKeysOfAJobFile) {
  const JobSpec spec =
      read_job("suspend: true, parallelism: 2, ",
               "namespace: v, labels: {kueue.x-k8s.io/queue-name: q}, annotations: {fedsched/gang: 'true', "
               "fedsched/estimate: 2m, fedsched/max-wait: 1h, fedsched/priority: '3'}");
  EXPECT_EQ(std::tuple(spec.job.queue, spec.job.kube_namespace, spec.job.priority, spec.job.max_wait),
            std::tuple("q", "v", 3, 3600 * kSecond));
  EXPECT_EQ(std::tuple(spec.job.tasks[0].gang, spec.job.tasks[0].estimate), std::tuple(true, 120 * kSecond));
  EXPECT_THAT(notes, IsEmpty());
  EXPECT_THAT(input_error([&] { read_job("", "annotations: {fedsched/estimate: soon}"); }),
              HasSubstr("fedsched/estimate"));
}

TEST_F(ManifestKinds, WhatHasNoEffectIsSaid) {
  read_job(
      "managedBy: kueue.x-k8s.io/multikueue, completionMode: Indexed, backoffLimit: 1, backoffLimitPerIndex: "
      "2, ",
      "labels: {kueue.x-k8s.io/priority-class: high}");
  EXPECT_THAT(notes,
              ElementsAre(HasSubstr("backoffLimit has"), HasSubstr("managedBy"), HasSubstr("class 'high'")));
}

TEST_F(ManifestKinds, IndexesHaveTheirOwnLimitsAndASuccessPolicy) {
  const std::string indexed = "completionMode: Indexed, completions: 10, ";
  const JobSpec spec = read_job(indexed +
                                "backoffLimitPerIndex: 2, maxFailedIndexes: 3, successPolicy: {rules: "
                                "[{succeededIndexes: '0,2-3'}, {succeededCount: 8}]}, ");
  EXPECT_EQ(std::tuple(spec.programs[0].retries, spec.programs[0].shares_retries, spec.job.max_failed,
                       spec.fails_at_end),
            std::tuple(2, false, 3, true));
  EXPECT_TRUE(
      (spec.success_rules == std::vector<SuccessRule>{{{{0, 0, 1}, {0, 2, 2}}, 3}, {{{0, 0, 10}}, 8}}));
  EXPECT_THAT(
      input_error([&] { read_job(indexed + "successPolicy: {rules: [{succeededIndexes: '10'}]}, "); }),
      HasSubstr("does not have"));
  EXPECT_THAT(input_error([&] { read_job("backoffLimitPerIndex: 1, "); }),
              HasSubstr("completionMode: Indexed"));
}

TEST_F(ManifestKinds, TheFirstRuleOfAFailurePolicyThatMatchesCounts) {
  const std::string policy =
      read_job(
          "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "
          "True}]}, "
          "{action: FailJob, onExitCodes: {containerName: c, operator: NotIn, values: [1]}}]}, ")
          .programs[0]
          .pod_failure_policy;
  PodStatus status;
  status.containers = {{"c", true, 1}, {"other", true, 9}};
  EXPECT_EQ(action_for(policy, status), std::nullopt);
  status.containers[0].exit_code = 137;
  EXPECT_EQ(action_for(policy, status), FailureAction::kFailJob);
  status.conditions["DisruptionTarget"] = "True";
  EXPECT_EQ(action_for(policy, status), FailureAction::kIgnore);
  EXPECT_THAT(input_error([&] { read_job("podFailurePolicy: {rules: [{action: Failjob}]}, "); }),
              HasSubstr("'FailJob'"));
}

TEST_F(ManifestKinds, AJobSetsJobsAreOneGangUnlessOneMustCompleteFirst) {
  const std::string child =
      fmt::format("template: {{spec: {{backoffLimit: 0, parallelism: 2, {}}}}}", kPodTemplate);
  const JobSpec spec = read(manifest(
      "JobSet",
      fmt::format(
          "failurePolicy: {{maxRestarts: 3}}, successPolicy: {{operator: Any, targetReplicatedJobs: [w]}}, "
          "replicatedJobs: [{{name: data, {0}}}, {{name: w, replicas: 2, {0}, dependsOn: [{{name: data, "
          "status: Complete}}]}}]",
          child)));
  const std::vector<Task>& tasks = spec.job.tasks;
  ASSERT_EQ(tasks.size(), 3);
  EXPECT_EQ(std::tuple(tasks[2].name, tasks[2].instances, spec.programs[2].retries),
            std::tuple("n-w-1", 2, 3));
  EXPECT_THAT(tasks[1].gang_name, AllOf(tasks[2].gang_name, Not(tasks[0].gang_name)));
  EXPECT_THAT(tasks[2].after, ElementsAre(0));
  EXPECT_TRUE((spec.success_rules == std::vector<SuccessRule>{{{{1, 0, 2}}, 2}, {{{2, 0, 2}}, 2}}));
}

TEST_F(ManifestKinds, SettingsWithoutEffectAreNamedWhereverTheyStand) {
  const auto pod = [](const std::string& annotation) {
    return "template: {metadata: {annotations: {" + annotation +
           ": x}}, spec: {containers: [{name: c, image: i}]}}";
  };
  read(manifest("Job", pod("kueue.x-k8s.io/podset-required-topology"),
                "labels: {kueue.x-k8s.io/max-exec-time-seconds: x}"));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("podset-required-topology"), HasSubstr("max-exec-time-seconds")));
  read(manifest("JobSet", "replicatedJobs: [{name: w, template: {spec: {" +
                              pod("alpha.jobset.sigs.k8s.io/exclusive-topology") + "}}}]"));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("exclusive-topology")));
  read(manifest("PyTorchJob", "pytorchReplicaSpecs: {Master: {" + pod("fedsched/priority") + "}}"));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("fedsched/priority has no effect on a template")));
}

TEST_F(ManifestKinds, APyTorchJobMayHaveWorkersAlone) {
  const JobSpec spec = read(manifest(
      "PyTorchJob",
      fmt::format("nprocPerNode: '8', elasticPolicy: {{minReplicas: 1}}, runPolicy: {{backoffLimit: 2}}, "
                  "pytorchReplicaSpecs: {{Worker: {{replicas: 4, {}}}}}",
                  kPodTemplate)));
  EXPECT_EQ(std::tuple(spec.job.tasks.at(0).unit(), spec.programs[0].retries,
                       spec.programs[0].env.at("PET_NPROC_PER_NODE")),
            std::tuple(4, 2, "8"));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("elasticPolicy")));
  EXPECT_THAT(input_error([&] { read(manifest("PyTorchJob", "pytorchReplicaSpecs: {}")); }),
              HasSubstr("no pods"));
}

}  // namespace
}  // namespace fedsched::kubernetes
