"""What every test here shares: three real API servers, and the promises that are checked after each test."""

import atexit
import functools
import json
import os
import signal
import unittest
import warnings
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kube_rig.api import eventually
from kube_rig.control_plane import control_planes
from kube_rig.federation import Up, entry_for, fedsched
from kube_rig.kubelet import Kubelet

# A command that goes on until the test calls `release`.
HELD = ("sh", "-c", "echo waiting; until [ -e go ]; do sleep 0.05; done; echo done")


@functools.cache
def servers():
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(control_planes("east", "west", "north"))


def job_manifest(script, **spec):
    container = {"name": "main", "image": "busybox", "command": ["sh", "-c", script], "resources": {"requests": {"cpu": "100m"}}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "j"},
            "spec": {"template": {"spec": {"restartPolicy": "OnFailure", "containers": [container]}}, **spec}}


@functools.cache
def add_team(server, name):
    """A namespace in which the agent has the example's role."""
    server.kubectl("create", "namespace", name)
    for kind in ("roles", "rolebindings"):
        path = "/apis/rbac.authorization.k8s.io/v1/namespaces/{}/" + kind
        server.admin.call("POST", path.format(name), {**server.admin.call("GET", path.format("batch") + "/fedsched-run"), "metadata": {"name": "fedsched-run"}})


class Case(unittest.TestCase):
    expects_refusals = False
    expects_crashes = False

    def setUp(self):
        warnings.simplefilter("ignore", ResourceWarning)
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        self.kubelets = self.east, self.west, self.north = [Kubelet(server, self.folder) for server in servers()]
        for kubelet in self.kubelets:
            self.addCleanup(kubelet.server.clear)
            self.addCleanup(kubelet.close)
        self.server = self.east.server
        self.admin = self.server.admin
        self.federation = None

    def tearDown(self):
        if self.federation is None:
            return
        eventually(lambda: not any(self.pods(kubelet) for kubelet in self.kubelets), "no pod is left", 30)
        self.assertEqual("starting it again" in (self.folder / "up.err").read_text(), self.expects_crashes, (self.folder / "up.err").read_text())
        if not self.expects_refusals:
            self.assertEqual([run.name for run in self.runs() if run.refusal], [], "a node was over-committed")
        tries = defaultdict(list)
        for run in self.runs():
            if run.start is not None:
                tries[tuple(run.environment[f"FEDSCHED_{key}"] for key in ("JOB", "TASK", "INSTANCE"))].append(run)
        for instance, runs in tries.items():
            runs.sort(key=lambda run: run.start)
            for earlier, later in zip(runs, runs[1:]):
                self.assertLessEqual(earlier.end, later.start, f"two pods of {instance} ran at once")
                self.assertNotEqual(earlier.exit_code, 0, f"{instance} ran again after it had succeeded")

    def entry(self, kubelet, **more):
        return entry_for(kubelet.server, self.folder, **more)

    def up(self, *entries, flags=(), env=None, **settings):
        self.federation = Up(self.folder, list(entries) or [self.entry(self.east)], *flags, env=env, settings=settings)
        self.addCleanup(self.federation.stop)

    def ask(self, *arguments):
        return fedsched(self.folder, *arguments).stdout

    def fail_with(self, status, *arguments):
        run = fedsched(self.folder, *arguments, check=False)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run.stdout + run.stderr

    def submit(self, *flags, command=("true",)):
        return self.ask("submit", *flags, "--", *command).strip()

    def write(self, name, content):
        (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return self.folder / name

    def release(self):
        self.write("go", "")

    def job(self, number):
        return json.loads(self.ask("status", "--json", number))["jobs"][0]

    def await_text(self, text, *arguments):
        latest = []

        def has_it():
            latest[:] = [fedsched(self.folder, *arguments, check=False).stdout]
            return text in latest[0]

        try:
            eventually(has_it, seconds=60)
        except TimeoutError:
            self.fail(f"{arguments} never said {text!r}, but:\n{latest[0]}")
        return latest[0]

    def pods(self, kubelet=None):
        return (kubelet or self.east).server.admin.items("/api/v1/pods?labelSelector=fedsched/owner")

    def runs(self, job=None):
        """Of fedsched's pods, as the kubelets have seen them."""
        runs = [run for kubelet in self.kubelets for run in list(kubelet.runs.values()) if "FEDSCHED_JOB" in run.environment]
        return [run for run in runs if job in (None, run.environment["FEDSCHED_JOB"])]

    def await_running(self, count, job=None):
        def running():
            runs = [run for run in self.runs(job) if run.start is not None and run.end is None]
            return runs if len(runs) == count else None

        return eventually(running, f"{count} pods run", 60)

    def nodes_of(self, job):
        return {run.node for run in self.runs(job)}

    @contextmanager
    def frozen(self, agent="local-east"):
        process = self.federation.pid(agent)
        os.kill(process, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(process, signal.SIGCONT)

    def create(self, path, body, kubelet=None):
        admin = (kubelet or self.east).server.admin
        admin.call("POST", path, body)
        self.addCleanup(admin.send, "DELETE", f"{path}?fieldSelector=metadata.name={body['metadata']['name']}")

    def submit_manifest(self, manifest, *flags):
        return self.ask("submit", self.write("manifest.yaml", manifest), *flags).strip()


class FullCase(Case):
    """The cluster `east` also has its scheduler and its controller manager."""

    @classmethod
    def setUpClass(cls):
        cls.enterClassContext(servers()[0].scheduler())
        cls.enterClassContext(servers()[0].controllers())
