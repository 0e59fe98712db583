"""No fault loses a job, duplicates a pod or leaks one. `Case.tearDown` checks the last two."""

import os
import random
import signal
import time
from collections import Counter

from case import HELD, Case
from kube_rig.api import PODS, Client, Refused, eventually, pod
from kube_rig.control_plane import AGENT
from relay import Relay

FLOW_CONTROL = "/apis/flowcontrol.apiserver.k8s.io/v1"


class Faults(Case):
    def setUp(self):
        super().setUp()
        self.east.add_node("a")

    def up_behind_relay(self, flags=()):
        relay = Relay(self.server)
        self.addCleanup(relay.close)
        entry = self.entry(self.east)
        self.server.write_kubeconfig(self.folder / entry["kubeconfig"], server=relay.url)
        self.up(entry, flags=flags)
        return relay

    def await_grace(self):
        """The seconds that the only pod has been given to stop."""
        return eventually(lambda: self.pods()[0]["metadata"].get("deletionGracePeriodSeconds"), "the pod is being deleted", 30)

    def test_an_api_server_restarts_and_meanwhile_other_clusters_work(self):
        self.west.add_node("b")
        self.up(self.entry(self.east), self.entry(self.west))
        held = self.submit("--allowed-clusters", "east", "--instances", "6", command=HELD)
        self.await_running(4)
        self.server.kill()
        try:
            self.await_text("no answer from the API server", "explain", held)
            self.assertIn("in west", self.ask("wait", self.submit()))
            self.release()
        finally:
            self.server.start()
            self.server.await_ready()
        self.ask("wait")
        self.assertEqual(len(self.runs(held)), 6)

    def test_a_watch_expires_and_what_went_meanwhile_is_inferred(self):
        self.up()
        job = self.submit("--instances", "2", command=HELD)
        victim = self.await_running(2)[0]
        with self.frozen():
            self.server.kill()  # it keeps the history of events only in memory
            self.server.start()
            self.server.await_ready()
            self.admin.send("DELETE", f"{PODS}/{victim.name}")
            eventually(lambda: len(self.pods()) == 1)
        self.await_text("had its pod deleted", "explain", job)
        self.assertIn("watch_expired", self.federation.events("local-east"))
        self.release()
        self.ask("wait")
        self.assertEqual(len(self.runs()), 3)

    def test_too_many_requests(self):
        self.up()
        self.create(FLOW_CONTROL + "/prioritylevelconfigurations", {"metadata": {"name": "none"}, "spec": {
            "type": "Limited", "limited": {"nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}}})
        self.create(FLOW_CONTROL + "/flowschemas", {"metadata": {"name": "none"}, "spec": {
            "priorityLevelConfiguration": {"name": "none"}, "matchingPrecedence": 100, "rules": [{
                "subjects": [{"kind": "User", "user": {"name": AGENT}}],
                "resourceRules": [{"verbs": ["create", "get"], "apiGroups": [""], "resources": ["pods"], "namespaces": ["*"]}]}]}})

        def is_throttled():
            # That level serves one request at a time, and this one's body never comes.
            stalled = self.admin.connect()
            self.addCleanup(stalled.close)
            stalled.request("POST", PODS, headers={"Authorization": "Bearer " + self.server.agent_token, "Content-Length": "9"})
            try:
                return not Client(self.server.port, self.server.folder / "ca.crt", self.server.agent_token).send("GET", PODS + "/x")
            except Refused as refusal:
                return refusal.status == 429

        eventually(is_throttled)
        job = self.submit("--instances", "3")
        self.await_text("answered 429", "explain", job)
        self.admin.send("DELETE", FLOW_CONTROL + "/flowschemas/none")
        self.ask("wait")
        self.assertEqual(len(self.runs()), 3)

    def test_the_reply_to_a_create_is_lost(self):
        relay = self.up_behind_relay()
        relay.watches_flow.clear()
        relay.replies_to_lose = 2
        self.submit(command=HELD)
        eventually(lambda: len(relay.statuses) == 3)
        self.assertEqual(relay.statuses, [201, 409, 409])
        relay.watches_flow.set()
        self.release()
        self.ask("wait")
        self.assertEqual(len(self.runs()), 1)

    def test_a_job_is_cancelled_while_nobody_knows_whether_its_pod_exists(self):
        relay = self.up_behind_relay()
        relay.watches_flow.clear()
        relay.replies_to_lose = 1000
        job = self.submit(command=HELD)
        self.await_running(1)
        self.ask("cancel", job)
        self.await_text("cancelling", "status", job)
        relay.watches_flow.set()
        self.assertIn("was cancelled", self.fail_with(1, "wait", job))
        self.assertIsNotNone(self.runs()[0].end)

    def test_a_deleted_or_evicted_pod_runs_again_without_using_a_retry(self):
        self.up()
        job = self.submit("--instances", "2", "--gang", command=HELD)
        self.admin.send("DELETE", f"{PODS}/{self.await_running(2)[0].name}")
        eventually(lambda: len(self.runs()) == 4)
        name = self.await_running(2)[0].name
        self.admin.call("POST", f"{PODS}/{name}/eviction", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}})
        eventually(lambda: len(self.runs()) == 6)
        self.release()
        self.ask("wait")
        self.assertIn("EvictionByEvictionAPI", self.ask("explain", job))

    def test_a_node_is_deleted(self):
        self.east.add_node("b")
        self.up()
        manifest = pod("p", {"cpu": "3"}, command=HELD)
        manifest["spec"]["terminationGracePeriodSeconds"] = 1
        job = self.ask("submit", self.write("pod.json", manifest), "--instances", "2").strip()
        self.await_running(2)
        self.east.delete_node("a")
        self.await_text("lost its node a, which was deleted", "explain", job)
        self.await_text("3 / 4", "cluster", "list")
        self.release()
        self.ask("wait")
        self.assertEqual(sorted(run.node for run in self.runs()), ["a", "b", "b"])

    def test_another_scheduler_wins_the_race_for_a_node(self):
        self.expects_refusals = True
        self.east.add_node("b")
        self.east.unseen["a"] = Counter(cpu=3000)
        self.up(flags=("--policy", "least-load/fifo/first-fit"))
        job = self.submit("--cpu", "2")
        self.ask("wait", job)
        self.assertEqual([(run.node, run.refusal) for run in self.runs()], [("a", "OutOfcpu"), ("b", "")])
        self.assertIn("was refused by its node (OutOfcpu", self.ask("explain", job))

    def test_an_image_cannot_be_pulled_for_a_while(self):
        self.up()
        job = self.submit("--image", "missing:1")
        self.await_text('ImagePullBackOff: Back-off pulling image "missing:1"', "explain", job)
        self.east.can_pull_all = True
        self.ask("wait")
        self.assertEqual(len(self.runs()), 1)

    def test_an_image_can_never_be_pulled(self):
        self.up(self.entry(self.east, start_timeout="1s"))
        self.assertRegex(self.fail_with(1, "wait", self.submit("--image", "missing:1")), "did not start within 1 s: .*ImagePullBackOff")
        self.assertIn("ContainerCreating", self.fail_with(1, "wait", self.submit("--image", "missing-volume")))

    def test_a_kubelet_serves_no_logs_for_a_while(self):
        self.up()
        self.east.serves_logs = False
        job = self.submit(command=("echo", "kept"))
        held = self.submit(command=HELD)
        eventually(lambda: self.east.log_requests >= 2)
        self.ask("cancel", held)
        self.assertIn("was cancelled", self.fail_with(1, "wait", held))
        self.east.serves_logs = True
        self.await_text("kept", "logs", job)

    def test_requests_that_admission_adds_are_planned_for_after_the_first_wave(self):
        self.expects_refusals = True
        self.create("/api/v1/namespaces/batch/limitranges", {
            "metadata": {"name": "usual"}, "spec": {"limits": [{"type": "Container", "defaultRequest": {"cpu": "2"}}]}})
        self.up()
        self.ask("wait", self.submit("--cpu", "0", "--instances", "12", command=("sleep", "0.3")))
        self.assertEqual({run.environment["FEDSCHED_TRY"] for run in self.runs() if run.refusal}, {"1"})

    def test_a_job_that_a_whole_quota_cannot_hold_blocks_nothing_and_goes_back(self):
        self.up(self.entry(self.east, start_timeout="3s"))
        quotas = "/api/v1/namespaces/batch/resourcequotas"
        self.create(quotas, {"metadata": {"name": "few"}, "spec": {"hard": {"cpu": "1500m"}}})
        self.admin.call("PATCH", quotas + "/few/status", {"status": {"hard": {"cpu": "1500m"}, "used": {"cpu": "0"}}})
        self.submit("--cpu", "500m", command=HELD)
        large = self.submit("--cpu", "2")
        self.await_text("exceeded quota", "explain", large)
        self.ask("wait", self.submit("--cpu", "500m"))
        self.assertNotIn("cannot be created", self.ask("cluster", "list"))
        self.await_text("it started in cluster 'east' before, but it could not be created", "status", large)
        self.admin.send("DELETE", quotas + "/few")
        self.release()
        self.ask("wait")

    def test_a_quota_refuses_pods_and_later_jobs_go_elsewhere(self):
        self.west.add_node("b", 1)
        self.up(self.entry(self.east), self.entry(self.west))
        quotas = "/api/v1/namespaces/batch/resourcequotas"
        self.create(quotas, {"metadata": {"name": "few"}, "spec": {"hard": {"pods": "1"}}})
        self.admin.call("PATCH", quotas + "/few/status", {"status": {"hard": {"pods": "1"}, "used": {"pods": "0"}}})
        job = self.submit("--allowed-clusters", "east", "--instances", "2", command=HELD)
        self.await_text("exceeded quota: few", "explain", job)
        self.await_text("east: pods cannot be created", "cluster", "list")
        self.assertIn("in west", self.ask("wait", self.submit("--preferred-clusters", "east")))
        self.admin.send("DELETE", quotas + "/few")
        self.release()
        self.ask("wait")
        self.assertEqual(len(self.runs(job)), 2)

    def test_each_pod_runs_once_while_agents_are_killed_again_and_again(self):
        self.expects_crashes = True
        self.west.add_node("b")
        self.up(self.entry(self.east), self.entry(self.west))
        jobs = [self.submit("--instances", "5", command=("sh", "-c", f"echo $FEDSCHED_INSTANCE; sleep 0.{number % 5}")) for number in range(24)]
        chance = random.Random(1)

        def kill(agent):
            try:
                os.kill(self.federation.pid(agent), signal.SIGKILL)
                return True
            except (ProcessLookupError, FileNotFoundError, ValueError):
                return False

        for kills in range(20):
            eventually(lambda: len(self.runs()) >= 6 * kills)
            agent = chance.choice(["local-east", "local-east", "local-west", "global"])
            eventually(lambda: kill(agent))
        self.ask("wait")
        self.assertEqual([run.exit_code for run in self.runs()], [0] * 120)
        eventually(lambda: not self.pods() and not self.pods(self.west))
        for job in jobs:
            self.assertEqual(self.ask("logs", "--raw", job), "0\n1\n2\n3\n4\n")

    def test_pods_outlive_all_agents_and_their_ends_are_learnt(self):
        self.up()
        job = self.submit(command=("sh", "-c", HELD[2] + "; exit 7"))
        self.await_running(1)
        self.federation.stop()
        self.release()
        eventually(lambda: self.pods()[0]["status"]["phase"] == "Failed")
        with self.assertRaisesRegex(Exception, "have changed while it has jobs.*namespace batch"):
            self.up(self.entry(self.east, namespace="default"))
        self.up()
        self.assertIn("exited with status 7", self.fail_with(1, "wait", job))
        self.await_text("done", "logs", job)

    def test_a_lapsed_lease_deletes_the_pods_of_jobs_that_may_run_elsewhere(self):
        self.up(flags=("--lease", "3s"))
        jobs = [self.submit("--on-lost", fate, command=HELD) for fate in ("wait", "requeue")]
        self.await_running(2)
        with self.frozen("global"):
            eventually(lambda: [each["metadata"]["labels"]["fedsched/job"] for each in self.pods()] == jobs[:1])
        self.await_running(2)
        self.release()
        self.ask("wait")
        self.assertEqual([len(self.runs(job)) for job in jobs], [1, 2])

    def test_a_pod_that_is_first_seen_after_its_lease_has_lapsed_gets_one_second(self):
        relay = self.up_behind_relay(flags=("--lease", "3s"))
        relay.watches_flow.clear()
        self.east.confirms_deletions = False
        job = self.submit("--on-lost", "requeue", command=HELD)
        self.await_running(1)
        with self.frozen("global"):
            time.sleep(5)  # nothing shows the lapse while the agent has not seen the pod
            relay.watches_flow.set()
            self.assertEqual(self.await_grace(), 1)
            self.east.confirms_deletions = True
            eventually(lambda: not self.pods())
        self.release()
        self.ask("wait", job)
        self.assertEqual(len(self.runs()), 2)

    def test_a_lapsed_lease_cuts_short_the_grace_of_a_pod_that_is_being_stopped(self):
        self.up(flags=("--lease", "3s"))
        self.east.confirms_deletions = False
        job = self.submit("--on-lost", "requeue", command=HELD)
        self.await_running(1)
        self.ask("cancel", job)
        self.assertEqual(self.await_grace(), 30)
        with self.frozen("global"):
            eventually(lambda: self.await_grace() == 1, "the grace is cut short", 30)
        self.east.confirms_deletions = True
        self.assertIn("was cancelled", self.fail_with(1, "wait", job))
