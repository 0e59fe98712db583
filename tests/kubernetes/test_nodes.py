"""Which nodes get pods."""

import json

from case import HELD, Case
from kube_rig.api import Refused, eventually, pod

OTHERS = "/api/v1/namespaces/default/pods"


class Nodes(Case):
    def nodes_for(self, *flags, **spec):
        """Where three pods go that need a node each, as far as there are nodes."""
        manifest = pod("p", {"cpu": "3"}, command=("sleep", "0.2"))
        manifest["spec"].update(spec)
        job = self.ask("submit", self.write("pod.json", manifest), "--instances", 3, *flags).strip()
        self.ask("wait", job)
        return self.nodes_of(job)

    def test_taints_cordons_and_readiness_keep_pods_off(self):
        self.east.add_node("plain")
        self.east.add_node("tainted", spec={"taints": [{"key": "team", "value": "ml", "effect": "NoSchedule"}]})
        self.east.add_node("cordoned", spec={"unschedulable": True})
        self.east.add_node("dead", ready=False)
        self.up()
        self.assertEqual(self.nodes_for(), {"plain"})
        self.assertEqual(self.nodes_for(tolerations=[{"key": "team", "value": "web"}]), {"plain"})
        self.assertEqual(self.nodes_for(tolerations=[{"key": "team", "value": "ml"}]), {"plain", "tainted"})
        self.assertEqual(self.nodes_for("--node-labels", "tolerate:team"), {"plain", "tainted"})
        self.assertIn({"key": "team", "operator": "Exists"}, self.runs()[-1].pod["spec"]["tolerations"])
        self.server.kubectl("cordon", "plain")
        self.await_text("3 of 4 nodes take no pods", "cluster", "list")
        job = self.submit()
        self.await_text("plain: cordoned", "explain", job)
        self.server.kubectl("uncordon", "cordoned")
        self.ask("wait", job)
        self.assertEqual(self.nodes_of(job), {"cordoned"})

    def test_selectors_and_affinity_hold_among_many_nodes_and_across_clusters(self):
        for number in range(70):
            self.east.add_node(f"e{number}", labels={"zone": "a", "rank": str(number)})
        self.west.add_node("w", labels={"zone": "b", "ssd": ""})
        self.up(self.entry(self.east), self.entry(self.west))

        def affinity(*terms):
            return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}

        def term(key, operator, *values, kind="matchExpressions"):
            return {kind: [{"key": key, "operator": operator, "values": values}]}

        self.assertEqual(self.nodes_for(nodeSelector={"ssd": ""}), {"w"})
        self.assertEqual(self.nodes_for(nodeSelector={"kubernetes.io/hostname": "e41"}), {"e41"})
        self.assertEqual(self.nodes_for(nodeName="e7"), {"e7"})
        self.assertEqual(self.nodes_for(affinity=affinity(term("rank", "DoesNotExist"))), {"w"})
        either = affinity(term("rank", "Gt", "68"), term("metadata.name", "In", "e3", kind="matchFields"), term("ssd", "Exists"))
        self.assertEqual(self.nodes_for(affinity=either, nodeSelector={"zone": "a"}), {"e69", "e3"})
        self.assertIn("no node has those labels", self.fail_with(2, "submit", "--node-labels", "kubernetes.io/hostname=e70", "--", "true"))

    def test_other_schedulers_pods_count_until_they_are_gone(self):
        self.east.add_node("a", gpu=2)
        self.east.confirms_deletions = False
        self.admin.call("POST", OTHERS, pod("done", {"cpu": "1"}, "a", ("true",)))
        self.admin.call("POST", OTHERS, pod("busy", {"cpu": "2500m", "nvidia.com/gpu": "1"}, "a"))
        eventually(lambda: self.admin.items(OTHERS + "?fieldSelector=status.phase=Succeeded"))
        self.up()
        self.ask("wait", self.submit("--cpu", "1.5", "--gpu", "1"))
        waiting = [self.submit("--cpu", "2"), self.submit("--gpu", "2")]
        self.admin.send("DELETE", OTHERS + "/busy")
        for job in waiting:
            self.await_text("taken by other schedulers' pods", "explain", job)
        self.ask("wait", self.submit())
        self.assertEqual([self.job(job)["state"] for job in waiting], ["queued"] * 2)
        self.east.confirms_deletions = True
        self.ask("wait")

    def test_a_job_that_others_keep_out_holds_up_nothing_and_moves_when_it_can(self):
        for kubelet, cpu in ((self.east, 8), (self.west, 4)):
            kubelet.add_node("a", cpu)
            kubelet.server.admin.call("POST", OTHERS, pod("daemon", {"cpu": str(cpu - 1)}, "a"))
        self.up(self.entry(self.east), self.entry(self.west), flags=("--policy", "late/fifo/best-fit"))
        job = self.submit("--cpu", "3", "--priority", "9")
        self.await_text("Cluster: east", "explain", job)
        self.ask("wait", self.submit("--allowed-clusters", "east"))
        self.west.server.admin.send("DELETE", OTHERS + "/daemon")
        self.assertIn("in west", self.ask("wait", job))

    def test_a_node_gets_no_more_pods_than_it_allows(self):
        self.east.add_node("a", pods=3)
        self.admin.call("POST", OTHERS, pod("daemon", {}, "a"))
        self.up()
        job = self.submit("--cpu", "0", "--instances", "5", command=HELD)
        self.await_running(2)
        self.await_text("as many instances as they may", "explain", job)
        self.release()
        self.ask("wait")

    def test_a_cluster_grows_from_nothing_while_jobs_run(self):
        self.up()
        self.assertIn("has any node", self.fail_with(2, "submit", "--", "true"))
        self.east.add_node("z", 1)
        self.await_text("0 / 1", "cluster", "list")
        self.submit("--instances", "3", command=HELD)
        self.await_running(1)
        self.east.add_node("a", 2)
        self.await_running(3)
        self.release()
        self.ask("wait")
        self.assertFalse(json.loads(self.ask("status", "--json"))["fell_back"])

    def test_the_clusters_own_scheduler_can_pick_the_nodes(self):
        for name, cpu in (("a", 2), ("b", 4), ("c", 8)):
            self.east.add_node(name, cpu)
        self.enterContext(self.server.scheduler())
        self.up(self.entry(self.east, scheduler="kubernetes"), flags=("--policy", "least-load/fifo/first-fit"))
        first = self.submit("--cpu", "2", command=HELD)
        self.assertEqual(self.await_running(1)[0].node, "c", "first-fit would take a")
        self.await_text("node c", "explain", first)
        self.submit("--cpu", "2", "--instances", "9", command=HELD)
        self.await_running(7)
        self.assertEqual(len(self.pods()), 7, "the rest wait in fedsched's queue")
        self.release()
        self.ask("wait")

    def test_usage_comes_from_the_metrics_api_if_there_is_one(self):
        self.east.add_node("a", 4)
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        self.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
            "metadata": {"name": "nodes.metrics.k8s.io", "annotations": {"api-approved.kubernetes.io": "unapproved, for a test"}},
            "spec": {"group": "metrics.k8s.io", "scope": "Cluster", "names": {"plural": "nodes", "kind": "NodeMetrics"},
                     "versions": [{"name": "v1beta1", "served": True, "storage": True, "schema": schema}]}})

        def publish():
            try:
                return self.admin.call("POST", "/apis/metrics.k8s.io/v1beta1/nodes", {
                    "apiVersion": "metrics.k8s.io/v1beta1", "kind": "NodeMetrics", "metadata": {"name": "a"},
                    "usage": {"cpu": "3000000000n", "memory": "4194304Ki"}})
            except Refused:
                return None

        eventually(publish)
        self.up()
        self.assertNotIn("metrics API", self.await_text("75%", "cluster", "list"))
        self.assertEqual(json.loads(self.ask("cluster", "list", "--json"))["clusters"][0]["usage"], {"cpu": 0.75, "memory": 0.25})
