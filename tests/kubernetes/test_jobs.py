"""Commands and manifests, from submission to logs."""

import csv
import json

from case import HELD, Case, job_manifest
from kube_rig.api import eventually
from kube_rig.control_plane import ROOT

EXAMPLES = ROOT / "examples/kubernetes"


def most_at_once(runs):
    return max(sum(other.start <= run.start < other.end for other in runs) for run in runs)


class Jobs(Case):
    def setUp(self):
        super().setUp()
        self.east.add_node("a")

    def test_the_manuals_way_from_two_kubeconfigs_to_a_finished_job(self):
        self.west.add_node("b")
        entries = [self.entry(kubelet) for kubelet in (self.east, self.west)]
        self.up(*({key: entry[key] for key in ("name", "kubeconfig", "namespace")} for entry in entries))
        self.assertIn("needs an image", self.fail_with(2, "submit", "--", "true"))
        job = self.ask("submit", EXAMPLES / "job.yaml").strip()
        self.ask("wait", job)
        logs = self.ask("logs", job)
        for shard in range(4):
            self.assertIn(f"shard {shard} ran in {self.job(job)['cluster']}\n", logs)
        self.assertEqual({run.pod["metadata"]["labels"]["batch.kubernetes.io/job-completion-index"] for run in self.runs()}, set("0123"))
        self.assertIn("east: it has no metrics API", self.ask("cluster", "list"))

    def test_a_window_of_alibaba_shaped_jobs_runs_on_three_clusters(self):
        for kubelet, count in zip(self.kubelets, (1, 3, 2)):
            for number in range(count):
                kubelet.add_node(f"n{number}", 16, "64Gi")
        self.ask("trace", "generate", "--jobs", 40, "--max-instances", 40, "--seed", 1, "--out", "window.csv")
        with (self.folder / "window.csv").open() as rows:
            instances = sum(int(row["instances"]) for row in csv.DictReader(rows))
        self.up(*map(self.entry, self.kubelets))
        self.ask("play", "--workload", "window.csv", "--at-once", "--speed", 500, "--image", "busybox")
        self.ask("wait")
        self.assertEqual([run.exit_code for run in self.runs()], [0] * instances)
        self.assertTrue(all(kubelet.runs for kubelet in self.kubelets))

    def test_a_command_arrives_as_it_was_written_and_its_log_outlasts_its_pod(self):
        self.up()
        job = self.submit("--name", "Üñï <b>", "--env", "X=$$ $(Y)", "--memory", "1Gi",
                          command=("sh", "-c", 'printf "%s|%s|%s" "$X" \'$$\' $FEDSCHED_NODE; exit 3'))
        self.assertIn("exited with status 3", self.fail_with(1, "wait", job))
        eventually(lambda: not self.pods())
        self.assertEqual(self.ask("logs", job), "$$ $(Y)|$$|a")
        self.assertEqual(self.job(job)["exit_code"], 3)

    def test_logs_come_while_it_runs_and_cancel_waits_for_the_kubelet(self):
        self.up()
        job = self.submit(command=HELD)
        self.await_text("waiting", "logs", job)
        self.east.confirms_deletions = False
        self.ask("cancel", job)
        self.await_text("is being deleted, and node a has not confirmed", "explain", job)
        self.assertEqual(self.job(job)["state"], "running")
        self.east.confirms_deletions = True
        self.assertIn("was cancelled", self.fail_with(1, "wait", job))
        self.assertEqual(self.ask("logs", job), "waiting\n")

    def test_a_log_beyond_the_limit_keeps_its_end(self):
        self.up(flags=("--log-limit", "1Mi"))
        self.ask("wait", self.submit(command=("seq", "300000")))
        self.assertLess(len(self.await_text("\n300000\n", "logs", 1)), 1_100_000)

    def test_parallelism_bounds_the_pods_and_backoff_limit_counts_all_failures(self):
        self.up()
        self.ask("submit", self.write("j.json", job_manifest("sleep 0.3", completions=7, parallelism=3)))
        self.ask("wait", 1)
        self.assertEqual((len(self.runs("1")), most_at_once(self.runs("1"))), (7, 3))
        fails_once = 'test "$FEDSCHED_TRY" -gt 1'
        self.ask("submit", self.write("j.json", job_manifest(fails_once, completions=3, backoffLimit=3)))
        self.ask("wait", 2)
        self.ask("submit", self.write("j.json", job_manifest(fails_once, completions=3, backoffLimit=2)))
        self.fail_with(1, "wait", 3)
        self.assertEqual([run.exit_code for run in self.runs("3")].count(1), 3)

    def test_deadlines_of_a_job_and_of_a_pod(self):
        self.up()
        self.ask("submit", self.write("j.json", job_manifest("sleep 100", activeDeadlineSeconds=1)))
        self.submit("--time-limit", "1", command=("sleep", "100"))
        self.assertIn("exceeded its deadline of 1 s", self.fail_with(1, "wait", 1))
        self.assertIn("exceeded its time limit of 1 s", self.fail_with(1, "wait", 2))

    def test_a_pod_manifest_keeps_its_types_and_its_containers(self):
        self.up()
        self.ask("submit", self.write("pod.yaml", """
apiVersion: v1
kind: Pod
metadata: {name: two, namespace: batch, labels: {team: "7"}}
spec:
  enableServiceLinks: no
  volumes: [{name: v, secret: {secretName: s, optional: true, defaultMode: 0440}}]
  containers:
    - &first {name: one, image: busybox, command: [echo, "1"], resources: {limits: {cpu: 1.5}}}
    - {<<: *first, name: two}
"""))
        self.ask("wait", 1)
        pod = self.runs()[0].pod
        self.assertEqual((pod["spec"]["enableServiceLinks"], pod["spec"]["volumes"][0]["secret"]["defaultMode"]), (False, 0o440))
        self.assertEqual((pod["metadata"]["labels"]["team"], self.runs()[0].request["cpu"]), ("7", 3000))
        self.assertEqual(self.ask("logs", 1), "[container one]\n1\n[container two]\n1\n")

    def test_what_the_server_refuses_for_good_fails_the_job_in_its_words(self):
        self.up()
        for change, words in (({"imagePullPolcy": "Always"}, "imagePullPolcy"), ({"securityContext": {"capabilities": {"add": ["NET_ADMIN"]}}}, "PodSecurity")):
            manifest = job_manifest("true", backoffLimit=0)
            manifest["spec"]["template"]["spec"]["containers"][0].update(change)
            self.assertIn(words, self.fail_with(1, "wait", self.ask("submit", self.write("j.json", manifest)).strip()))

    def test_each_job_goes_to_a_kind_of_cluster_that_can_run_it(self):
        self.east.add_node("g", gpu=1, spec={"taints": [{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}]})
        self.up(self.entry(self.east, image=None), {"name": "host", "nodes": [{"cpu": 1}]})
        jobs = [self.submit(*flags) for flags in (("--image", "busybox"), ()) * 3]
        self.ask("wait")
        self.assertEqual([self.job(job)["cluster"] for job in jobs], ["east", "host"] * 3)
        self.ask("wait", self.submit("--image", "busybox", "--gpu", "1"))
        self.assertIn("fractional GPU", self.fail_with(2, "submit", "--image", "busybox", "--gpu", "0.5", "--", "true"))

    def test_what_kubectl_lists_can_be_replayed(self):
        self.west.add_node("b", 8, spec={"taints": [{"key": "spot", "effect": "NoSchedule"}]})
        self.west.add_node("c", spec={"unschedulable": True})
        for number in range(3):
            pod = job_manifest("sleep 1")["spec"]["template"]
            pod["spec"]["nodeName"] = "a"
            owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "etl", "uid": "1"}
            self.admin.call("POST", "/api/v1/namespaces/default/pods", {"metadata": {"name": f"p{number}", "ownerReferences": [owner][:number]}, **pod})
        eventually(lambda: len(self.admin.items("/api/v1/pods?fieldSelector=status.phase=Succeeded")) == 3)
        self.write("pods.json", self.server.kubectl("get", "pods", "-A", "-o", "json"))
        for kubelet in (self.east, self.west):
            self.write(f"{kubelet.server.name}-nodes.json", kubelet.server.kubectl("get", "nodes", "-o", "json"))
        self.ask("trace", "convert", "pods.json", "--out", "history.csv")
        self.ask("trace", "convert", "east-nodes.json", "west-nodes.json", "--out", "clusters.yaml")
        self.ask("replay", "--workload", "history.csv", "--federation", "clusters.yaml", "--policy", "learned", "--out", "out")
        summary = json.loads((self.folder / "out/summary.json").read_text())
        self.assertEqual((summary["jobs"], summary["instances"]), (2, 3))
        self.assertNotIn("west", (self.folder / "out/schedule.csv").read_text())
