"""Living beside kube-scheduler, the controller manager, kubectl and an autoscaler."""

import json

from case import HELD, FullCase, job_manifest
from kube_rig.api import eventually, pod

OTHERS = "/api/v1/namespaces/default/pods"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
POOL = {"name": "gpu", "count": 2, "min_count": 0, "cpu": 4, "memory": "16Gi", "gpu": 1, "price": 3, "labels": {"pool": "gpu"}}


def keeping_away_from(labels, **more):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}, **more}]}}


def replicated(name, script, pods=1, replicas=1, after=None):
    template = {"spec": job_manifest(script, parallelism=pods, completions=pods)["spec"]}
    return {"name": name, "replicas": replicas, "template": template, "dependsOn": [{"name": after, "status": "Complete"}] if after else []}


def job_set(*parts, **spec):
    return {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "metadata": {"name": "s"}, "spec": {"replicatedJobs": parts, **spec}}


class Neighbours(FullCase):
    def test_a_pod_of_higher_priority_gets_the_room_that_the_scheduler_frees_for_it(self):
        self.east.add_node("a")
        self.create("/apis/scheduling.k8s.io/v1/priorityclasses", {"metadata": {"name": "production"}, "value": 1000})
        self.up()
        self.submit("--instances", 12, command=HELD)
        self.await_running(4)
        urgent = pod("urgent", {"cpu": "3"})
        urgent["spec"]["priorityClassName"] = "production"
        self.admin.call("POST", OTHERS, urgent)
        eventually(lambda: self.admin.call("GET", OTHERS + "/urgent")["status"]["phase"] == "Running", "it runs", 30)
        self.assertEqual(len(self.runs()), 4)
        self.release()
        self.ask("wait")

    def test_another_pods_anti_affinity_is_kept_to(self):
        for name in "ab":
            self.east.add_node(name)
        quiet = pod("database", {"cpu": "1"}, "a")
        quiet["spec"]["affinity"] = keeping_away_from({"job-name": "j"}, namespaces=["batch"])
        self.admin.call("POST", OTHERS, quiet)
        self.up(flags=("--policy", "least-load/fifo/first-fit"))
        jobs = [self.submit_manifest(job_manifest("true", parallelism=3)), self.submit()]
        self.ask("wait")
        self.assertEqual([self.nodes_of(job) for job in jobs], [{"b"}, {"a"}])

    def test_the_scheduler_places_what_is_not_modelled_and_until_then_the_job_is_queued(self):
        for name in "ab":
            self.east.add_node(name)
        self.up()
        apart, port = job_manifest(HELD[2], parallelism=3), job_manifest("true")
        apart["spec"]["template"]["spec"]["affinity"] = keeping_away_from({"job-name": "j"})
        first = self.submit_manifest(apart)
        self.assertEqual({run.node for run in self.await_running(2)}, {"a", "b"})
        second = self.submit_manifest(port)
        self.await_text("Unschedulable", "explain", second)
        self.assertEqual([self.job(job)["state"] for job in (first, second)], ["running", "queued"])
        self.release()
        self.ask("wait")
        self.assertEqual(len(self.runs()), 4)

    def test_a_job_that_the_scheduler_cannot_place_goes_elsewhere(self):
        self.east.add_node("a")
        self.west.add_node("b")
        self.admin.call("POST", OTHERS, {**pod("database", {}, "a"), "spec": {
            **pod("database", {}, "a")["spec"], "affinity": keeping_away_from({"job-name": "j"}, namespaceSelector={})}})
        self.up(self.entry(self.east, start_timeout="1s"), self.entry(self.west))
        self.assertIn("in west", self.ask("wait", self.submit_manifest(job_manifest("true"), "--preferred-clusters", "east")))

    def test_kubectl_drains_a_node_and_its_pod_runs_on_another(self):
        for name in "ab":
            self.east.add_node(name)
        self.up()
        job = self.submit(command=HELD)
        self.server.kubectl("drain", self.await_running(1)[0].node)
        eventually(lambda: len(self.runs()) == 2)
        self.release()
        self.ask("wait", job)
        self.assertEqual(self.nodes_of(job), {"a", "b"})

    def test_a_burst_makes_unbound_pods_that_run_once_their_nodes_come(self):
        self.east.add_node("fixed")
        self.up(self.entry(self.east, nodes=[POOL]))
        self.ask("wait", self.submit())
        job = self.submit("--gpu", 1, "--instances", 3, command=HELD)
        self.await_text("waits for a new node of group 'gpu'", "explain", job)
        eventually(lambda: len(self.pods()) == 2)
        self.assertEqual([(each["spec"].get("nodeName"), each["spec"]["nodeSelector"]) for each in self.pods()], [(None, {"pool": "gpu"})] * 2)
        self.assertEqual(self.job(job)["state"], "queued")
        for name in ("new-1", "new-2"):
            self.east.add_node(name, gpu=1, labels={"pool": "gpu"})
        self.await_running(2, job)
        self.release()
        self.ask("wait", job)
        self.assertEqual(len(self.runs(job)), 3)
        eventually(lambda: json.loads(self.ask("cluster", "list", "--json"))["clusters"][0]["capacity"]["gpu"] == 2, "no GPU counts twice")

    def test_a_gang_waits_on_its_present_node_until_its_new_one_is_up(self):
        self.east.add_node("fixed", gpu=1)
        self.up(self.entry(self.east, nodes=[POOL]))
        job = self.submit("--gpu", 1, "--instances", 2, "--gang")
        self.await_text("waits for a new node of group 'gpu'", "explain", job)
        self.assertEqual(([each["spec"].get("nodeName") for each in self.pods()], self.job(job)["state"]), ([None], "queued"))
        self.east.add_node("new", gpu=1, labels={"pool": "gpu"})
        self.ask("wait", job)
        self.assertEqual(sorted(self.nodes_of(job)), ["fixed", "new"])

    def test_the_clusters_scheduler_does_not_move_a_pod_to_an_elastic_node(self):
        self.east.add_node("fixed", cpu=2)
        self.east.add_node("paid", cpu=16, gpu=1, labels={"pool": "gpu"})
        self.up(self.entry(self.east, nodes=[{**POOL, "cpu": 16}]), queues=[{"name": "thrifty", "burst_after": "never"}])
        manifest = job_manifest("true")
        spec = manifest["spec"]["template"]["spec"]
        spec["containers"][0]["resources"]["requests"]["cpu"] = "1"
        spec["topologySpreadConstraints"] = [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway"}]
        job = self.submit_manifest(manifest, "--queue", "thrifty")
        self.ask("wait", job)
        self.assertEqual(list(self.nodes_of(job)), ["fixed"])

    def test_a_pod_that_lacks_its_volume_does_not_close_the_group(self):
        self.east.add_node("fixed")
        self.up(self.entry(self.east, nodes=[POOL], start_timeout="2s"))
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        self.create("/api/v1/namespaces/batch/persistentvolumeclaims", {"metadata": {"name": "unbound"}, "spec": claim})
        manifest = job_manifest("true")
        manifest["spec"]["template"]["spec"].update(nodeSelector={"pool": "gpu"}, volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "unbound"}}])
        job = self.submit_manifest(manifest)
        self.await_text("did not start within 2 s", "explain", job)
        self.ask("cancel", job)
        self.await_text("waits for a new node of group 'gpu'", "explain", self.submit("--gpu", 1))

    def test_if_no_node_comes_the_job_goes_elsewhere(self):
        self.west.add_node("b", gpu=1)
        self.up(self.entry(self.east, nodes=[POOL], start_timeout="1s"), self.entry(self.west))
        self.submit("--gpu", 1, "--allowed-clusters", "west", command=HELD)
        self.await_running(1)
        job = self.submit("--gpu", 1)
        self.await_text("no node came for group 'gpu'", "cluster", "list")
        self.release()
        self.assertIn("in west", self.ask("wait", job))


