"""The Helm charts, installed in a real API server. No kubelet starts their pods, so the agents run on this machine
instead, with the charts' arguments, files and rights."""

import json
import os
import subprocess

from case import FullCase, job_manifest
from kube_rig.api import Client, Refused, eventually
from kube_rig.control_plane import ROOT, end, free_port
from kube_rig.federation import FEDSCHED, fedsched

CHARTS = ROOT / "packaging/helm"


class Charts(FullCase):
    def helm(self, *arguments):
        homes = {f"HELM_{kind}_HOME": str(self.folder / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
        command = ["helm", "--kubeconfig", self.server.admin_config, "--namespace", "agents", *arguments]
        run = subprocess.run(command, env={**os.environ, **homes, "KUBECACHEDIR": str(self.folder / "cache")},
                             capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def install(self, side, values):
        name = f"fedsched-{side}"
        self.helm("lint", "--strict", CHARTS / name)
        self.helm("install", name, CHARTS / name, "--values", self.write("values.json", values))
        self.addCleanup(self.helm, "uninstall", name)
        eventually(lambda: self.admin.items(f"/api/v1/namespaces/agents/pods?labelSelector=app.kubernetes.io/name={name}"), "its pod is admitted")
        return self.admin.call("GET", f"/apis/apps/v1/namespaces/agents/deployments/{name}")["spec"]["template"]["spec"]

    def start(self, side, spec, ports):
        """Returns the agent's token, and a function that makes one of its pod's commands one for this machine."""
        name, root = f"fedsched-{side}", self.folder / side
        token = self.server.kubectl("create", "token", name, "-n", "agents").strip()
        files = {"account/token": token, "account/namespace": "agents", "account/ca.crt": (self.server.folder / "ca.crt").read_text(),
                 "tls/tls.crt": (self.server.folder / "server.crt").read_text(), "tls/tls.key": (self.server.folder / "server.key").read_text()}
        files |= {f"config/{key}": text for key, text in self.admin.call("GET", f"/api/v1/namespaces/agents/configmaps/{name}")["data"].items()}
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)

        def localised(words):
            changes = {**{f"/{folder}/": f"{root}/{folder}/" for folder in ("data", "config", "tls")}, **ports}
            for old, new in changes.items():
                words = [word.replace(old, new) for word in words]
            return words

        for container in spec.get("initContainers", []):
            subprocess.run(localised(container["command"]), check=True)
        environment = {**os.environ, "FEDSCHED_STATE": str(root / "data/state"), "FEDSCHED_SERVICE_ACCOUNT": str(root / "account"),
                       "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(self.server.port)}
        self.addCleanup(end, subprocess.Popen([FEDSCHED, *localised(spec["containers"][0]["args"])], env=environment))
        return token, localised

    def test_the_charts_install_and_their_agents_run_a_job_with_no_more_rights_than_they_need(self):
        self.east.add_node("a")
        self.admin.call("POST", "/api/v1/namespaces", {"metadata": {"name": "agents", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
        self.server.kubectl("create", "namespace", "speech")
        for side in ("global", "local"):
            (self.folder / side / "data").mkdir(parents=True)
        global_key = fedsched(self.folder, "key", "--state", "global/data/state").stdout
        local_key = fedsched(self.folder, "key", "--state", "local/data/state", "--cluster", "east").stdout
        specs = {"global": self.install("global", {"clusters": {"east": local_key}, "hub": {"namespaces": {"speech": "research"}},
                                                   "rules": {"queues": [{"name": "research", "weight": 2}]}}),
                 "local": self.install("local", {"cluster": {"name": "east", "namespaces": ["speech"]}, "global": {"key": global_key}})}
        api, agents = free_port(), free_port()
        ports = {"0.0.0.0:7400": f"127.0.0.1:{api}", "0.0.0.0:7401": f"127.0.0.1:{agents}", "fedsched-global:7401": f"127.0.0.1:{agents}"}
        global_token, _ = self.start("global", specs["global"], ports)
        local_token, localised = self.start("local", specs["local"], ports)

        manifest = job_manifest("true", managedBy="fedsched/scheduler")
        self.server.kubectl("apply", "-n", "speech", "-f", self.write("job.json", manifest))
        self.server.kubectl("wait", "--for=condition=complete", "job/j", "-n", "speech", "--timeout=60s")
        eventually(lambda: self.admin.items("/api/v1/namespaces/speech/events?fieldSelector=reason=Completed"))
        (run,) = self.runs()
        self.assertEqual(run.pod["metadata"]["ownerReferences"][0]["name"], "speech")
        self.assertEqual(json.loads(fedsched(self.folder, "status", "--json", "--state", "global/data/state").stdout)["jobs"][0]["queue"], "research")

        for probe in ("livenessProbe", "readinessProbe"):
            subprocess.run(localised(specs["local"]["containers"][0][probe]["exec"]["command"]), check=True)
        Client(api, self.server.folder / "ca.crt", "").send("GET", specs["global"]["containers"][0]["readinessProbe"]["httpGet"]["path"])
        for token, method, path in ((global_token, "POST", "/api/v1/namespaces/speech/pods"), (global_token, "GET", "/apis/batch/v1/jobs"),
                                    (global_token, "DELETE", "/apis/batch/v1/namespaces/speech/jobs/j"),
                                    (local_token, "GET", "/api/v1/namespaces/speech/secrets"), (local_token, "POST", "/api/v1/namespaces/batch/pods")):
            with self.assertRaisesRegex(Refused, "403"):
                Client(self.server.port, self.server.folder / "ca.crt", token).send(method, path, b"{}")
