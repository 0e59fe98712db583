"""Submitting with kubectl. The cluster `east` is the hub, and runs the pods too."""

import json
import os
import re
import signal
import subprocess

from case import HELD, FullCase, add_team, job_manifest
from kube_rig.api import eventually
from kube_rig.control_plane import ROOT, end
from kube_rig.federation import FEDSCHED, fedsched

JOBS = "/apis/batch/v1/namespaces/vision/jobs"


def managed(name, script, annotations=None, **spec):
    manifest = job_manifest(script, managedBy="fedsched/scheduler", **spec)
    manifest["metadata"] = {"name": name, "namespace": "vision", "annotations": annotations or {}}
    manifest["spec"]["template"]["spec"]["restartPolicy"] = "Never"
    return manifest


class Hub(FullCase):
    def setUp(self):
        super().setUp()
        add_team(self.server, "vision")
        self.east.add_node("a")
        for space in ("vision", "batch"):
            self.addCleanup(self.server.kubectl, "delete", "cronjobs,jobs,events", "--all", "--wait=false", "-n", space)
        self.start()

    def start(self):
        self.up(hub={"kubeconfig": str(self.server.admin_config), "namespaces": {"vision": "research", "batch": "default"}})

    def apply(self, manifest):
        self.server.kubectl("apply", "-f", self.write("manifest.json", manifest))

    def wait_for(self, condition, name, space="vision"):
        self.server.kubectl("wait", f"--for=condition={condition}", f"job/{name}", "-n", space, "--timeout=60s")
        return self.admin.call("GET", f"/apis/batch/v1/namespaces/{space}/jobs/{name}")["status"]

    def await_event(self, name, reason, words=""):
        def messages():
            events = self.admin.items(f"/api/v1/namespaces/vision/events?fieldSelector=involvedObject.name={name},reason={reason}")
            return [each["message"] for each in events if words in each["message"]]

        return eventually(messages, f"{name} has the Event {reason} with {words!r}", 60)

    def await_active(self, name, count):
        eventually(lambda: self.admin.call("GET", f"{JOBS}/{name}")["status"].get("active", 0) == count, f"{count} are active", 60)

    def jobs(self):
        return {job["name"]: job for job in json.loads(self.ask("status", "--json"))["jobs"]}

    def test_the_example_completes_and_other_jobs_are_left_alone(self):
        self.apply({**job_manifest("true"), "metadata": {"name": "plain", "namespace": "vision"}})
        self.server.kubectl("apply", "-f", ROOT / "examples/kubernetes/managed-job.yaml")
        status = self.wait_for("complete", "sweep", "batch")
        self.assertEqual((status["succeeded"], status["completedIndexes"], status.get("active", 0)), (4, "0-3", 0))
        self.assertLessEqual(status["startTime"], status["completionTime"])
        self.wait_for("complete", "plain")
        self.assertEqual(list(self.jobs()), ["sweep"])

    def test_a_job_that_fails_or_cannot_run_says_why(self):
        huge = managed("huge", "true")
        huge["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"] = "64"
        for manifest in (huge, managed("bad", "exit 3", backoffLimit=1), managed("typo", "true", {"fedsched/estimat": "1h"})):
            self.apply(manifest)
        for name, reason, words in (("bad", "BackoffLimitExceeded", "exited with status 3 on try 2"),
                                    ("typo", "Refused", "did you mean 'fedsched/estimate'"), ("huge", "Refused", "can never run")):
            condition = self.wait_for("failed", name)["conditions"][-1]
            self.assertEqual(condition["reason"], reason)
            self.assertIn(words, condition["message"])

    def suspend(self, name, suspended):
        self.admin.call("PATCH", f"{JOBS}/{name}", {"spec": {"suspend": suspended}})

    def test_successes_from_before_a_suspension_count_towards_the_success_policy(self):
        script = f"case $JOB_COMPLETION_INDEX in 0) ;; 1) {HELD[2]};; *) exit 1;; esac"
        self.apply(managed("two", script, completions=3, parallelism=1, completionMode="Indexed", backoffLimitPerIndex=0, successPolicy={"rules": [{"succeededCount": 2}]}))
        eventually(lambda: len(self.runs()) == 2)
        self.suspend("two", True)
        self.wait_for("suspended", "two")
        self.await_active("two", 0)
        self.release()
        self.suspend("two", False)
        self.assertEqual(self.wait_for("complete", "two")["succeeded"], 2)

    def test_a_job_that_resumes_while_its_node_is_replaced_waits(self):
        self.east.add_node("old", gpu=1)
        manifest = managed("gpu", HELD[2])
        manifest["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"] = {"nvidia.com/gpu": "1"}
        self.apply(manifest)
        self.await_running(1)
        self.suspend("gpu", True)
        eventually(lambda: not self.pods())
        self.east.delete_node("old")
        eventually(lambda: json.loads(self.ask("cluster", "list", "--json"))["clusters"][0]["capacity"]["gpu"] == 0)
        self.suspend("gpu", False)
        self.await_text("waits for its nodes to come back", "explain", self.jobs()["gpu"]["id"])
        self.release()
        self.east.add_node("new", gpu=1)
        self.wait_for("complete", "gpu")

    def test_annotations_and_classes_count_but_the_namespace_sets_the_queue(self):
        self.create("/apis/scheduling.k8s.io/v1/priorityclasses", {"metadata": {"name": "urgent"}, "value": 70})
        manifest = managed("gang", HELD[2], {"fedsched/gang": "true", "fedsched/queue": "another"}, parallelism=2)
        manifest["spec"]["template"]["spec"]["priorityClassName"] = "urgent"
        self.apply(manifest)
        self.assertEqual({(run.environment["FEDSCHED_GANG_SIZE"], run.pod["metadata"]["namespace"]) for run in self.await_running(2)}, {("2", "vision")})
        self.assertEqual((self.jobs()["gang"]["queue"], self.jobs()["gang"]["priority"]), ("research", 70))
        self.await_event("gang", "Ignored", "the queue 'another' has no effect")
        self.await_active("gang", 2)
        self.release()
        self.wait_for("complete", "gang")

    def test_a_waiting_job_gets_its_reason_and_its_expected_start_and_deleting_cancels(self):
        self.submit("--cpu", 4, "--estimate", "1h", command=HELD)
        self.await_running(1)
        self.apply(managed("second", HELD[2]))
        self.await_event("second", "Waiting", "needs")
        self.await_event("second", "ExpectedStart", "likely to start at 2")
        self.ask("cancel", 1)
        self.await_active("second", 1)
        self.server.kubectl("delete", "job", "second", "-n", "vision")
        self.assertIn("was cancelled", self.fail_with(1, "wait", 2))
        log = self.federation.state / "logs/audit.log"
        eventually(lambda: re.findall(r'"event":"(\w+)","user":"hub:vision".*"jobs":"2"', log.read_text()) == ["submit", "cancel"], "it is audited")

    def test_suspend_holds_a_job_and_keeps_what_it_has_done_across_a_restart(self):
        def suspend(value):
            self.admin.call("PATCH", JOBS + "/paused", {"spec": {"suspend": value}})

        script = f'test "$JOB_COMPLETION_INDEX" = 0 || {{ {HELD[2]}; }}'
        self.apply(managed("paused", script, suspend=True, completions=2, completionMode="Indexed"))
        self.wait_for("suspended", "paused")
        self.assertEqual(self.jobs(), {})
        suspend(False)
        eventually(lambda: len(self.runs()) == 2 and self.runs()[1].start)
        suspend(True)
        self.await_text("its Job in the hub is suspended", "explain", 1)
        eventually(lambda: self.job(1)["state"] == "queued")
        self.await_active("paused", 0)
        self.federation.stop()
        self.start()
        self.ask("wait", self.submit())
        self.assertEqual(len(self.runs("1")), 2)
        self.release()
        suspend(False)
        self.assertEqual(self.wait_for("complete", "paused")["succeeded"], 2)
        self.assertEqual([run.environment["JOB_COMPLETION_INDEX"] for run in self.runs("1")], ["0", "1", "1"])

    def test_each_job_is_submitted_once_through_crashes_and_a_deletion_meanwhile_counts(self):
        self.expects_crashes = True
        self.apply(managed("doomed", HELD[2]))
        self.await_running(1)
        for number in range(12):
            self.admin.call("POST", JOBS, managed(f"j{number}", "true"))
            if number % 4 == 3:
                eventually(lambda count=number: len(self.runs()) >= count)
                os.kill(self.federation.pid("global"), signal.SIGKILL)
        for number in range(12):
            self.wait_for("complete", f"j{number}")
        self.federation.stop()
        errors = (self.folder / "up.err").read_text()
        self.admin.send("DELETE", JOBS + "/doomed?propagationPolicy=Background")
        self.start()
        self.assertIn("was cancelled", self.fail_with(1, "wait", 1))
        self.assertEqual((len(json.loads(self.ask("status", "--json"))["jobs"]), len(self.runs())), (13, 13))
        self.write("up.err", errors)

    def test_a_cron_job_sees_its_jobs_succeed(self):
        cron_jobs = "/apis/batch/v1/namespaces/vision/cronjobs"
        self.admin.call("POST", cron_jobs, {"metadata": {"name": "nightly"}, "spec": {
            "schedule": "0 * * * *", "suspend": True, "jobTemplate": {"spec": managed("", "true")["spec"]}}})
        # With a last run long ago, one is due at once.
        self.admin.call("PATCH", cron_jobs + "/nightly/status", {"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}})
        self.admin.call("PATCH", cron_jobs + "/nightly", {"spec": {"suspend": False}})
        eventually(lambda: "lastSuccessfulTime" in self.admin.call("GET", cron_jobs + "/nightly")["status"], "it has succeeded", 60)
        self.assertRegex(next(iter(self.jobs())), "^nightly-")


class HubOfItsOwn(FullCase):
    def test_a_job_in_the_default_namespace_does_not_run_in_another(self):
        self.east.add_node("a")
        files = {"global": {"hub": {"kubeconfig": str(self.server.admin_config), "namespaces": {"default": "default"}}},
                 "local": {"clusters": [self.entry(self.east)]}}
        for side, settings in files.items():
            command = [FEDSCHED, side, "--state", self.folder / "state", "--federation", self.write(f"{side}.json", settings)]
            self.addCleanup(end, subprocess.Popen(command, stderr=subprocess.DEVNULL))
            eventually(lambda: fedsched(self.folder, "status", check=False).returncode == 0)
        self.await_text("east", "cluster", "list")
        manifest = managed("strays", "true")
        manifest["metadata"]["namespace"] = "default"
        self.addCleanup(self.server.kubectl, "delete", "job/strays", "-n", "default")
        self.admin.call("POST", "/apis/batch/v1/namespaces/default/jobs", manifest)
        eventually(lambda: any("can never run" in each["message"] for each in self.admin.items("/api/v1/namespaces/default/events")))
        self.assertEqual(self.runs(), [])