class Training(FullCase):
    def setUp(self):
        super().setUp()
        self.east.add_node("a")
        self.up()

    def selected_by(self, name):
        def service():
            return [each for each in self.admin.items("/api/v1/namespaces/batch/services") if each["metadata"]["name"] == name]

        spec = eventually(service)[0]["spec"]
        self.assertEqual(spec["clusterIP"], "None")
        return sorted(each["spec"]["hostname"] for each in self.pods() if spec["selector"].items() <= each["metadata"]["labels"].items())

    def test_a_pytorch_job_is_one_gang_that_knows_its_master(self):
        template = job_manifest(HELD[2])["spec"]["template"]
        template["spec"]["containers"][0]["env"] = [{"name": "RANK", "value": "7"}]
        self.submit_manifest({"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "t"}, "spec": {
            "pytorchReplicaSpecs": {"Worker": {"replicas": 2, "template": template}, "Master": {"template": template}}}})
        runs = self.await_running(3)
        self.assertEqual({run.pod["spec"]["hostname"]: run.environment["RANK"] for run in runs},
                         {"t-master-0": "0", "t-worker-0": "1", "t-worker-1": "2"})
        ((address, port, size),) = {tuple(run.environment[key] for key in ("MASTER_ADDR", "MASTER_PORT", "WORLD_SIZE")) for run in runs}
        self.assertEqual((self.selected_by(address), port, size), (["t-master-0"], "23456", "3"))
        self.release()
        self.ask("wait")

    def test_a_job_set_waits_for_another_of_its_name(self):
        manifest = job_set(replicated("w", HELD[2], pods=2))
        first, second = self.submit_manifest(manifest), self.submit_manifest(manifest)
        self.await_text(f"the same DNS name as a pod of job {first}", "explain", second)
        self.await_running(2, first)
        self.assertEqual(self.runs(second), [])
        self.release()
        self.ask("wait", first, second)

    def test_a_later_stage_does_not_wait_for_a_server_that_runs_on(self):
        stages = replicated("server", "sleep 1000"), replicated("init", "true"), replicated("train", "true", after="init")
        self.ask("wait", self.submit_manifest(job_set(*stages, successPolicy={"operator": "All", "targetReplicatedJobs": ["train"]})))
        self.assertEqual(len(self.runs()), 3)

    def test_a_later_stage_beyond_the_whole_quota_fails_the_job(self):
        self.create("/api/v1/namespaces/batch/resourcequotas", {"metadata": {"name": "two"}, "spec": {"hard": {"pods": "2"}}})
        eventually(lambda: self.admin.call("GET", "/api/v1/namespaces/batch/resourcequotas/two")["status"])
        job = self.submit_manifest(job_set(replicated("init", "true"), replicated("w", "sleep 1000", pods=3, after="init")))
        eventually(lambda: self.job(job)["state"] == "failed", "the job fails", 60)
        self.assertIn("larger than the namespace's whole quota", self.job(job)["message"])

    def test_a_job_set_has_its_dns_names_and_succeeds_with_its_driver(self):
        job = self.submit_manifest({"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "metadata": {"name": "s"}, "spec": {
            "successPolicy": {"operator": "All", "targetReplicatedJobs": ["driver"]},
            "replicatedJobs": [replicated("driver", HELD[2], 1, 1), replicated("w", "sleep 1000", 2, 2)]}})
        self.assertEqual({run.environment["WORLD_SIZE"] for run in self.await_running(5)}, {"5"})
        self.assertEqual(self.selected_by("s"), ["s-driver-0-0", "s-w-0-0", "s-w-0-1", "s-w-1-0", "s-w-1-1"])
        self.release()
        self.ask("wait", job)
        eventually(lambda: "s" not in [each["metadata"]["name"] for each in self.admin.items("/api/v1/namespaces/batch/services")], "it is collected", 60)

    def test_limits_for_each_index_and_policies_for_failure_and_success(self):
        def run(status, script, **spec):
            job = self.submit_manifest(job_manifest(script, completions=4, parallelism=4, completionMode="Indexed", **spec))
            text = self.fail_with(status, "wait", job)
            return text, sorted(int(each.environment["JOB_COMPLETION_INDEX"]) for each in self.runs(job))

        fails_first = 'test "$JOB_COMPLETION_INDEX" != 0 || exit 42'
        text, indexes = run(1, fails_first, backoffLimitPerIndex=1)
        self.assertEqual(indexes, [0, 0, 1, 2, 3])
        self.assertIn("1 of 4 instances failed", text)
        on_42 = {"onExitCodes": {"operator": "In", "values": [42]}}
        self.assertEqual(run(1, fails_first, backoffLimitPerIndex=5, podFailurePolicy={"rules": [{"action": "FailIndex", **on_42}]})[1], [0, 1, 2, 3])
        text, indexes = run(1, fails_first + "; sleep 1000", podFailurePolicy={"rules": [{"action": "FailJob", **on_42}]})
        self.assertEqual(indexes.count(0), 1)
        self.assertIn("podFailurePolicy", text)
        run(0, 'test "$JOB_COMPLETION_INDEX" = 2 || sleep 1000', successPolicy={"rules": [{"succeededIndexes": "1-2", "succeededCount": 1}]})
