"""Evictions, refusals by kubelets, and clusters that lack what a job needs."""

import time
from itertools import pairwise

from case import HELD, Case, add_team, job_manifest
from kube_rig.api import Refused, eventually, pod
from kube_rig.control_plane import control_planes
from kube_rig.federation import NotUp
from kube_rig.kubelet import Kubelet

BATCH = "/api/v1/namespaces/batch"


def manifest_with(command=("true",), labels=None, **spec):
    manifest = pod("p", {"cpu": "1"}, command=command)
    manifest["metadata"]["labels"] = labels
    manifest["spec"].update(spec)
    return manifest


class Evictions(Case):
    def setUp(self):
        super().setUp()
        self.east.add_node("a")
        self.up()

    def evict_next(self):
        (run,) = eventually(lambda: [each for each in self.runs() if each.start and not each.end and not each.is_evicted])
        self.east.evict(run)

    def test_an_evicted_pod_that_exits_with_0_runs_again(self):
        job = self.submit(command=HELD)
        self.evict_next()
        self.await_text("was evicted (TerminationByKubelet", "explain", job)
        self.release()
        self.ask("wait", job)
        self.assertEqual(len(self.runs()), 2)

    def test_disruptions_are_spaced_out_and_then_use_up_retries(self):
        job = self.submit("--max-disruptions", 1, "--retries", 1, command=HELD)
        for _ in range(3):
            self.evict_next()
        self.assertRegex(self.fail_with(1, "wait", job), "was evicted .* on try 3")
        for pause, (earlier, later) in zip((1, 2), pairwise(self.runs()), strict=True):
            self.assertGreaterEqual(later.start - earlier.end, pause)

    def test_a_failure_policy_can_ignore_disruptions_or_count_them(self):
        for action, status in (("Count", 1), ("Ignore", 0)):
            policy = {"rules": [{"action": action, "onPodConditions": [{"type": "DisruptionTarget"}]}]}
            job = self.submit_manifest(job_manifest(HELD[2], backoffLimit=0, podFailurePolicy=policy), "--max-disruptions", 5 * status)
            self.evict_next()
            if status == 0:
                self.release()
            self.fail_with(status, "wait", job)
            self.assertEqual(len(self.runs(job)), 2 - status)


