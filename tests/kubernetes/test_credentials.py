"""Each way to log in, under the example's role, and TLS."""

import base64
import json
import shutil

from case import Case
from kube_rig.api import PODS, Client, Refused, eventually
from kube_rig.control_plane import SERVER_NAME
from kube_rig.federation import NotUp


class Credentials(Case):
    def setUp(self):
        super().setUp()
        self.east.add_node("a")
        self.keys = self.server.folder

    def up_as(self, user=None, **cluster):
        entry = self.entry(self.east)
        self.server.write_kubeconfig(self.folder / entry["kubeconfig"], user, **cluster)
        self.up(entry)

    def run_a_job(self):
        self.assertIn("succeeded", self.ask("wait", self.submit()))

    def plugin(self, status):
        self.write("credential.json", {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status})
        self.write("plugin", '#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >>"$HERE/calls"\ncat "$HERE/$1"\n').chmod(0o755)
        return {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "./plugin", "args": ["credential.json"],
                         "env": [{"name": "HERE", "value": str(self.folder)}], "provideClusterInfo": True}}

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def test_the_role_allows_no_more_than_is_needed(self):
        agent = Client(self.server.port, self.keys / "ca.crt", self.server.agent_token)
        for method, path in (("GET", "/api/v1/secrets"), ("DELETE", "/api/v1/namespaces/default/pods/x"), ("PATCH", PODS + "/x"),
                             ("DELETE", "/api/v1/nodes/a")):
            with self.assertRaisesRegex(Refused, "403"):
                agent.send(method, path, b"{}")

    def test_a_client_certificate_and_an_authority_inside_the_kubeconfig(self):
        def inline(name):
            return base64.b64encode((self.keys / name).read_bytes()).decode()

        self.up_as({"client-certificate-data": inline("agent.crt"), "client-key": str(self.keys / "agent.key")},
                   **{"certificate-authority": None, "certificate-authority-data": inline("ca.crt")})
        self.run_a_job()

    def test_a_token_file_is_read_again_when_its_token_is_refused(self):
        self.write("token", self.server.agent_token + "\n")
        self.up_as({"tokenFile": "token"})
        self.federation.stop()
        self.write("token", "expired")
        self.up_as({"tokenFile": "token"})
        job = self.submit()
        self.await_text("answered 401", "explain", job)
        self.write("token", self.server.agent_token)
        self.ask("wait", job)

    def test_a_plugins_token_is_kept_until_it_expires(self):
        self.up_as(self.plugin({"token": self.server.agent_token, "expirationTimestamp": "2200-01-01T00:00:00Z"}))
        self.run_a_job()
        self.assertEqual([call["spec"]["cluster"]["server"] for call in self.calls()], [f"https://127.0.0.1:{self.server.port}"])

    def test_a_plugins_certificate_is_fetched_again_once_it_has_expired(self):
        self.up_as(self.plugin({"clientCertificateData": (self.keys / "agent.crt").read_text(),
                                "clientKeyData": (self.keys / "agent.key").read_text(), "expirationTimestamp": "2020-01-01T00:00:00Z"}))
        eventually(lambda: len(self.calls()) > 1)
        self.run_a_job()

    def test_in_cluster(self):
        shutil.copy(self.keys / "ca.crt", self.folder)
        self.write("token", self.server.agent_token)
        self.write("namespace", "batch")
        self.up({"name": "east", "kubeconfig": "in-cluster", "image": "busybox"},
                env={"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(self.server.port),
                     "FEDSCHED_SERVICE_ACCOUNT": str(self.folder)})
        self.run_a_job()

    def test_a_context_from_the_files_of_the_kubeconfig_variable(self):
        files = [self.write("empty", {"current-context": "other"}), self.server.write_kubeconfig(self.folder / "east", **{"tls-server-name": SERVER_NAME})]
        self.up(self.entry(self.east, kubeconfig=None), env={"KUBECONFIG": ":".join(map(str, files))})
        self.run_a_job()

    def test_a_bad_set_up_is_refused_at_once_with_its_cause(self):
        for user, cluster, cause in (
                (None, {"certificate-authority": str(self.keys / "other-ca.crt")}, "SSL certificate problem"),
                (None, {"tls-server-name": "other.fedsched.test"}, "subject name"),
                (None, {"insecure-skip-tls-verify": True}, "always verifies TLS"),
                ({"token": "wrong"}, {}, "answered 401"),
                ({}, {}, "answered 403: .*cannot list"),
                ({"exec": {"apiVersion": "v1", "command": "./absent", "installHint": "Get it."}}, {}, "cannot start: .* Get it."),
                ({"auth-provider": {"name": "gcp"}}, {}, "`auth-provider` is not supported")):
            with self.subTest(cause), self.assertRaisesRegex(NotUp, f"(?s)status 2: .*cluster 'east': .*{cause}"):
                self.up_as(user, **cluster)
        for space in ("bacth", "default"):
            with self.assertRaisesRegex(NotUp, f"cannot create resource .*{space}"):
                self.up(self.entry(self.east, namespace=space))