class Refusals(Case):
    expects_refusals = True

    def test_a_runtime_class_narrows_the_nodes_and_closes_none(self):
        for name in "abc":
            self.east.add_node(name, labels={"sandbox": "yes"} if name == "c" else {})
        self.create("/apis/node.k8s.io/v1/runtimeclasses", {
            "metadata": {"name": "sandbox"}, "handler": "runsc", "scheduling": {"nodeSelector": {"sandbox": "yes"}}})
        self.up(flags=("--policy", "least-load/fifo/first-fit"))
        jobs = [self.submit_manifest(manifest_with(runtimeClassName="sandbox")), self.submit()]
        self.ask("wait")
        self.assertEqual([(run.node, run.refusal) for run in self.runs(jobs[0])], [("a", "NodeAffinity"), ("c", "")])
        self.assertEqual(self.nodes_of(jobs[1]), {"a"})

    def test_a_node_that_does_not_suit_a_pod_costs_no_retry(self):
        reasons = ("TopologyAffinityError", "SysctlForbidden", "InvalidNodeInfo", "PodOSNotSupported", "")
        for name, reason in zip("abcde", reasons, strict=True):
            self.east.add_node(name)
            self.east.objections[name] = reason
        self.up(self.entry(self.east, start_timeout="1s"), flags=("--policy", "least-load/fifo/first-fit"))
        self.ask("wait", self.submit_manifest(manifest_with(labels={"picky": "yes"})))
        self.assertEqual(tuple(run.refusal for run in self.runs()), reasons)
        self.east.objections["e"] = "SysctlForbidden"
        self.assertRegex(self.fail_with(1, "wait", self.submit_manifest(manifest_with(labels={"picky": "yes"}))),
                         "no cluster can start it.*SysctlForbidden.*no other node suits it")

    def test_a_job_goes_to_the_cluster_that_has_what_it_names(self):
        for kubelet in (self.east, self.west):
            kubelet.add_node("a")
        self.up(self.entry(self.east), self.entry(self.west))
        needs = {"serviceaccounts": {"serviceAccountName": "own"},
                 "secrets": {"volumes": [{"name": "v", "secret": {"secretName": "own"}}]},
                 "configmaps": {"volumes": [{"name": "v", "projected": {"sources": [{"configMap": {"name": "own"}}]}}]}}
        for resource, spec in needs.items():
            self.create(f"{BATCH}/{resource}", {"metadata": {"name": "own"}}, self.west)
            self.assertIn("in west", self.ask("wait", self.submit_manifest(manifest_with(**spec), "--preferred-clusters", "east")))
        self.assertEqual(self.east.runs, {})

    def test_a_job_waits_for_what_no_cluster_has_and_says_so(self):
        self.east.add_node("a")
        self.up()
        claim = self.submit_manifest(manifest_with(volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]))
        account = self.submit_manifest(manifest_with(serviceAccountName="late"))
        self.await_text("namespace batch has no PersistentVolumeClaim 'data'", "explain", claim)
        self.await_text("namespace batch has no ServiceAccount 'late'", "explain", account)
        self.assertEqual(self.job(claim)["state"], "queued")
        self.create(BATCH + "/serviceaccounts", {"metadata": {"name": "late"}})
        self.ask("wait", account)
        self.ask("cancel", claim)
        self.assertEqual(len(self.runs()), 1)

    def test_a_gang_beyond_a_whole_quota_goes_elsewhere_or_fails(self):
        for kubelet in (self.east, self.west):
            kubelet.add_node("a")
        self.up(self.entry(self.east), self.entry(self.west))
        self.create(BATCH + "/resourcequotas", {"metadata": {"name": "few"}, "spec": {"hard": {"cpu": "2"}}})

        def reset_use():
            self.admin.call("PATCH", BATCH + "/resourcequotas/few/status", {"status": {"hard": {"cpu": "2"}, "used": {"cpu": "0"}}})

        reset_use()
        job = self.submit("--gang", "--instances", 3, "--allowed-clusters", "east", command=HELD)
        self.assertIn("its gang is larger than the namespace's whole quota", self.fail_with(1, "wait", job))
        self.assertLessEqual(len(self.runs()), 2)
        reset_use()
        job = self.submit("--gang", "--instances", 3, "--preferred-clusters", "east", command=HELD)
        eventually(lambda: len(self.west.runs) == 3)
        self.release()
        self.assertIn("in west", self.ask("wait", job))

    def test_each_job_runs_in_its_own_namespace_and_only_in_a_served_one(self):
        self.east.add_node("a")
        self.west.add_node("b")
        add_team(self.west.server, "vision")
        self.up(self.entry(self.east, namespaces=["vision"]), self.entry(self.west, namespaces=["vision"]))
        jobs = {space: self.submit("--namespace", space, "--preferred-clusters", "east", command=("echo", space))
                for space in ("vision", "default")}
        self.ask("wait")
        self.assertEqual([[run.pod["metadata"]["namespace"] for run in self.runs(job)] for job in jobs.values()], [["vision"], ["batch"]])
        self.await_text("vision", "logs", jobs["vision"])
        self.assertIn("serves its namespace", self.fail_with(2, "submit", "--namespace", "kube-system", "--", "true"))

    def test_a_cluster_that_is_listed_twice_is_refused(self):
        self.east.add_node("a", gpu=8)
        with self.assertRaisesRegex(NotUp, "status 2: .*the same nodes as cluster"):
            self.up(self.entry(self.east), self.entry(self.east, name="again"))


class Restore(Case):
    def test_after_etcd_is_restored_a_pod_that_it_has_lost_runs_again(self):
        (server,) = self.enterContext(control_planes("restored"))
        kubelet = Kubelet(server, self.folder)
        self.addCleanup(kubelet.close)
        self.kubelets = [kubelet]
        kubelet.add_node("a")
        time.sleep(0.5)  # etcd writes to its disk in batches
        server.etcd.back_up()
        server.await_ready()
        self.up(self.entry(kubelet))
        for number in range(300):  # so that the restored server stays behind the agent
            server.admin.call("PATCH", "/api/v1/nodes/a", {"metadata": {"annotations": {"n": str(number)}}})
        job = self.submit(command=HELD)
        (lost,) = self.await_running(1)
        server.kill()
        lost.stop.set()
        server.etcd.restore()
        server.start()
        server.await_ready()
        eventually(lambda: len(self.runs()) == 2)
        self.release()
        self.ask("wait", job)
        with self.assertRaisesRegex(Refused, "Too large resource version", msg="a probe relies on this"):
            server.admin.send("GET", "/api/v1/pods?fieldSelector=metadata.name%3D-&resourceVersion=99999999")
